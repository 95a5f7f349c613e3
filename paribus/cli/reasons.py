"""One prediction's contributions, as text for people and as JSON for programs."""

from collections.abc import Iterator
from typing import Any

from paribus.cli.text import wrapped
from paribus.explain_core.contributions.wording import METHOD_NOTES, written
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.models.amounts import amount
from paribus.explain_core.utils.errors import ModelError
from paribus.explain_core.utils.formatting import count

_MAX_LINES = 6


def reasons_text(explainer: Explainer, own: Observations) -> Iterator[str]:
    try:
        found = explainer.contributions(own)
    except ModelError as error:
        yield wrapped(str(error), "  ")
        return
    target, reasons = found.target, found.reasons()
    shown = reasons if len(reasons) <= _MAX_LINES else reasons[: _MAX_LINES - 1]
    lines = [(amount(target, found.baselines[0]), "on average over all rows")]
    lines += [
        (written(target, one.contribution, one.error), f"{one.label} = {one.value_text}") for one in shown
    ]
    if rest := reasons[len(shown) :]:
        lines.append(
            (written(target, sum(one.contribution for one in rest)), count(len(rest), "other variable"))
        )
    width = max(len(size) for size, _ in lines)
    yield wrapped(found.summary, "  ")
    yield from (wrapped(what, f"  {size:>{width}}  ") for size, what in lines)
    if found.errors.any():
        yield wrapped(METHOD_NOTES[found.method], "  ")


def reasons_json(explainer: Explainer, own: Observations) -> dict[str, Any] | None:
    """None if the model refuses to mix this row with others."""
    try:
        found = explainer.contributions(own)
    except ModelError:
        return None
    variables = [
        {
            "variable": str(found.columns[at].name),
            "contribution": found.values[0, at],
            "error": found.errors[0, at],
        }
        for at in found.order[0]
    ]
    return {
        "summary": found.summary,
        "baseline": found.baselines[0],
        "method": found.method,
        "variables": variables,
    }
