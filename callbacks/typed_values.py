"""Values as people type them: numbers as the page or their own file writes them."""

import re
from typing import Any

import pandas as pd
from pandas.api.types import is_bool_dtype, is_integer_dtype

from paribus.explain_core.data.columns import Column
from paribus.explain_core.data.columns.spelling import meaning
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.formatting import MISSING, without_unit

_SPACERS = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_ISO_START = re.compile(r"\s*\d{4}")
#: By the decimal mark. The other mark may stand between thousands.
_NUMBERS = {
    ".": re.compile(r"[-+]?([1-9]\d{0,2}(,\d{3})+(\.\d*)?|\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"),
    ",": re.compile(r"[-+]?([1-9]\d{0,2}(\.\d{3})+(,\d*)?|\d+,?\d*)([eE][-+]?\d+)?"),
}


def plain_number(column: Column, text: str, decimal_comma: bool = False) -> str:
    """A number without its unit or grouping, and with a decimal point. Other text stays as it is.

    `decimal_comma` says that the table's file has them. Only then can 1,234 or 1.234 mean two things.

    >>> from paribus.explain_core.data.columns import describe
    >>> pay = describe("pay", pd.Series([900.5, 20_000]))
    >>> [plain_number(pay, text) for text in ("12,000", "10,5", "1.234,5", "$12 000", "1.234", "1,2,3")]
    ['12000', '10.5', '1234.5', '12000', '1.234', '1,2,3']
    >>> plain_number(pay, "1.234", decimal_comma=True)
    '1234'
    """
    bare = _SPACERS.sub("", without_unit(text, column.unit).replace("−", "-"))
    readings = [
        bare.replace(grouping, "").replace(mark, ".")
        for mark, grouping in (".,", ",.")
        if _NUMBERS[mark].fullmatch(bare)
    ]
    if len(set(readings)) < 2 or not decimal_comma:
        return readings[0] if readings else text
    low, high = column.bounds
    fitting = [one for one in readings if low <= float(one) <= high and not (column.whole and float(one) % 1)]
    # Nobody pads a fraction with zeros, so 12,000 and 12.500 are thousands.
    return min(fitting or readings, key=lambda one: ("." in one) == bare.endswith("00"))


def read_value(column: Column, text: str, decimal_comma: bool = False) -> Any:
    """What was typed, if the dtype that the model was fitted on can hold it."""
    value = parse_value(column, text, decimal_comma)
    exact = is_integer_dtype(column.dtype) or is_bool_dtype(column.dtype)
    if exact and column.conform(pd.Series([value], dtype=object)).dtype != column.dtype:
        if pd.isna(value):
            raise ParibusError(f"{column.label} can't be left empty: it is never missing in the data.")
        raise ParibusError(f"{column.label} must be a whole number of the usual size, not {text!r}.")
    return value


def parse_value(column: Column, text: str, decimal_comma: bool = False) -> Any:
    """Among numbers and dates, a word such as NA is a missing value. Among levels it may be a level."""
    if column.is_category:
        return column.parse(text)
    if text == MISSING or meaning(text) is None:
        return column.parse("")
    if column.kind == "date":
        return column.parse(_iso_date(text))
    if column.kind != "number":
        return column.parse(text)
    if not column.unit and (number := text.strip()) != (bare := number.removesuffix("%")):
        # The file's percentages were read as points, or else as fractions.
        points = column.parse(plain_number(column, bare or number, decimal_comma))
        return points if column.bounds[1] > 1 else column.parse(f"{points / 100:.15g}")
    return column.parse(plain_number(column, text, decimal_comma))


def _iso_date(text: str) -> str:
    """A date as a file may write it, such as 31/01/2024, if it can be read in only one way."""
    if _ISO_START.match(text) or not re.search(r"\d{4}", text):
        return text
    import pyarrow as pa

    from paribus.reading.dates import parse_dates

    cells = pa.chunked_array([[text.strip()]])
    readings = {parse_dates(cells, day_first)[0].as_py() for day_first in (True, False)} - {None}
    return readings.pop().isoformat() if len(readings) == 1 else text
