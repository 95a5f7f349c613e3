"""The recourse for a diagnosed row, as text for people and as JSON for programs."""

from collections.abc import Iterator
from typing import Any

from paribus.cli.text import json_cell, wrapped
from paribus.explain_core.diagnostics.diagnosis import Diagnosis
from paribus.explain_core.diagnostics.recourse import Recourse, RecourseOption
from paribus.explain_core.diagnostics.verdict import Verdict
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.utils.errors import ModelError
from paribus.explain_core.what_if.goal import usual_threshold
from paribus.explain_core.what_if.threshold_result import NOT_CAUSES


def recourse_text(explainer: Explainer, found: Diagnosis) -> Iterator[str]:
    if isinstance(recourse := _recourse(explainer, found), str):
        yield wrapped(recourse, "  ")
        return
    yield wrapped(f"To take it {recourse.destination}:" if recourse.options else recourse.summary, "  ")
    for number, option in enumerate(recourse.options, 1):
        yield wrapped(f"{option.text} gives {recourse.written[option.prediction]}.", f"  {number}. ")
        yield wrapped(f"After that: {_verdict(explainer, option, found).summary}", "     ")
    yield from (wrapped(note, "  ") for note in (*recourse.limit_notes, *recourse.caveats, NOT_CAUSES))


def recourse_json(explainer: Explainer, found: Diagnosis) -> dict[str, Any]:
    if isinstance(recourse := _recourse(explainer, found), str):
        return {"recourse": None, "why_no_recourse": recourse}
    options = [
        {
            "changes": {str(name): json_cell(value) for name, value in option.changes.items()},
            "prediction": option.prediction,
            "size": option.size,
            "checks": {
                name: check.status for name, check in _verdict(explainer, option, found).checks.items()
            },
        }
        for option in recourse.options
    ]
    limits = {str(name): rule for name, rule in recourse.limits.items()}
    about = {"threshold": recourse.threshold, "limits": limits, "caveats": recourse.caveats}
    return {"recourse": about | {"options": options}, "why_no_recourse": None}


def _recourse(explainer: Explainer, found: Diagnosis) -> Recourse | str:
    """Or why there is none."""
    if usual_threshold(explainer.target) is None:
        return "Give --threshold to see the smallest changes that cross it."
    try:
        return explainer.recourse(found.neighbourhoods.observations)
    except ModelError as error:
        return f"The model refuses the changed rows. {error}"


def _verdict(explainer: Explainer, option: RecourseOption, found: Diagnosis) -> Verdict:
    return explainer.diagnose(option.observation, found.neighbourhoods.k).verdict
