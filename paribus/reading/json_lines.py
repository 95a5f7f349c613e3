"""JSON Lines: one object per row. A JSON array of such objects is read too."""

import json
from collections.abc import Iterator
from itertools import zip_longest
from typing import IO, Any

from paribus.explain_core.utils.errors import ParibusError
from paribus.reading.blocks import Cells
from paribus.reading.names import check_width
from paribus.reading.options import check_cells
from paribus.reading.sources import Source
from paribus.reading.values import cells_of

# A fraction stays as it is written. As bytes, it can be told from text.
_decode = json.JSONDecoder(parse_float=str.encode).decode


def opening(source: Source, encoding: str) -> str:
    """The start of a text file, without spaces."""
    with source.text(encoding) as text:
        return "".join(text.read(200).removeprefix("\ufeff").split())


def is_json(source: Source, encoding: str) -> bool:
    named = {"json", "jsonl", "ndjson"} & set(source.name.lower().split(".")[1:])
    return bool(named) or opening(source, encoding).startswith(('{"', '[{"'))


def read_json(source: Source, encoding: str) -> Cells:
    is_array = opening(source, encoding).startswith("[")
    unit = "record" if is_array else "line"
    names: dict[str, object] = {}
    rows, lines = [], []
    with source.text(encoding) as text:
        for line, row in enumerate(_parsed(text.read(), 1), 1) if is_array else _lines(text, source):
            if not isinstance(row, dict):
                raise ParibusError(f'{unit.capitalize()} {line} is not an object such as {{"age": 30}}.')
            names |= row
            rows.append(tuple(map(row.get, names)))
            lines.append(line)
            check_width(len(names))
            check_cells(len(rows) * max(len(names), 1), source.options)
    if not names:
        raise ParibusError("It is empty. A table needs at least one row.")
    if len(rows) == 1 and all(isinstance(value, dict | list) for value in names.values()):
        raise ParibusError(
            "It is one object, not one for each row. In pandas, save it with orient='records'."
        )
    try:
        return cells_of(list(names), list(zip_longest(*rows)), lines, unit)
    except UnicodeEncodeError as error:
        raise ParibusError(f"The text {error.object[:40]!a} holds half of a character. Correct it.") from None


def _lines(text: IO[str], source: Source) -> Iterator[tuple[int, object]]:
    skip = frozenset(source.options.get("skip") or ())
    for line, content in enumerate(text, 1):
        if line not in skip and not content.isspace():
            yield line, _parsed(content.rstrip(), line)


def _parsed(content: str, first_line: int) -> Any:
    try:
        return _decode(content.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise ParibusError(
            f"Line {line} is not valid JSON at character {error.colno}: {error.msg}. "
            "Each row must be one object on one line, or all must be in one array."
        ) from None
    except (RecursionError, ValueError):
        raise ParibusError(
            f"Line {first_line} is nested too deeply, or has a number that is too long."
        ) from None
