"""A linear model as a sum of terms, one for each column that the user gave it."""

import logging
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from paribus.explain_core.models.adapters import Adapter
from paribus.explain_core.models.links import Link, identity, sigmoid
from paribus.explain_core.models.trees.anatomy import UnsupportedError, kind_of, trace, unwrap
from paribus.explain_core.models.trees.tables import Grids, Transform, stack
from paribus.explain_core.utils.arrays import Floats

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class LinearModel:
    """Its last output is `link(intercept + terms.sum())`. A classifier's first output is 1 minus that."""

    transform: Transform
    #: A sparse matrix with a row for each feature, whose coefficient stands under the column it is made from.
    coefficients: Any
    intercept: float
    link: Link = identity
    outputs: int = 1
    #: Whether it gives the model's answers to the last few digits, so that it can stand in for `predict`.
    is_exact: bool = False

    def terms(self, rows: pd.DataFrame) -> Floats:
        """A row for each row and a column for each column."""
        features = self.transform(rows.copy())
        if sparse.issparse(features):
            return np.asarray((features @ self.coefficients).toarray())
        return np.asarray(np.asarray(features, dtype=float) @ self.coefficients)

    def predict(self, margins: Floats, output: int) -> Floats:
        """An output, from the sums of the terms."""
        last = self.link(margins + self.intercept)
        return last if output == self.outputs - 1 else 1 - last

    def profiles(
        self, rows: pd.DataFrame, grids: Grids, output: int
    ) -> tuple[Floats, dict[Hashable, Floats]] | None:
        """As `TreeWalk.profiles`. All grids go through the steps side by side, as one short table."""
        try:
            terms = self.terms(stack(rows, grids))
        except Exception as error:
            # The model's steps can raise anything, and its own predict will raise that again.
            _log.debug("These rows are left to the model's own predict: %r", error)
            return None
        own, on_grids = terms[: len(rows)], terms[len(rows) :]
        place = {name: at for at, name in enumerate(rows.columns.tolist())}
        with np.errstate(all="ignore"):
            margins, others = own.sum(axis=1, keepdims=True), _sums_without_each(own)
            curves = {}
            for name, grid in grids.items():
                at = place[name]
                new, old, rest = on_grids[: len(grid), at], own[:, [at]], others[:, [at]]
                # Where the term stays, so does the prediction, to the last digit.
                curves[name] = self.predict(np.where(new == old, margins, rest + new), output)
            predictions = self.predict(margins[:, 0], output)
        is_finite = all(np.isfinite(one).all() for one in (terms, predictions, *curves.values()))
        return (predictions, curves) if is_finite else None


def _sums_without_each(terms: Floats) -> Floats:
    """Subtracting a huge term from the total would lose the small ones."""
    padded = np.pad(terms, ((0, 0), (1, 1)))
    sums: Floats = padded.cumsum(axis=1)[:, :-2] + padded[:, ::-1].cumsum(axis=1)[:, ::-1][:, 2:]
    return sums


def linear_model(
    adapter: Adapter, sample: pd.DataFrame, predict: Callable[[pd.DataFrame], Floats]
) -> LinearModel | None:
    """The model's terms, if it is one of scikit-learn's linear models and they reproduce its answers."""
    try:
        return _checked(adapter, sample, predict)
    except Exception as error:
        # Whatever went wrong, the model's own predict can still be asked.
        _log.debug("%s is not read as a linear model: %r", adapter.name, error)
        return None


def _checked(
    adapter: Adapter, sample: pd.DataFrame, predict: Callable[[pd.DataFrame], Floats]
) -> LinearModel:
    steps, estimator = unwrap(adapter.model)
    if adapter.predict_function is not None or not kind_of(estimator).startswith("sklearn."):
        raise UnsupportedError("it predicts in a way of its own")
    sources = trace(steps, adapter.sources)
    weights = np.asarray(estimator.coef_, dtype=float).reshape(len(sources))
    places = (np.arange(len(sources)), sources)
    coefficients = sparse.csr_array((weights, places), shape=(len(sources), sample.shape[1]))
    intercept = float(np.reshape(estimator.intercept_, ()))
    answers = predict(sample)
    model = LinearModel(Transform(adapter.prepare, steps), coefficients, intercept, outputs=answers.shape[1])
    margins, last = model.terms(sample).sum(axis=1) + intercept, answers[:, -1]
    links: list[Link] = [identity, sigmoid, np.exp]
    with np.errstate(over="ignore"):
        errors = [np.abs(link(margins) - last).max() for link in links]
    # Single precision passes, though not as exact.
    if not (error := min(errors)) < 1e-5 * np.ptp(last):
        raise UnsupportedError("no known link gives its answers")
    is_exact = error <= 1e-11 * np.abs(last).max() and np.allclose(answers[:, :-1], 1 - last[:, None])
    return replace(model, link=links[errors.index(error)], is_exact=bool(is_exact))
