"""How well each model does over all rows, and what its threshold makes of that."""

from functools import partial

import pandas as pd

from paribus.callbacks.card import Card
from paribus.callbacks.dependencies import RESIDUALS, cached_by
from paribus.callbacks.model_links import rows_decided
from paribus.callbacks.page_results import PageResults, require_honest_residuals
from paribus.callbacks.threshold import threshold_field, threshold_text
from paribus.components.controls import Controls
from paribus.components.model_tables import confusion_table, metrics_table
from paribus.components.view import MODEL_TAB
from paribus.components.widgets import Node, action, group, reading, small
from paribus.explain_core.models.amounts import beside_threshold
from paribus.explain_core.plots.performance import threshold_figure
from paribus.explain_core.utils.formatting import count, exact_text
from paribus.explain_core.what_if.goal import usual_threshold
from paribus.explain_core.whole_model.performance import Performance

#: By whether the model gives probabilities.
_DIRECTIONS = {
    True: "A higher AUC ranks the rows better. For log loss and Brier score, lower is better.",
    False: "R² is the share of the variance that is explained. For errors and losses, lower is better.",
}


@cached_by(*RESIDUALS)
def _of_each_model(results: PageResults, threshold: float | None) -> dict[str, Performance]:
    """The explained model comes first. Another that has no honest residuals is left out."""
    require_honest_residuals(results.explainer)
    models = [results.explainer, *(one for one in results.rivals if not one.context.why_no_evidence)]
    return {one.label: one.performance(threshold) for one in models}


def _metrics(results: PageResults) -> Node:
    found, context = _of_each_model(results, None), results.explainer.context
    own = found[results.explainer.label]
    allowed = [
        word
        for word, given in (("groups", context.sampling.groups), ("weights", context.sampling.weights))
        if given is not None
    ]
    ranges = f"95% ranges that allow for the {' and '.join(allowed)}" if allowed else "95% ranges"
    return [
        reading(f"On {count(own.rows, 'row')}, with {ranges}. A useful model beats a constant prediction."),
        group(action("CSV", "numbers", METRICS.name, "quiet", "Download the metrics"), "tools"),
        metrics_table(found, of_threshold=False),
        small(
            " ".join(
                [
                    _DIRECTIONS[results.target.is_probability],
                    *own.notes,
                    context.residuals.description,
                ]
            )
        ),
    ]


def _numbers(results: PageResults) -> pd.DataFrame:
    frames = {label: one.frame() for label, one in _of_each_model(results, results.threshold).items()}
    return pd.concat(frames, names=["model"]).reset_index("model").reset_index(drop=True)


def _decisions(results: PageResults, *, on_page: bool) -> Node:
    threshold, target = results.threshold, results.target
    field = (
        [_threshold_form(results)] if on_page and (threshold is not None or results.view.threshold) else []
    )
    if threshold is None:
        return field
    found = _of_each_model(results, threshold)
    own, decision = found[results.explainer.label], results.decision
    [level] = beside_threshold(target, threshold)
    if target.is_probability:
        outcomes = [f'Not "{exact_text(target.target_class)}"', f'"{exact_text(target.target_class)}"']
    else:
        outcomes = [f"Under {level}", f"{level} or more"]
    sides = [
        (decision and decision.below) or "Predicted below",
        (decision and decision.above) or "Predicted above",
    ]
    links = [
        [
            rows_decided(results, threshold, above=above, positive=positive) if on_page else None
            for above in (False, True)
        ]
        for positive in (False, True)
    ]
    figure = threshold_figure(own)
    changes = [
        {"threshold": threshold_text(one, target)} if not target.is_probability or 0 < one < 1 else {}
        for one in own.by_threshold["threshold"]
    ]
    for trace in figure["data"] if on_page else ():
        trace["meta"] = {"changes": changes}
    names = [f"{name} ({word})" for name, word in zip(outcomes, ("negative", "positive"), strict=True)]
    about = f"The outcomes of the rows that are predicted on each side of {level}."
    about += " Click a count for its rows, or the chart to move the threshold." * on_page
    return [
        reading(about),
        group(
            [
                group([*field, confusion_table(own, names, sides, links), DECISIONS.chart(figure)], "stack"),
                metrics_table(found, of_threshold=True),
            ],
            "side-by-side",
        ),
    ]


def _threshold_form(results: PageResults) -> Node:
    field = threshold_field(results.view.threshold, usual_threshold(results.target), results.target)
    return Controls("decision", [field])


METRICS = Card(
    name="performance",
    title="How good the model is",
    place=MODEL_TAB,
    depends_on=RESIDUALS,
    render=_metrics,
    report=_metrics,
    numbers=_numbers,
)
DECISIONS = Card(
    name="decisions",
    title="What the threshold does",
    place=MODEL_TAB,
    depends_on=(*RESIDUALS, "threshold"),
    render=partial(_decisions, on_page=True),
    report=partial(_decisions, on_page=False),
    numbers=lambda results: _of_each_model(results, results.threshold)[results.explainer.label].by_threshold,
    wide=True,
    can_be_slow=False,
)
