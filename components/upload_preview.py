"""What was read from an upload, before anything is fitted to it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dash import html

from paribus.components.controls import Control, select
from paribus.components.tables import ColumnChoice, Heading, StyledCell, Table, TableRow, column_search
from paribus.components.upload import AUTOMATIC, KINDS, REFIT
from paribus.components.view import Change, View
from paribus.components.widgets import Node, button, group
from paribus.explain_core.utils.errors import listing
from paribus.explain_core.utils.formatting import capitalised, count

_MAX_SPELT_OUT = 100


class PreviewColumn(NamedTuple):
    name: str
    #: A key of `KINDS`.
    kind: str
    examples: list[str]
    missing: int
    #: What it is for, if it is no variable: "names the rows".
    role: str | None
    #: Why the models would not read it, unless told to: "they never vary".
    why_left_out: str | None


def preview(
    view: View, shape: tuple[int, int], columns: Sequence[PreviewColumn], left_out: Mapping[str, str]
) -> Node:
    """`columns` are those to list, and `left_out` has the reason for each of all that are."""
    by_reason = defaultdict(list)
    for name, why in left_out.items():
        by_reason[why].append(name)
    summary: list[Node] = [
        html.B(f"{count(shape[0], 'row')}, {count(shape[1], 'column')}."),
        *(f" Left out, as {why}: {listing(names)}." for why, names in by_reason.items()),
    ]
    search = column_search(
        "upload-columns", ColumnChoice([one.name for one in columns], shape[1], view.columns)
    )
    header: list[Heading] = [
        {"label": label, "numeric": label == "Missing"}
        for label in ("Column", "Kind", "Use", "Missing", "First values")
    ]
    rows = [_row(column, dict(view.reading)) for column in columns]
    return group(
        [group([html.Span(summary), search], "paging"), Table("The file's columns", header, rows)], "preview"
    )


def _row(column: PreviewColumn, chosen: Mapping[str, str]) -> TableRow:
    name = column.name
    stated = chosen.get(f"kind.{name}", "")
    kinds = {"": AUTOMATIC if stated else KINDS[column.kind]} | KINDS
    if not stated:
        del kinds[column.kind]
    kind = select(f"read.kind.{name}", f"Kind of {name}", stated, kinds, also=REFIT)
    missing = f"{column.missing:,}" if column.missing else ""
    cells: list[str | StyledCell] = [
        name,
        _cell(kind),
        _use(column, chosen),
        missing,
        " · ".join(column.examples),
    ]
    return {"position": None, "cells": cells, "current": False}


def _cell(field: Control) -> StyledCell:
    return {"text": "", "style": "", "control": field}


def _use(column: PreviewColumn, chosen: Mapping[str, str]) -> str | StyledCell:
    if column.role is not None:
        return column.role
    uses = {"": "a variable", "0": "leave out"}
    if column.why_left_out:
        uses = {"": f"leave out: {column.why_left_out}", "1": "a variable"}
    stated = chosen.get(f"use.{column.name}", "")
    key, label = f"read.use.{column.name}", f"Use of {column.name}"
    return _cell(select(key, label, stated if stated in uses else "", uses, also=REFIT))


def remark(text: str, fixes: Mapping[str, Change], is_error: bool = False) -> Node:
    """What the reader decided or why it stopped, with a button for each thing that can be done about it."""
    style = "primary" if is_error else "link"
    buttons = [button(capitalised(purpose), change, style) for purpose, change in fixes.items()]
    sentence = html.Span(text, role="alert", className="error") if is_error else html.Span(text)
    return html.P([sentence, *buttons], className="remark")


def faulty_lines(faults: Mapping[int, str], left_out: bool) -> Node:
    lines, sentences = count(len(faults), "faulty line"), list(faults.values())
    if rest := list(faults)[_MAX_SPELT_OUT:]:
        sentences[_MAX_SPELT_OUT:] = [f"Also lines {', '.join(map(str, rest))}."]
    if left_out:
        top = remark(f"Left out: {lines}.", {"undo": REFIT | {"read.faulty": None, "target": None}})
    else:
        leave = {f"leave {'them' if len(faults) > 1 else 'it'} out": REFIT | {"read.faulty": "skip"}}
        top = remark(f"The file has {lines}. Correct the file, or go on without.", leave, is_error=True)
    return group([top, html.Ul([html.Li(text) for text in sentences], className="faults", tabIndex=0)])
