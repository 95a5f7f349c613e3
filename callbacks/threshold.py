"""The threshold as it is typed on the page."""

import math

from paribus.components.controls import Control, control
from paribus.explain_core.models.target import Target
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.formatting import ungrouped, without_unit


def read_threshold(typed: str, target: Target) -> float:
    text = ungrouped(without_unit(typed, target.output_unit)).replace("−", "-").replace(",", ".")
    is_percent = target.is_probability and text.endswith("%")
    try:
        value = float(f"{float(text.removesuffix('%')) / 100:.15g}") if is_percent else float(text)
    except ValueError:
        value = math.nan
    if target.is_probability and not 0 < value < 1:
        raise ParibusError(f"Type a chance between 0 and 1, such as 30% or 0.3, not {typed!r}.")
    if not math.isfinite(value):
        raise ParibusError(f"Type a number, such as 1250.5, not {typed!r}.")
    return value


def threshold_text(threshold: float, target: Target) -> str:
    return f"{100 * threshold:.12g}%" if target.is_probability else f"{threshold:.12g}"


def threshold_field(typed: str | None, default: float | None, target: Target) -> Control:
    """The field for the link's threshold. Its "error" says why that can't be used, if it can't."""
    usual = "" if default is None else threshold_text(default, target)
    field = control("text", "threshold", "Threshold", typed or usual, default=usual)
    try:
        if typed:
            read_threshold(typed, target)
    except ParibusError as error:
        field["error"] = str(error)
    return field
