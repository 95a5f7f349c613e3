"""JSON Lines: one object per row. A JSON array of such objects is read too."""

import json
from collections.abc import Iterator
from decimal import Decimal
from itertools import zip_longest
from typing import Any

from paribus.explain_core.utils.errors import ParibusError
from paribus.reading.blocks import RawTable, table_of
from paribus.reading.notes import MAX_FAULTS, faulty_lines
from paribus.reading.sources import Source, whole_lines


def read_json(source: Source) -> RawTable:
    names: dict[str, object] = {}
    rows, faults = {}, {}
    for line, row in _values(source):
        if isinstance(row, dict):
            names |= row
            rows[line] = tuple(map(row.get, names))
            source.check_limits(cells=len(rows) * max(len(names), 1), columns=len(names))
        else:
            cause = row if isinstance(row, ParibusError) else 'is not an object such as {"age": 30}'
            faults[line] = f"{source.place(line).capitalize()} {cause}."
            if len(faults) == MAX_FAULTS:
                break
    if faults:
        raise faulty_lines(faults)
    if not names:
        raise ParibusError("It is empty. A table needs at least one row.")
    if len(rows) == 1 and all(isinstance(value, dict | list) for value in names.values()):
        raise ParibusError("It is one object, not one for each row. In pandas, use orient='records'.")
    try:
        return table_of(list(names), list(zip_longest(*rows.values())), list(rows))
    except UnicodeEncodeError as error:
        raise ParibusError(f"The text {error.object[:40]!a} holds half of a character. Correct it.") from None


def _values(source: Source) -> Iterator[tuple[int, object]]:
    # A column that is asked for as text keeps the digits of 1.10, which a float would lose.
    as_written = source.options.get("text") or "text" in (source.options.get("kinds") or {}).values()
    decoder = json.JSONDecoder(parse_float=Decimal if as_written else None)
    with source.text() as text:
        if source.format == "JSON Lines":
            for line, content in enumerate(iter(lambda: whole_lines(text), ""), 1):
                if line not in source.skip and not content.isspace():
                    yield line, _parsed(decoder, content.rstrip())
        elif isinstance(array := _parsed(decoder, text.read().removeprefix("\ufeff")), list):
            yield from ((at, row) for at, row in enumerate(array, 1) if at not in source.skip)
        else:
            raise ParibusError(f"It {array}. Write each row as an object on one line, or all in one array.")


def _parsed(decoder: json.JSONDecoder, content: str) -> Any:
    """The value, or else an error that says what is wrong."""
    try:
        return decoder.decode(content)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, " * (error.lineno > 1) + f"character {error.colno}"
        return ParibusError(f"is not valid JSON at {place}: {error.msg}")
    except (RecursionError, ValueError):
        return ParibusError("is nested too deeply, or has a number that is too long")
