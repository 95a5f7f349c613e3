"""Gathers a scene's cards into a report."""

import platform
from collections.abc import Callable, Hashable
from dataclasses import replace
from datetime import date
from importlib.metadata import packages_distributions, version

import numpy as np

from paribus.callbacks.page_results import PageResults
from paribus.callbacks.sections import answer, browsing, evidence, profiles
from paribus.components import answer as answer_parts
from paribus.components import evidence as evidence_parts
from paribus.components.report import CHART_WIDTH, document, facts
from paribus.components.view import GRIDS, METRICS, RANGES
from paribus.components.widgets import Node
from paribus.explain_core.data.columns import CategoryColumn
from paribus.explain_core.models.adapters.base import library_of
from paribus.explain_core.profiles.grids import MAX_LEVELS
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.formatting import value_text

_LIBRARIES = ("paribus", "numpy", "pandas", "scipy", "plotly")


def report_html(scene: PageResults) -> str:
    """Unless the view asks for them, it holds no other row's id, values or outcome."""
    with_rows = scene.view.with_rows
    scene, call_row = (
        (scene, scene.review.name_of) if with_rows else (scene.without(_identifying(scene)), None)
    )

    def curves() -> Node:
        chart = replace(profiles.chart(scene, profiles.stability(scene)), call_row=call_row)
        return evidence_parts.profiles(chart, CHART_WIDTH, live=False)

    parts: dict[str, Callable[[], Node]] = {
        "values": lambda: _observation(scene),
        "profiles": curves,
        "flips": lambda: evidence.flips_card(scene, call_row),
        "fidelity": lambda: evidence.fidelity(scene),
        "bias": lambda: evidence.bias(scene),
        "comparison": lambda: evidence.comparison(scene),
        "neighbours": lambda: browsing.neighbours(scene) if with_rows else None,
        "method": lambda: facts("Settings", _settings(scene)),
        "versions": lambda: facts("Versions", _versions(scene)),
    }
    return document(
        title=f"Review of {scene.subject.description}",
        context=f"{answer.context(scene)} · {date.today().isoformat()}",
        note=scene.view.note,
        headline=[answer.prediction(scene), answer.interval(scene), answer.others(scene)],
        checks=answer_parts.checks(scene.diagnosis),
        cards={name: _or_why_not(name, part) for name, part in parts.items()},
    )


def _identifying(scene: PageResults) -> list[Hashable]:
    """Variables with so many levels, such as names, that showing some could give other rows away."""
    table = scene.explainer.context.table
    return [
        name
        for name, column in table.columns.items()
        if isinstance(column, CategoryColumn)
        and np.count_nonzero(column.counts) > min(MAX_LEVELS, len(table) / 2)
    ]


def _or_why_not(name: str, part: Callable[[], Node]) -> Node:
    try:
        return part()
    except ParibusError as error:
        return evidence_parts.unavailable(name, str(error))


def _observation(scene: PageResults) -> Node:
    now, before = scene.observation.cells, scene.original.cells
    values = {
        str(name): value_text(value)
        + (f" (was {value_text(old)})" if str(name) in scene.subject.edits else "")
        for (name, value), old in zip(now.items(), before, strict=True)
    }
    return facts("The observation", values)


def _settings(scene: PageResults) -> dict[str, str]:
    view = scene.view
    curves = f" and the curves of {', '.join(map(str, scene.withheld))}" if scene.withheld else ""
    withheld = f"Left out, and with them the neighbours' residual bars{curves}"
    return {
        "Model": scene.explainer.label,
        "Neighbours": f"{len(scene.diagnosis.neighbours):,}",
        "Distance": METRICS[view.metric],
        "Distance over": ", ".join(view.distance_variables) or "All variables",
        "Grid": f"{GRIDS[view.grid]}, {view.points} points",
        "Grid range": RANGES[view.range],
        "Other rows": "Included" if view.with_rows else withheld,
        "About the data": " ".join(answer.remarks(scene)),
    }


def _versions(scene: PageResults) -> dict[str, str]:
    """Of Paribus, of what it computes with, and of the libraries that the models come from."""
    models = [explainer.model for explainer in scene.review.explainers]
    models += [step for model in models for _, step in getattr(model, "steps", ())]
    installed = packages_distributions()
    theirs = [name for model in models for name in installed.get(library_of(model), ())]
    return {"Python": platform.python_version()} | {name: version(name) for name in (*_LIBRARIES, *theirs)}
