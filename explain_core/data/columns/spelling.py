"""What a value means, however a file or a reader spelt it."""

import re
from contextlib import suppress
from datetime import date
from typing import Any

import pandas as pd

#: The words that `pandas.read_csv` reads as missing, unless it is told otherwise.
MISSING_WORDS = frozenset(
    {"", "NA", "N/A", "n/a", "<NA>", "None", "NULL", "null", "NaN", "nan", "-NaN", "-nan"}
    | {"#N/A", "#N/A N/A", "#NA", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"}
)

_WHOLE = re.compile(r"[+-]?[0-9]{1,100}")
_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_TRUTHS = {"true": True, "false": False}


def meaning(value: Any) -> Any:
    """A key that all spellings of a value share. A missing value, and any word for one, is None.

    >>> [meaning(text) for text in ("020", "1.50", "TRUE", " Private", "NA")]
    [20, 1.5, True, 'Private', None]
    """
    if not isinstance(value, str):
        return None if pd.isna(value) else pd.Timestamp(value) if isinstance(value, date) else value
    text = value.strip()
    if text in MISSING_WORDS:
        return None
    if _NUMBER.fullmatch(text):
        return int(text) if _WHOLE.fullmatch(text) else float(text)
    if _ISO_DATE.match(text):
        with suppress(ValueError):
            return pd.Timestamp(text)
    return _TRUTHS.get(text.lower(), text)


def natural_order(level: Any) -> tuple[bool, Any]:
    """Sorts numbers by size, and then everything else as text."""
    is_number = pd.api.types.is_number(level)
    return not is_number, level if is_number else str(level)
