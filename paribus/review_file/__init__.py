"""The review file: a table, its models and all that is known about them, declared once in TOML."""

from paribus.review_file.inputs import Inputs, open_review

__all__ = ["Inputs", "open_review"]
