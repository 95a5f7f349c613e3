"""The `read.` keys of a link, as options of the reader and of the fit. Their fields are in `upload`."""

import re
from typing import TYPE_CHECKING, Any

from paribus.callbacks.declaration import REVIEW_FILE_VERSION, Declaration
from paribus.components.upload import ABOUT_ROWS, BY_POSITION, KINDS, TASKS
from paribus.components.view import View

if TYPE_CHECKING:
    from paribus.callbacks.upload_reading import Reading


def _under(view: View, prefix: str = "") -> dict[str, str]:
    return {key.removeprefix(prefix): text for key, text in view.reading if text and key.startswith(prefix)}


def reader_options(view: View) -> dict[str, Any]:
    typed = _under(view)
    words = ("separator", "decimal", "percent", "encoding", "sheet")
    options: dict[str, Any] = {key: typed[key] for key in words if key in typed}
    options |= {key: typed[key] == "1" for key in ("day_first", "header") if key in typed}
    if skip := _whole_numbers(typed.get("skip", "")):
        options["skip"] = skip
    if years := _whole_numbers(typed.get("first_year", "")):
        options["first_year"] = min(max(years[0], 1), 9900)
    codes = {None: typed.get("missing", "")} | missing_codes(view)
    if any(codes.values()):
        options["missing"] = {name: _items(text) for name, text in codes.items()}
    kinds = {name: kind for name, kind in _under(view, "kind.").items() if kind in KINDS}
    if view.id_column not in (None, BY_POSITION):
        kinds[str(view.id_column)] = "text"
    return options | ({"kinds": kinds} if kinds else {})


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _whole_numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]{1,9}", text)]


def missing_codes(view: View) -> dict[str, str]:
    """Those that hold for one column only, by its name."""
    return _under(view, "missing.")


def leaves_out_faults(view: View) -> bool:
    return _under(view).get("faulty") == "skip"


def fit_settings(view: View) -> dict[str, Any]:
    """Keywords of `review_table`."""
    typed = _under(view)
    settings: dict[str, Any] = {key: typed[key] for key in ABOUT_ROWS if key in typed}
    settings["finds_id"] = view.id_column is None
    settings["id_column"] = None if view.id_column == BY_POSITION else view.id_column
    if typed.get("task") in TASKS:
        settings["task"] = typed["task"]
    if use := {name: text == "1" for name, text in _under(view, "use.").items()}:
        settings["use"] = use
    return settings


def declaration(view: View, reading: "Reading", name: str, id_column: object) -> Declaration:
    """The keys of a review file that opens the file with this name as the page did."""
    options, settings = reader_options(view), fit_settings(view)
    columns: dict[str, dict[str, Any]] = {}
    for key, chosen in (("kind", options.pop("kinds", {})), ("use", settings.get("use", {}))):
        for column, value in chosen.items():
            columns.setdefault(column, {})[key] = value
    codes = [*options.get("missing", {}).items(), *reading.strays.items()]
    return {
        "version": REVIEW_FILE_VERSION,
        "data": name,
        "target": view.target,
        "id": id_column,
        **{key: settings.get(key) for key in ("task", *ABOUT_ROWS)},
        **options,
        "skip": [*options.get("skip", ()), *reading.faults],
        "missing": [code if of is None else f"{of}={code.strip()}" for of, own in codes for code in own],
        "columns": columns,
    }
