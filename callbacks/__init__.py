"""Wiring from controls, through the core, to components."""
