"""Ceteris-paribus profiles: how a prediction moves when one variable does."""
