"""Refuses to compare models that differ in their rows, task, outcomes or weights."""

from collections.abc import Sequence

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.diagnostics.prediction_errors import prediction_errors
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.whole_model.rivals import distinct_labels, require_same_rows


def require_comparable(contexts: Sequence[Context]) -> None:
    require_same_rows(contexts)
    if len(contexts) < 2:
        raise ParibusError("A comparison needs a list of at least two explainers, but got one.")
    labels = distinct_labels(contexts)
    first, name = contexts[0], labels[0]
    for other, label in zip(contexts, labels, strict=True):
        other.require_honest_residuals(f"Comparing {label!r}")
        if (other.target.task, other.target.target_class) != (first.target.task, first.target.target_class):
            raise ParibusError(
                f"{name!r} gives the {first.target.title}, but {label!r} the {other.target.title}. "
                "Models can only be compared on the same task and target_class."
            )
    for other, label in zip(contexts[1:], labels[1:], strict=True):
        if difference := _difference(first, other):
            raise ParibusError(f"{name!r} and {label!r} have different {difference}.")


@once_per_context
def _difference(first: Context, other: Context) -> str | None:
    sources = (one.residual_source.has_residual(one.target, one.reference) for one in (first, other))
    mine, theirs = first.residuals.observed, other.residuals.observed
    # One model may refuse a row, or have no honest prediction for an early one.
    both = first.predictor.usable & other.predictor.usable
    both &= np.logical_and(*sources) if first.sampling.time is not None else True
    if not np.allclose(mine[both], theirs[both], 1e-6, 0, equal_nan=True):
        return "outcomes. Give both the same y"
    both &= first.residuals.known
    mine, theirs = (prediction_errors(one).weights[both] for one in (first, other))
    if not np.allclose(mine * theirs.sum(), theirs * mine.sum(), 1e-6, 0):
        return "weights. Give both the same weights and exposure"
    return None
