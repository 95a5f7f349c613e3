"""Helpers that know nothing of models: caches, errors, limits, progress and number formats."""
