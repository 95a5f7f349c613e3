"""Wiring from the page's link, through the core, to components."""
