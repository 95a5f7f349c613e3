"""Numbers and truth values, in the spellings that files have."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from paribus.reading.blocks import cast_or_none, only, packed

# Gaps among numbers, truth values or dates, in lower case. In a text column they are words like any other.
GAP_WORDS = frozenset(
    {"na", "n/a", "n.a.", "nan", "-nan", "nat", "null", "none", "<na>", "\\n", "?", ".", "-", "--", "–", "—"}
    | {"#n/a", "#na", "#n/a n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
    | {"1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan", ""}
)
# From here on, a float no longer holds every whole number.
LARGEST_EXACT = 2**53

_GAP_WORDS = pa.array(sorted(GAP_WORDS))
# (1.50) and 1.50-. Without a mark, (1) may be a label and 2- a grade.
_ACCOUNTS_NEGATIVE = r"^\((\d.*[.,]\d+)\)$|^(\d.*[.,]\d+)-$"
_SPACERS = " \u00a0\u202f\u2009'’"


def is_gap(cell: str | None) -> bool:
    return cell is None or cell.strip().lower() in GAP_WORDS


def are_gap_words(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.is_in(pc.ascii_lower(pc.utf8_trim_whitespace(cells)), _GAP_WORDS)


def parse_booleans(cells: pa.ChunkedArray, _: object = None) -> pa.ChunkedArray:
    words = pc.utf8_lower(cells)
    return only(pc.equal(words, "true"), pc.is_in(words, pa.array(["true", "false"])))


def parse_numbers(cells: pa.ChunkedArray, decimal: object) -> pa.ChunkedArray:
    """Integers if all are written so, else floats. A cell that is not a number becomes null.

    >>> parse_numbers(pa.chunked_array([["1.234,5", " 7", "1.5"]]), ",").to_pylist()
    [1234.5, 7.0, None]
    """
    if (numbers := _plain(cells, decimal)) is not None:
        return numbers
    cells = pc.utf8_trim_whitespace(only(cells, pc.invert(are_gap_words(cells))))
    if (numbers := _plain(cells, decimal)) is not None:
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
    return _plain(pc.ascii_ltrim(cells, "+"), decimal)


def _plain(cells: pa.ChunkedArray, decimal: object) -> pa.ChunkedArray | None:
    """The numbers, if all are written as a program would write them."""
    text, _ = packed(cells)
    if decimal == ",":
        if b"." in text:
            return None
        cells = pc.replace_substring(cells, ",", ".")
    if str(decimal).encode() not in text and (integers := cast_or_none(cells, pa.int64())) is not None:
        return integers
    floats = cast_or_none(cells, pa.float64())
    # Arrow takes "nan" and "+2" for floats, but they are a gap and an integer.
    if b"a" in text or b"A" in text or (b"+" in text and pc.any(pc.starts_with(cells, "+")).as_py()):
        return None
    return floats


def has_marks(cells: pa.ChunkedArray) -> bool:
    """Whether the decimal mark could matter."""
    text, _ = packed(cells)
    return b"." in text or b"," in text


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
    if max(abs(extreme or 0) for extreme in pc.min_max(numbers).as_py().values()) >= LARGEST_EXACT:
        code += r"|\d{16,}"
    return bool(pc.any(pc.match_substring_regex(cells.filter(suspects), rf"^\s*[+-]?({code})\s*$")).as_py())
