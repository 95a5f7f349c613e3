"""The tab for uploads. It is no `Card`, because it must show before there are any results."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd
from pandas.api.types import infer_dtype

from paribus.callbacks.app_state import visitor
from paribus.callbacks.failures import message_for
from paribus.callbacks.upload_options import fit_settings, leaves_out_faults, missing_codes
from paribus.callbacks.uploads import Uploads
from paribus.components import upload
from paribus.components.upload_preview import PreviewColumn, faulty_lines, preview, remark
from paribus.components.view import Change, View
from paribus.components.widgets import Node
from paribus.explain_core.data.ids import find_id_column
from paribus.explain_core.utils.formatting import exact_text

if TYPE_CHECKING:
    from paribus.callbacks.upload_reading import Reading
    from paribus.reading.notes import Fix, Note

_MAX_COLUMNS = 100
_KINDS = {
    **dict.fromkeys(("integer", "floating", "mixed-integer-float", "decimal"), "number"),
    **dict.fromkeys(("datetime64", "datetime", "date"), "date"),
    "boolean": "boolean",
}


def own_data(uploads: Uploads, view: View, problem: str | None) -> Node:
    """`problem` says why no models could be fitted to the table, if so."""
    try:
        if view.upload is None:
            return upload.page(uploads.MAX_BYTES, None, [])
        name, reading = uploads.file(visitor(), view).name, uploads.reading(visitor(), view)
        return upload.page(uploads.MAX_BYTES, name, list(_parts(reading, view, problem)))
    except Exception as error:
        return upload.page(uploads.MAX_BYTES, None, [upload.problem(message_for(error))])


def _parts(reading: "Reading", view: View, problem: str | None) -> Iterator[Node]:
    table, left_out = reading.table, leaves_out_faults(view)
    if reading.error is not None:
        yield remark(reading.error.text, _fixes(reading.error, view), is_error=True)
    if reading.faults:
        yield faulty_lines(reading.faults, left_out)
    if table is not None:
        id_column = view.id_column or _found_id(table, view)
        roles = _roles(view, id_column)
        wanted = view.columns.strip().casefold()
        names = [name for name in table.columns if wanted in name.casefold()][:_MAX_COLUMNS]
        columns = [_column(table[name], roles.get(name), reading.reasons.get(name)) for name in names]
        yield preview(view, table.shape, columns, _left_out(reading, view, roles))
        yield from (remark(note.text, _fixes(note, view)) for note in (*reading.notes, *reading.doubts))
    for name, codes in missing_codes(view).items():
        undo = upload.REFIT | {f"read.missing.{name}": None}
        yield remark(f"In column {name!r}, {codes} is read as missing.", {"undo": undo})
    yield upload.reading_options(view, is_open=table is None)
    if table is not None and (left_out or not reading.faults):
        yield upload.roles(view, list(table.columns), id_column)
        yield problem and upload.problem(problem)


def _found_id(table: pd.DataFrame, view: View) -> str | None:
    """As `review_table` finds it."""
    settings = fit_settings(view)
    taken = [view.target, *(settings.get(key) for key in upload.ABOUT_ROWS)]
    return find_id_column(table, taken)


def _roles(view: View, id_column: str | None) -> dict[str | None, str]:
    """What the columns are for that are no variables. The time is still a variable."""
    settings = fit_settings(view)
    about = {settings.get(key): f"gives the {key}" for key in ("groups", "weights", "exposure")}
    return about | {id_column: "names the rows", view.target: "is the outcome"}


def _left_out(reading: "Reading", view: View, roles: dict[str | None, str]) -> dict[str, str]:
    use = fit_settings(view).get("use", {})
    reasons = {name: why for name, why in reading.reasons.items() if not use.get(name)}
    reasons |= {name: "you chose" for name, used in use.items() if not used}
    return {name: why for name, why in reasons.items() if name not in roles}


def _column(values: pd.Series, role: str | None, why_left_out: str | None) -> PreviewColumn:
    head = values.iloc[:200].dropna()
    texts = head.astype(str) if infer_dtype(head) == "mixed" else head.map(exact_text)
    examples = [text[:40] for text in texts.drop_duplicates().iloc[:3]]
    kind = _KINDS.get(infer_dtype(values.dropna().iloc[:1000]), "text")
    return PreviewColumn(str(values.name), kind, examples, int(values.isna().sum()), role, why_left_out)


def _fixes(note: "Note", view: View) -> dict[str, Change]:
    return {fix.purpose: _change(fix, note, view) for fix in note.fixes}


def _change(fix: "Fix", note: "Note", view: View) -> Change:
    values = fix.value if isinstance(fix.value, list) else [fix.value]
    if fix.option == "text":
        return upload.REFIT | {f"read.kind.{name}": "text" for name in values}
    # In other columns, a code such as 999 may be a real value.
    keys = [f"missing.{name}" for name in note.columns] if fix.option == "missing" else [fix.option]
    earlier = dict(view.reading) if isinstance(fix.value, list) else {}
    texts = [str(int(value) if isinstance(value, bool) else value) for value in values]
    chosen = {f"read.{key}": ", ".join(filter(None, [earlier.get(key), *texts])) for key in keys}
    return {**upload.also_for(fix.option), **chosen}
