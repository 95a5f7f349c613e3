"""CSV that a spreadsheet opens as the same text."""

import pandas as pd

# Some spreadsheets skip leading white space. A plain negative number is no formula.
_FORMULA = r"\s*[=+\-@]|[\t\r]"
_NUMBER = r"\s*[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"


def as_text(values: pd.Series) -> pd.Series:
    """Put an apostrophe before the cells that a spreadsheet would run as a formula.

    >>> as_text(pd.Series(["=1+1", "-3", "safe"])).tolist()
    ["'=1+1", '-3', 'safe']
    """
    if values.dtype.kind != "O":
        return values
    text = values.astype("string")
    risky = (text.str.match(_FORMULA) & ~text.str.fullmatch(_NUMBER)).fillna(False).to_numpy(dtype=bool)
    return values.astype(object).mask(risky, "'" + text) if risky.any() else values


def to_csv(table: pd.DataFrame) -> str:
    """The table, header too, with no cell that runs."""
    safe = pd.DataFrame({place: as_text(values) for place, (_, values) in enumerate(table.items())})
    header = as_text(pd.Series([str(name) for name in table.columns], dtype=object))
    return safe.to_csv(index=False, header=header.tolist())
