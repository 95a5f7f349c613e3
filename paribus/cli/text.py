"""Writing to a terminal: results to stdout, everything else to stderr."""

import re
import shutil
import textwrap
from typing import Any

import click

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_WIDEST = 100


def plain(text: object) -> str:
    """A file's text must not move the cursor or recolour the terminal."""
    return _CONTROLS.sub(" ", str(text))


def wrapped(text: str, label: str = "", **style: Any) -> str:
    """A paragraph that hangs from its label."""
    width = min(shutil.get_terminal_size((_WIDEST, 24)).columns, _WIDEST)
    lines = textwrap.wrap(plain(text), max(width - len(label), 30), break_on_hyphens=False)
    return (click.style(plain(label), **style) if style else plain(label)) + f"\n{' ' * len(label)}".join(
        lines
    )


def heading(text: str) -> str:
    return click.style(plain(text), bold=True)


def note(*lines: str) -> None:
    for line in lines:
        click.secho(plain(line), err=True, dim=True)


def json_text(document: dict[str, Any]) -> str:
    """Strict JSON: what is not a finite number is null."""
    import orjson

    options = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY
    return orjson.dumps(document, default=str, option=options).decode()


def json_cell(value: Any) -> Any:
    """A table's value as a JSON number, text or null."""
    import numpy as np
    import pandas as pd

    from paribus.explain_core.utils.formatting import exact_text

    if pd.isna(value):
        return None
    return value if isinstance(value, str | int | float | np.number | np.bool_) else exact_text(value)
