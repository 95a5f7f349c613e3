"""Numbers and truth values, in the spellings that files have."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from paribus.reading.blocks import MAX_EXACT, cast_or_none, only, packed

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


def split_units(cells: pa.ChunkedArray) -> tuple[pa.ChunkedArray, pa.ChunkedArray]:
    """The cells without their currency or unit, and those units. A unit is null where a cell has none.

    >>> [part.to_pylist() for part in split_units(pa.chunked_array([["($1,200)", "8 kg", "x"]]))]
    [['-1,200', '8', 'x'], ['$', 'kg', None]]
    """
    found = pc.extract_regex(pc.utf8_trim_whitespace(cells), _AMOUNT)
    start, before, number, after, end = (pc.struct_field(found, at) for at in range(5))
    units = pc.utf8_trim_whitespace(pc.binary_join_element_wise(before, after, ""))
    units = only(units, pc.not_equal(units, ""))
    bare = pc.binary_join_element_wise(start, number, end, "")
    # Accounts write a negative amount as (5), a whole one as 5,- and zero as a dash.
    for written, meant in ((r"^\((.*)\)$", r"-\1"), (r"[.,]-$", ""), ("^-$", "0")):
        bare = pc.replace_substring_regex(bare, written, meant)
    return pc.if_else(units.is_valid(), bare, cells), units


def parse_booleans(cells: pa.ChunkedArray, _: object = None) -> pa.ChunkedArray:
    words = pc.utf8_lower(cells)
    return only(pc.equal(words, "true"), pc.is_in(words, pa.array(["true", "false"])))


def parse_numbers(cells: pa.ChunkedArray, decimal: object) -> pa.ChunkedArray:
    """Integers if all are written so, else floats. A cell that is not a number becomes null.

    >>> parse_numbers(pa.chunked_array([["1.234,5", " 7", "1.5"]]), ",").to_pylist()
    [1234.5, 7.0, None]
    """
    cells = pc.utf8_trim_whitespace(only(cells, pc.invert(are_missing(cells))))
    if (numbers := plain_numbers(cells, decimal)) is not None:
        return numbers
    grouping = "," if decimal == "." else "."
    cells = pc.replace_substring(cells, "−", "-")
    text, _ = packed(cells)
    if b"(" in text or b"-" in text:
        cells = pc.replace_substring_regex(cells, _ACCOUNTS_NEGATIVE, r"-\1\2")
    cells = only(cells, pc.match_substring_regex(cells, _pattern(str(decimal), grouping)))
    for mark in grouping + _SPACERS:
        if mark.encode() in text:
            cells = pc.replace_substring(cells, mark, "")
    return plain_numbers(pc.ascii_ltrim(cells, "+"), decimal)


def plain_numbers(cells: pa.ChunkedArray, decimal: object) -> pa.ChunkedArray | None:
    """The numbers, if all are written as a program would write them."""
    text, _ = packed(cells)
    if decimal == ",":
        if b"." in text:
            return None
        cells = pc.replace_substring(cells, ",", ".")
    if str(decimal).encode() not in text and (integers := cast_or_none(cells, pa.int64())) is not None:
        return integers
    floats = cast_or_none(cells, pa.float64())
    # Arrow takes "nan" and "+2" for floats, but they are missing and an integer.
    if b"a" in text or b"A" in text or (b"+" in text and pc.any(pc.starts_with(cells, "+")).as_py()):
        return None
    if _PANDAS_ROUNDS and floats is not None:
        lines = "\n".join(cells.fill_null("nan").to_pylist())
        return pa.chunked_array([pd.read_csv(io.StringIO(lines), header=None, dtype=float)[0]])
    return floats


def _pattern(decimal: str, grouping: str) -> str:
    thousands = rf"[1-9]\d{{0,2}}([{grouping}{_SPACERS}]\d{{3}})+"
    lakhs = r"|[1-9]\d?(,\d\d)+,\d{3}" if decimal == "." else ""
    digits = rf"({thousands}{lakhs}|\d+)([{decimal}]\d*)?|[{decimal}]\d+"
    return rf"(?i)^[+-]?(({digits})(e[+-]?\d+)?|inf|infinity)$"


def has_fractions(numbers: pa.ChunkedArray) -> bool:
    if numbers.type != pa.float64():
        return False
    values = numbers.to_numpy()
    return bool((np.floor(values) < values).any())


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


def has_marks(cells: pa.ChunkedArray) -> bool:
    """Whether the decimal mark could matter."""
    text, _ = packed(cells)
    return b"." in text or b"," in text


def has_symbols(cells: pa.ChunkedArray) -> bool:
    """Whether some cell could have a unit."""
    return bool(packed(cells)[0].translate(None, b"0123456789.,+- eE"))
