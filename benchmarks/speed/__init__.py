"""Paribus's speed beside its peers', and on big tables."""
