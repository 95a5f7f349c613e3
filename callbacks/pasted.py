"""One case as people paste it: JSON, or a line of CSV or spreadsheet cells, with or without a header."""

import csv
import io
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from paribus.callbacks.review import Review
from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.explain_core.utils.formatting import count
from paribus.explain_core.utils.names import folded

MAX_LETTERS = 100_000
_SEPARATORS = "\t;,|"


class Pasted(NamedTuple):
    #: What was given for each variable, as text, by the variable's name as text.
    values: dict[str, str]
    #: The names that are neither variables nor other columns of the table.
    unknown: list[str]

    def remark(self, review: Review) -> str:
        """What was taken, for the user to check."""
        lacking = len(review.variables) - len(self.values)
        typical = f", and filled in {count(lacking, 'typical one')}" if lacking else ""
        unknown = f" The model has no variable {listing(self.unknown)}." if self.unknown else ""
        return f"Read {count(len(self.values), 'value')}{typical}.{unknown}"


def read_pasted(review: Review, text: str) -> Pasted:
    """Names match whatever their case, and may be labels. An id or an outcome is passed over."""
    if len(text) > MAX_LETTERS:
        raise ParibusError(f"A case can have at most {MAX_LETTERS:,} characters. Give one row.")
    text = text.removeprefix("\ufeff")
    variables = review.variables
    names = {folded(column.label): name for name, column in variables.items()}
    names |= {folded(name): name for name in (*review.columns, *variables)}
    is_json = text.lstrip().startswith(("{", "["))
    cells = _json_cells(review, text) if is_json else _line_cells(review, text, set(names))
    meant = [(key if key in variables else names.get(folded(key)), key, cell) for key, cell in cells]
    values = {name: cell for name, _, cell in meant if name in variables}
    if not values:
        given = listing(key for key, _ in cells) or "nothing"
        raise ParibusError(f"It names {given}, but the variables are {listing(variables)}.")
    if len(values) < sum(name in variables for name, _, _ in meant):
        raise ParibusError("It names a variable twice. Give each once.")
    return Pasted(values, [key for name, key, _ in meant if name is None])


def _json_cells(review: Review, text: str) -> list[tuple[str, str]]:
    try:
        case: Any = json.loads(text, parse_int=str, parse_float=str, parse_constant=str)
    except (ValueError, RecursionError) as error:
        raise ParibusError(f'It is not valid JSON ({error}). Write it as {{"age": 30}}.') from None
    if isinstance(case, list) and case and isinstance(case[0], dict | list):
        if len(case) > 1:
            raise ParibusError(f"It holds {len(case):,} cases. Give one.")
        case = case[0]
    pairs = case.items() if isinstance(case, dict) else _by_position(review, case)
    if nested := [name for name, one in pairs if isinstance(one, dict | list) and name in review.variables]:
        raise ParibusError(f"{listing(nested)} must be a single value.")
    return [(name, "" if value is None else str(value)) for name, value in pairs]


def _line_cells(review: Review, text: str, names: set[str]) -> list[tuple[str, str]]:
    """Of the ways to cut the text, takes the one that finds the most names, or else one that fits."""
    try:
        readings = [
            [cells for cells in csv.reader(io.StringIO(text), delimiter=mark) if "".join(cells).strip()]
            for mark in _SEPARATORS
        ]
    except csv.Error as error:
        raise ParibusError(f"It can't be read as a line of cells: {error}.") from None
    if not readings[0]:
        raise ParibusError("It is empty. Give a line of cells, with or without a header, or JSON.")
    widths = {len(layout) for layout in _layouts(review)}

    def merit(lines: list[list[str]]) -> tuple[int, bool, int]:
        first = lines[0] if lines else []
        named = sum(folded(cell) in names for cell in first) if len(lines) > 1 else 0
        return named, len(first) in widths, len(first)

    first, *others = max(readings, key=merit)
    if not others:
        if all(folded(cell) in names for cell in first):
            raise ParibusError("It holds only names. Give a line of values too.")
        return _by_position(review, first)
    if len(others) > 1 or not any(folded(cell) in names for cell in first):
        raise ParibusError(
            f"It has {len(others) + 1:,} lines. Give one line of values, with or without a header that names "
            f"some of {listing(review.variables)}."
        )
    if len(first) != len(others[0]):
        raise ParibusError(f"It has {count(len(first), 'name')}, but {count(len(others[0]), 'value')}.")
    return list(zip(first, others[0], strict=True))


def _layouts(review: Review) -> list[list[str]]:
    """The orders that cells without a header may be in: the file's comes before the model's."""
    columns, variables = list(review.columns), review.variables
    target = review.explainers[0].context.target.name
    layouts = [
        columns,
        [name for name in columns if name != target],
        [name for name in columns if name in variables],
    ]
    return layouts if variables.keys() <= set(columns) else [list(variables)]


def _by_position(review: Review, cells: Sequence[Any]) -> list[tuple[str, Any]]:
    layouts = _layouts(review)
    for layout in layouts:
        if len(layout) == len(cells):
            return list(zip(layout, cells, strict=True))
    whole = f", or all {len(layouts[0])} columns of the table" if layouts[0] != layouts[-1] else ""
    raise ParibusError(
        f"It has {count(len(cells), 'value')}. Without a header, give {len(layouts[-1])} "
        f"in the order {listing(layouts[-1])}{whole}."
    )
