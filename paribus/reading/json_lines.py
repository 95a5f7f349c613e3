"""JSON Lines: one object per row. A JSON array of such objects is read too."""

import json
from collections.abc import Iterator
from decimal import Decimal
from itertools import zip_longest
from typing import IO, Any

from paribus.explain_core.utils.errors import ParibusError
from paribus.reading.blocks import Grid
from paribus.reading.names import check_width
from paribus.reading.notes import MAX_FAULTS, faulty_lines
from paribus.reading.options import check_cells
from paribus.reading.sources import Source, whole_lines


def opening(source: Source, encoding: str) -> str:
    """The start of a text file, without spaces."""
    with source.text(encoding) as text:
        return "".join(text.read(200).removeprefix("\ufeff").split())


def is_json(source: Source, encoding: str) -> bool:
    named = {"json", "jsonl", "ndjson"} & set(source.name.lower().split(".")[1:])
    return bool(named) or opening(source, encoding).startswith(('{"', '[{"'))


def read_json(source: Source, encoding: str) -> Grid:
    is_array = opening(source, encoding).startswith("[")
    unit = "record" if is_array else "line"
    names: dict[str, object] = {}
    rows, lines, faults = [], [], {}
    # A column that is asked for as text keeps the digits of 1.10, which a float would lose.
    as_written = source.options.get("text") or "text" in (source.options.get("kinds") or {}).values()
    decoder = json.JSONDecoder(parse_float=Decimal if as_written else None)
    with source.text(encoding) as text:
        if is_array and isinstance(array := _parsed(decoder, text.read()), ParibusError):
            raise ParibusError(f"It {array}. Write each row as an object on one line, or all in one array.")
        for line, row in enumerate(array, 1) if is_array else _lines(decoder, text, source):
            if not isinstance(row, dict):
                cause = row if isinstance(row, ParibusError) else 'is not an object such as {"age": 30}'
                faults[line] = f"{unit.capitalize()} {line} {cause}."
                if len(faults) == MAX_FAULTS:
                    break
                continue
            names |= row
            rows.append(tuple(map(row.get, names)))
            lines.append(line)
            check_width(len(names))
            check_cells(len(rows) * max(len(names), 1), source.options)
    if faults:
        raise faulty_lines(faults)
    if not names:
        raise ParibusError("It is empty. A table needs at least one row.")
    if len(rows) == 1 and all(isinstance(value, dict | list) for value in names.values()):
        raise ParibusError(
            "It is one object, not one for each row. In pandas, save it with orient='records'."
        )
    try:
        return Grid.of_values(list(names), list(zip_longest(*rows)), lines, unit)
    except UnicodeEncodeError as error:
        raise ParibusError(f"The text {error.object[:40]!a} holds half of a character. Correct it.") from None


def _lines(decoder: json.JSONDecoder, text: IO[str], source: Source) -> Iterator[tuple[int, object]]:
    skip = frozenset(source.options.get("skip") or ())
    for line, content in enumerate(iter(lambda: whole_lines(text), ""), 1):
        if line not in skip and not content.isspace():
            yield line, _parsed(decoder, content.rstrip())


def _parsed(decoder: json.JSONDecoder, content: str) -> Any:
    """The value, or else an error that says what is wrong."""
    try:
        return decoder.decode(content.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, " * (error.lineno > 1) + f"character {error.colno}"
        return ParibusError(f"is not valid JSON at {place}: {error.msg}")
    except (RecursionError, ValueError):
        return ParibusError("is nested too deeply, or has a number that is too long")
