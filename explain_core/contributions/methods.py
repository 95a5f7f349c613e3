"""Contributions against one background, by the quickest method that the model allows."""

import logging
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.contributions.background import Background
from paribus.explain_core.contributions.games import Game, LinearGame, ModelGame
from paribus.explain_core.contributions.shapley import shapley_values
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.models.linear import LinearModel
from paribus.explain_core.models.linking import LinkedPredictor
from paribus.explain_core.models.links import LINKS, Link, chained, identity
from paribus.explain_core.models.trees import TreeWalk
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ModelChangedError, ModelError

Method: TypeAlias = Literal["exact", "rescaled", "sampled"]

_log = logging.getLogger(__name__)


class Values(NamedTuple):
    """A row for each observation and a column for each variable."""

    values: Floats
    errors: Floats
    baseline: float
    method: Method


def contributions_of(
    context: Context, own: Observations, predictions: Floats, background: Background, effort: float = 1
) -> Iterator[Values]:
    """For some observations at a time, in order. With the baseline, each adds up to its prediction."""
    found = _from_structure(context, own, predictions, background)
    if found is None and len(own) > 1:
        # A row that needs the model's own predict must not change how the others are explained.
        for half in (slice(len(own) // 2), slice(len(own) // 2, None)):
            yield from contributions_of(context, own.part(half), predictions[half], background, effort)
        return
    found = found or _from_predict(context, own, background.thinned, effort)
    # Rounding leaves a remainder, and so does sampling the background. It is shared out by error or size.
    remainder = predictions - found.baseline - found.values.sum(axis=1)
    sizes = np.where(found.errors.any(axis=1, keepdims=True), found.errors, np.abs(found.values))
    total = sizes.sum(axis=1, keepdims=True)
    shares = np.divide(sizes, total, out=np.zeros_like(sizes), where=total > 0)
    yield found._replace(values=found.values + remainder[:, None] * shares)


def calls_the_model(context: Context) -> bool:
    """Whether each observation takes thousands of predictions."""
    return _structure(context) is None


@once_per_context
def _structure(context: Context) -> TreeWalk | LinearModel | None:
    predictor = context.predictor
    if isinstance(predictor, LinkedPredictor):
        if predictor.formulas or isinstance(predictor.own, LinkedPredictor):
            return None  # a derived column belongs to several variables
        predictor = predictor.own
    walk = predictor.walk
    return walk if walk and walk.splits_by_column else predictor.linear


def _undo_transform(context: Context) -> Link:
    """What takes the model's own answers to the outcome's units."""
    transform = context.predictor.transform if isinstance(context.predictor, LinkedPredictor) else None
    return identity if transform is None else transform.in_outcome_units


def _from_structure(
    context: Context, own: Observations, predictions: Floats, background: Background
) -> Values | None:
    """None unless the model's trees or terms explain its own predictions for these rows."""
    if (structure := _structure(context)) is None:
        return None
    # The explained class may be the opposite of the model's output.
    sign = float(np.diff(context.target.orient(np.array([0.0, 1.0])))[0])
    try:
        if isinstance(structure, TreeWalk):
            found = _from_trees(context, structure, own, background.thinned)
        else:
            found = _from_terms(context, structure, own, background)
    except Exception as error:
        # The model's steps can raise anything, and its own predict will raise that again.
        _log.debug("These contributions are left to the model's own predict: %r", error)
        return None
    found = found._replace(values=sign * found.values)
    remainder = np.abs(predictions - found.baseline - found.values.sum(axis=1))
    size = np.abs(predictions) + np.abs(background.predictions).max()
    return found if (remainder <= 1e-4 * size).all() else None


def _from_trees(context: Context, walk: TreeWalk, own: Observations, background: Background) -> Values:
    from paribus.explain_core.models.trees.shapley import tree_shapley

    with context.predictor.caller.turn():
        rows, others = (
            walk.encode(own.rows),
            background.encoded.get(walk, partial(walk.encode, background.rows)),
        )
    undo = _undo_transform(context)
    values = tree_shapley(walk, rows, others, background.weights, context.target.column, undo)
    method: Method = "exact" if LINKS.get(walk.ensemble.link) is undo is identity else "rescaled"
    return Values(values, np.zeros_like(values), background.baseline, method)


def _from_terms(context: Context, model: LinearModel, own: Observations, background: Background) -> Values:
    undo = _undo_transform(context)
    with context.predictor.caller.turn():
        terms = model.terms(own.rows)
        if model.link is undo is identity:
            # Only the mean terms matter, so every background row can count.
            means = background.encoded.get("means", lambda: background.weights @ model.terms(background.rows))
            return Values(terms - means, np.zeros_like(terms), background.baseline, "exact")
        background = background.thinned
        others = background.encoded.get(model, partial(model.terms, background.rows))
    link, margins = chained(partial(model.predict, output=context.target.column), undo), others.sum(axis=1)
    return _from_games((LinearGame(link, margins, row - others) for row in terms), background)


def _from_predict(context: Context, own: Observations, background: Background, effort: float) -> Values:
    try:
        return _from_games([ModelGame(context, own, background)], background, effort)
    except ModelChangedError:
        raise
    except ModelError as error:
        # The model's own message may quote another row, and this one may go into a report.
        raise ModelError(
            "Contributions mix this row's values with those of other rows, and the model refuses some mixes. "
            "Compare it with similar rows, or declare the columns that follow from others as derived."
        ) from error


def _from_games(games: Iterable[Game], background: Background, effort: float = 1) -> Values:
    found = [shapley_values(game, background.weights, effort) for game in games]
    values = np.array([values for values, _ in found])
    errors = np.array([np.zeros(values.shape[1]) if errors is None else errors for _, errors in found])
    exact = all(errors is None for _, errors in found)
    return Values(values, errors, background.baseline, "exact" if exact else "sampled")
