"""Styles, scripts and the icon. This file lets editable installs find the folder."""
