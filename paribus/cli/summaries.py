"""A diagnosis, as text for people and as JSON for programs."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

from paribus.callbacks.review import Review
from paribus.cli.reasons import reasons_json, reasons_text
from paribus.cli.recourse import recourse_json, recourse_text
from paribus.cli.text import heading, json_cell, wrapped
from paribus.explain_core.context import Context
from paribus.explain_core.contributions.wording import cell_text
from paribus.explain_core.data.columns import Column
from paribus.explain_core.diagnostics.diagnosis import Diagnosis
from paribus.explain_core.diagnostics.notes import notes
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.models.amounts import amount, observed, span
from paribus.explain_core.models.target import Target
from paribus.explain_core.profiles.profile import Curves
from paribus.explain_core.statistics.two_sample import Significance
from paribus.explain_core.utils.formatting import count, p_value, value_text

_MARKS = {"ok": ("✓", "green"), "warn": ("!", "yellow"), "unknown": ("?", "cyan")}
_TESTS = {"ks": "Kolmogorov-Smirnov", "wilcoxon": "Wilcoxon", "bias": "mean against 0"}
_VARIABLES_SHOWN, _NEIGHBOURS_SHOWN = 5, 5


def diagnosis_text(
    review: Review, position: int | None, edits: Mapping[Hashable, Any], found: Diagnosis
) -> str:
    changes = ", ".join(f"{name} = {value_text(value)}" for name, value in edits.items())
    row = "a new case" if position is None else review.name_of(position)
    row += f", with {changes}" if edits else ""
    sections = {
        f"{found.model} on {row}": _answer(review.explainers[0], position, found, edited=bool(edits)),
        "Why this number?": reasons_text(review.explainers[0], found.neighbourhoods.observations),
        "Can it be trusted here?": _checks(found),
        "What would change it?": _levers(review.explainers[0], found),
        "What would flip it?": recourse_text(review.explainers[0], found),
        "Evidence": _evidence(review, found),
    }
    return "\n\n".join("\n".join([heading(title), *lines]) for title, lines in sections.items())


def _answer(explainer: Explainer, position: int | None, found: Diagnosis, *, edited: bool) -> Iterator[str]:
    plain = f"{found.target.title}: {amount(found.target, found.prediction)}"
    yield wrapped(found.headline if found.target.decision else plain, "  ")
    if found.interval:
        yield wrapped(f"90% range: {span(found.target, *found.interval)}", "  ")
        yield wrapped(found.interval_message, "    ")
    else:
        yield wrapped(f"no 90% range. {found.why_no_interval}", "  ")
    if explainer.context.y is not None and position is not None:
        outcome = observed(found.target, explainer.context.y.iloc[position])
        yield wrapped(f"observed{', before the changes' if edited else ''}: {outcome}", "  ")


def _checks(found: Diagnosis) -> Iterator[str]:
    yield wrapped(found.verdict.summary, "  ")
    width = max(len(check.title) for check in found.verdict.checks.values()) + 2
    for check in found.verdict.checks.values():
        mark, colour = _MARKS[check.status]
        yield wrapped(check.summary, f"  {mark} {check.title:<{width}}", fg=colour, bold=True)
    for text in note_lines(found.neighbourhoods.context):
        yield wrapped(text, "  Note: ")


def note_lines(context: Context) -> list[str]:
    """The notes on the reference rows, with the option that undoes found groups."""
    found = notes(context)
    if "groups" in found and context.sampling.detects_groups:
        found["groups"] += " To treat the rows as independent, add --no-groups."
    return list(found.values())


def _levers(explainer: Explainer, found: Diagnosis) -> Iterator[str]:
    own = found.neighbourhoods.observations
    names = [name for name, size in explainer.importance(own).oscillations.items() if size][:_VARIABLES_SHOWN]
    if not names:
        yield "  No single variable does."
        return
    curves = explainer.profile(own, names).curves
    columns = explainer.context.table.columns
    labels = {
        name: f"  {columns[name].label} = {cell_text(columns[name], curves[name].own_values.iloc[0])}  "
        for name in names
    }
    width = min(max(map(len, labels.values())), 40)
    for name, label in labels.items():
        yield wrapped(_extremes(found.target, columns[name], curves[name]), label.ljust(width))


def _extremes(target: Target, column: Column, curves: Curves) -> str:
    heights, values = curves.predictions[0], curves.grid.values
    ends = (
        f"{amount(target, heights[at])} at {cell_text(column, values.iloc[at])}"
        for at in (heights.argmin(), heights.argmax())
    )
    return "from {} to {}".format(*ends)


def _evidence(review: Review, found: Diagnosis) -> Iterator[str]:
    explainer, rows = review.explainers[0], found.neighbours.rows
    for name, check in found.verdict.checks.items():
        if check.message != check.summary:
            yield wrapped(check.message, f"  {name.capitalize():<11}")
    nearest = ", ".join(review.id_of(row) for row in rows[:_NEIGHBOURS_SHOWN])
    yield wrapped(f"{count(len(rows), 'neighbour')}, the nearest first: {nearest or 'none'}.", "  ")
    if explainer.context.why_no_residuals:
        yield wrapped(explainer.context.why_no_residuals, "  ")
        return
    tests = _tests(found)
    made = [
        f"{_TESTS[name]} {p_value(tests[name].pvalue)}"
        for name in ("ks", "wilcoxon")
        if tests[name].pvalue >= 0
    ]
    if made:
        yield wrapped(
            f"Their residuals against all others: {', '.join(made)}. A correct model's often differ too.",
            "  ",
        )
    yield wrapped(explainer.context.residuals.description, "  ")


def _tests(found: Diagnosis) -> dict[str, Significance]:
    if found.neighbourhoods.context.why_no_residuals:
        return dict.fromkeys(_TESTS, Significance())
    return {name: getattr(found.fidelity, name) for name in _TESTS}


def diagnosis_json(review: Review, position: int | None, found: Diagnosis) -> dict[str, Any]:
    explainer, own = review.explainers[0], found.neighbourhoods.observations
    y = explainer.context.y
    return about_json(explainer) | {
        "row": position,
        "id": review.id_of(position) if review.has_ids and position is not None else None,
        "values": {str(name): json_cell(values.iloc[0]) for name, values in own.rows.items()},
        "observed": None if y is None or position is None else json_cell(y.iloc[position]),
        "prediction": found.prediction,
        "threshold": explainer.threshold,
        "headline": found.headline,
        "interval": found.interval,
        "mean_interval": found.mean_interval,
        "why_no_interval": found.why_no_interval,
        "verdict": {"status": found.verdict.status, "summary": found.verdict.summary},
        "notes": found.notes,
        "contributions": reasons_json(explainer, own),
        "checks": {name: asdict(check) for name, check in found.verdict.checks.items()},
        **recourse_json(explainer, found),
        "tests": {name: asdict(test) for name, test in _tests(found).items()},
        "neighbours": found.neighbours.rows.tolist(),
        "distances": found.neighbours.distances.tolist(),
    }


def about_json(explainer: Explainer) -> dict[str, Any]:
    return {
        "model": explainer.label,
        "target": explainer.context.target.name,
        "target_class": json_cell(explainer.target_class),
        "residuals": None if explainer.context.why_no_residuals else explainer.context.residuals.source,
    }
