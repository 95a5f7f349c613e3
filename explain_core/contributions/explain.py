"""From a user's observations and what to compare them with, to their contributions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from paribus.explain_core.context import Context
from paribus.explain_core.contributions.background import Background, background_at, reference_background
from paribus.explain_core.contributions.methods import Method, Values, calls_the_model, contributions_of
from paribus.explain_core.contributions.result import Against, Contributions
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.limits import DEFAULT_K
from paribus.explain_core.utils.progress import track

_BATCH_ROWS = 256
_BEST_FIRST: tuple[Method, ...] = ("exact", "rescaled", "sampled")


def explain(
    context: Context,
    own: Observations,
    against: Any = "all",
    k: int = DEFAULT_K,
    metric: Any = "auto",
    distance_variables: Any = None,
) -> Contributions:
    """`Explainer.contributions` describes the arguments."""
    if not len(own):
        raise ParibusError("Contributions need at least one observation, but got no rows.")
    predictions = context.predict(own)
    kind, background_of = _backgrounds(context, own, against, k, metric, distance_variables)
    step = 1 if kind == "neighbours" or calls_the_model(context) else _BATCH_ROWS
    parts: list[Values] = []
    for first in track(range(0, len(own), step), "Computing contributions"):
        some = own.part(slice(first, first + step))
        parts += contributions_of(context, some, predictions[first : first + step], background_of(first))
    return Contributions(
        model=context.label,
        target=context.target,
        columns=list(context.table.columns.values()),
        rows=own.rows,
        predictions=predictions,
        baselines=np.concatenate([np.full(len(part.values), part.baseline) for part in parts]),
        values=np.concatenate([part.values for part in parts]),
        errors=np.concatenate([part.errors for part in parts]),
        against=kind,
        method=max((part.method for part in parts), key=_BEST_FIRST.index),
    )


def _backgrounds(
    context: Context, own: Observations, against: Any, k: int, metric: Any, distance_variables: Any
) -> tuple[Against, Callable[[int], Background]]:
    """What the observations are compared with, and the background of the one at each place."""
    if against is None or np.isscalar(against):
        if against == "all":
            return "all", lambda _: reference_background(context)
        if against != "neighbours":
            raise ParibusError(
                f'against must be "all", "neighbours" or an observation such as ex.row(3), not {against!r}.'
            )
        search, distance = context.outcome_search, context.metric(metric, distance_variables)
        return "neighbours", lambda at: background_at(
            context, search.nearest(own.take(np.array([at])), k, distance)[0][0]
        )
    others = context.observe(against)
    given = Background.of(others, context.predict(others))
    return "row" if len(others) == 1 else "rows", lambda _: given
