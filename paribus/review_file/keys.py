"""The keys of a review file. People store these files, so what a key means never changes."""

import tomllib
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from paribus.callbacks.declaration import REVIEW_FILE_VERSION, Declaration
from paribus.explain_core.utils.errors import ParibusError, listing

_MAX_BYTES = 5_000_000


class Expected(NamedTuple):
    """What a key's value must be, in words and as a test."""

    wording: str
    accepts: Callable[[Any], bool]


def _of(wording: str, *types: type) -> Expected:
    return Expected(wording, lambda value: type(value) in types)


def _one_of(*words: str) -> Expected:
    return Expected(" or ".join(f'"{word}"' for word in words), lambda value: value in words)


def _list_of(wording: str, *types: type) -> Expected:
    return Expected(wording, lambda value: type(value) is list and all(type(one) in types for one in value))


_TEXT = _of("text in quotes", str)
_FLAG = _of("true or false", bool)
_WHOLE = _of("a whole number", int)
_CODES = _list_of("a list such as [-999]", str, int, float)
_REFERENCE = _one_of("held-out", "training")
_TRANSFORM = _one_of("log", "log1p")

READ_KEYS = {
    "header": _FLAG,
    "separator": _TEXT,
    "decimal": _one_of(".", ","),
    "percent": _one_of("points", "fraction"),
    "day_first": _FLAG,
    "first_year": _WHOLE,
    "encoding": _TEXT,
    "sheet": _TEXT,
    "skip": _list_of("a list of line numbers", int),
    "missing": _CODES,
    "text": _list_of("a list of column names", str),
}
KEYS = {
    "version": _WHOLE,
    "title": _TEXT,
    "data": _TEXT,
    "target": _TEXT,
    "id": _TEXT,
    "target_class": _of("a class", str, int, float, bool),
    "reference": _REFERENCE,
    "task": _one_of("regression", "classification"),
    "groups": Expected("a column's name, or false", lambda value: value is False or type(value) is str),
    "time": _TEXT,
    "weights": _TEXT,
    "exposure": _TEXT,
    "transform": _TRANSFORM,
    "threshold": _of("a number such as 0.2", int, float),
    "decision": Expected(
        'two words, as in ["Approved", "Declined"]',
        lambda value: type(value) is list and list(map(type, value)) == [str, str],
    ),
    "k": Expected("a whole number of at least 1", lambda value: type(value) is int and value > 0),
    "models": _list_of("written as [[models]] sections", dict),
    "columns": Expected(
        "written as [columns.NAME] sections",
        lambda value: type(value) is dict and all(type(one) is dict for one in value.values()),
    ),
    **READ_KEYS,
}
MODEL_KEYS = {"path": _TEXT, "label": _TEXT, "reference": _REFERENCE, "transform": _TRANSFORM}
COLUMN_KEYS = {
    "label": _TEXT,
    "unit": _TEXT,
    "limit": _of('a word such as "fixed", two bounds, or a list of levels', str, list),
    "derived": _TEXT,
    "use": _FLAG,
    "kind": _one_of("number", "boolean", "date", "text"),
}


def read_declaration(path: Path) -> Declaration:
    """The file's keys, checked."""
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise ParibusError(f"A review file can have {_MAX_BYTES:,} bytes at most.")
        return _checked(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise ParibusError(f"{path.name} is not in UTF-8, as TOML must be. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise ParibusError(
            f"{path.name} is not valid TOML: {error}. Text needs quotes, as does a column's name with "
            'spaces: [columns."Lot Area"]. In a path, write / for \\.'
        ) from None
    except ParibusError as error:
        raise ParibusError(f"{path.name}: {error}") from None


def _checked(document: Mapping[str, Any]) -> Declaration:
    if document.get("version", REVIEW_FILE_VERSION) != REVIEW_FILE_VERSION:
        raise ParibusError(
            f"It has version {document['version']!r}, but this Paribus reads {REVIEW_FILE_VERSION}."
        )
    keys = _section(document, KEYS, "")
    if "data" not in keys:
        raise ParibusError('It names no table. Add a line such as data = "loans.csv" at its top.')
    keys["models"] = [_section(model, MODEL_KEYS, " under [[models]]") for model in keys.get("models", [])]
    if not all("path" in model for model in keys["models"]):
        raise ParibusError('Each [[models]] section needs a line such as path = "model.joblib".')
    columns = keys.get("columns", {})
    keys["columns"] = {
        name: _section(columns[name], COLUMN_KEYS, f" under [columns.{name}]") for name in columns
    }
    return keys


def _section(given: Mapping[str, Any], valid: Mapping[str, Expected], where: str) -> Declaration:
    """Keys may be spelt as the options are, with hyphens."""
    keys: Declaration = {}
    for typed, value in given.items():
        key = typed.lower().replace("-", "_")
        if key not in valid:
            raise ParibusError(f"There is no key {typed!r}{where}. {_advice(key, valid)}")
        if key in keys:
            raise ParibusError(f"The key {key!r} is given twice{where}.")
        if not valid[key].accepts(value):
            raise ParibusError(f"{typed}{where} must be {valid[key].wording}, not {value!r}.")
        keys[key] = value
    return keys


def _advice(key: str, valid: Mapping[str, Expected]) -> str:
    choices = f"The keys are {listing(valid, most=len(valid))}."
    if key in KEYS:
        return f"Move it above the first section in brackets. {choices}"
    return " ".join([*(f"Did you mean {one!r}?" for one in get_close_matches(key, valid, 1)), choices])
