"""Numbers, in the spellings that files have."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from paribus.reading.blocks import MAX_EXACT, cast_or_none, null_where, packed

# Values, and the unit of each if any has one.
Parsed = tuple[pa.ChunkedArray, pa.ChunkedArray | None]
# Missing values among numbers, truth values or dates, in lower case. Among text they are ordinary words.
MISSING_WORDS = frozenset(
    {"na", "n/a", "n.a.", "nan", "-nan", "nat", "null", "none", "<na>", "\\n", "?", ".", "-", "--", "–", "—"}
    | {"#n/a", "#na", "#n/a n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
    | {"1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan", ""}
)
_MISSING_WORDS = pa.array(sorted(MISSING_WORDS))
# (1.50) and 1.50-. Without a mark, (1) may be a label and 2- a grade.
_ACCOUNTS_NEGATIVE = r"^\((\d.*[.,]\d+)\)$|^(\d.*[.,]\d+)-$"
_SPACERS = " \u00a0\u202f\u2009'’"
_DIGITS = {
    ".": rf"([1-9]\d{{0,2}}([,{_SPACERS}]\d{{3}})+|[1-9]\d?(,\d\d)+,\d{{3}}|\d+)(\.\d*)?|\.\d+",  # Lakhs too.
    ",": rf"([1-9]\d{{0,2}}([.{_SPACERS}]\d{{3}})+|\d+)(,\d*)?|,\d+",
}
_CURRENCY = (
    r"[A-Z]{0,3}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|AUD|CAD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|TRY|BRL|MXN"
    r"|ZAR|RUB|KRW|SGD|HKD|AED|SAR|ILS|THB|IDR|MYR|NGN|(?:Rs|Rp|S?Fr|[Kk]r)\.?|RM|TL|zł|Kč"
)
# Without a space before it, a letter is more often part of a code or an ordinal, as in 12A and 1st.
_UNIT = (
    rf"\pZ*(?:{_CURRENCY}|[%‰°]\pL?|[kcmµ]?[mgl][²³]?|[kMGT](?:B|Wh?|Hz)|km/h|mph|lbs?|oz|ft|sqft|min|ms)"
    r"|\pZ+(?:sq\.? )?\pL[\pL/²³]{0,11}[23.]?"
)
_AMOUNT = (
    rf"^(?P<open>[-−+(]?)\pZ*(?P<before>{_CURRENCY})?\pZ*(?P<number>[-−+(]?[.,]?\d[\d.,{_SPACERS}]*?[-)]?|-)"
    rf"(?P<after>{_UNIT})?(?P<close>\)?)$"
)
# Before 3.1, pandas.read_csv rounds long numbers in its own way, and models were fitted on those values.
_PANDAS_ROUNDS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)


def is_missing(cell: str | None) -> bool:
    return cell is None or cell.strip().lower() in MISSING_WORDS


def are_missing(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.is_in(pc.ascii_lower(pc.utf8_trim_whitespace(cells)), _MISSING_WORDS)


def parse_numbers(cells: pa.ChunkedArray, decimal: str) -> Parsed:
    """Integers if all are written so, else floats, and their units if any. Other cells become null.

    >>> [part.to_pylist() for part in parse_numbers(pa.chunked_array([["(€1.234,5)", " 7 kg", "1.5"]]), ",")]
    [[-1234.5, 7.0, None], ['€', 'kg', None]]
    """
    if (numbers := _plain_numbers(cells, decimal)) is not None:
        return numbers, None
    cells, units = pc.utf8_trim_whitespace(null_where(cells, are_missing(cells))), None
    if (numbers := _plain_numbers(cells, decimal)) is not None:
        return numbers, None
    text, _ = packed(cells)
    if text.translate(None, b"0123456789.,+- eE"):
        cells, units = _split_units(cells)
    cells = pc.replace_substring_regex(pc.replace_substring(cells, "−", "-"), _ACCOUNTS_NEGATIVE, r"-\1\2")
    number = rf"(?i)^[+-]?(({_DIGITS[decimal]})(e[+-]?\d+)?|inf|infinity)$"
    cells = null_where(cells, pc.invert(pc.match_substring_regex(cells, number)))
    for mark in _SPACERS + ("," if decimal == "." else "."):
        cells = pc.replace_substring(cells, mark, "") if mark.encode() in text else cells
    return _plain_numbers(pc.ascii_ltrim(cells, "+"), decimal), units


def _split_units(cells: pa.ChunkedArray) -> tuple[pa.ChunkedArray, pa.ChunkedArray]:
    """The cells without their currency or unit, and those units. A unit is null where a cell has none."""
    start, before, number, after, end = pc.extract_regex(cells, _AMOUNT).flatten()
    units = pc.utf8_trim_whitespace(pc.binary_join_element_wise(before, after, ""))
    bare = pc.binary_join_element_wise(start, number, end, "")
    # Accounts write a negative amount as (5), a whole one as 5,- and zero as a dash.
    for written, meant in ((r"^\((.*)\)$", r"-\1"), (r"[.,]-$", ""), ("^-$", "0")):
        bare = pc.replace_substring_regex(bare, written, meant)
    units = null_where(units, pc.equal(units, ""))
    return pc.if_else(units.is_valid(), bare, cells), units


def _plain_numbers(cells: pa.ChunkedArray, decimal: str) -> pa.ChunkedArray | None:
    """The numbers, if all are written as a program would write them."""
    text, _ = packed(cells)
    if decimal == ",":
        if b"." in text:
            return None
        cells = pc.replace_substring(cells, ",", ".")
    if decimal.encode() not in text and (integers := cast_or_none(cells, pa.int64())) is not None:
        return integers
    # Arrow takes "nan" and "+2" for floats, but they are missing and an integer.
    if b"a" in text or b"A" in text or (b"+" in text and pc.any(pc.starts_with(cells, "+")).as_py()):
        return None
    floats = cast_or_none(cells, pa.float64())
    if _PANDAS_ROUNDS and floats is not None:
        lines = "\n".join(cells.fill_null("nan").to_pylist())
        return pa.chunked_array([pd.read_csv(io.StringIO(lines), header=None, dtype=float)[0]])
    return floats


def has_codes(cells: pa.ChunkedArray, numbers: pa.ChunkedArray) -> bool:
    """Whether reading them as numbers loses a leading zero, or digits that a float can't hold."""
    text, bounds = packed(cells)
    letters = np.frombuffer(text or b" ", np.uint8)
    starts = bounds[:-1] + (letters.take(bounds[:-1], mode="clip") == ord("-"))
    lengths = bounds[1:] - starts
    # Only long cells, and those that start with a zero, a plus or a space, need a closer look.
    suspects = (lengths > 15) | ((lengths > 1) & (letters.take(starts, mode="clip") <= ord("0")))
    if not suspects.any():
        return False
    code = r"0\d+|0[xX]\w+"  # Arrow reads hexadecimal as a number too.
    if max(abs(extreme or 0) for extreme in pc.min_max(numbers).as_py().values()) >= MAX_EXACT:
        code += r"|\d{16,}"
    return bool(pc.any(pc.match_substring_regex(cells.filter(suspects), rf"^\s*[+-]?({code})\s*$")).as_py())
