"""Significance tests, and the ranges that go with them."""
