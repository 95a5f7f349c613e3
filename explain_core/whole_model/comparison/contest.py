"""Several models' losses on the same rows, and the paired test of two of them."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.diagnostics.prediction_errors import prediction_errors
from paribus.explain_core.statistics.descriptive import pinball
from paribus.explain_core.statistics.errors import NumberErrors
from paribus.explain_core.statistics.mean_test import MIN_NEIGHBOURS, Tested, critical_t, mean_test, t_pvalue
from paribus.explain_core.statistics.rare_events import rare_event_test
from paribus.explain_core.statistics.weighted_rows import WeightedRows
from paribus.explain_core.utils.arrays import Floats, Mask, Positions
from paribus.explain_core.whole_model.comparison.comparable import require_comparable
from paribus.explain_core.whole_model.rivals import distinct_labels


class Contest:
    """Methods name models by their place. The loss is the squared error, or a shared quantile's pinball loss.

    Losses are in units of the largest error, since the squares of very large or small numbers would be lost.
    """

    def __init__(self, contexts: Sequence[Context]) -> None:
        self.contexts, self.labels = contexts, distinct_labels(contexts)
        self._errors = [prediction_errors(one) for one in contexts]
        self.groups = next((one.groups for one in self._errors if one.groups is not None), None)
        #: The rows with an outcome and an honest prediction of each model.
        self.known: Mask = np.logical_and.reduce([one.residuals.known for one in contexts])
        # An outcome that is far from every model's prediction must be a mistake.
        self.known[reduce(np.intersect1d, (one.outliers for one in self._errors))] = False
        self.rows = np.flatnonzero(self.known)
        quantiles = {one.predictor.adapter.quantile for one in contexts}
        self.quantile = quantiles.pop() if len(quantiles) == 1 else None
        largest = max(np.abs(one.residuals.differences[self.rows]).max(initial=0) for one in contexts)
        self._unit = float(2.0 ** np.frexp(largest)[1])

    def weighted(self, rows: Positions) -> WeightedRows:
        return WeightedRows(self._errors[0].weights[rows], None if self.groups is None else self.groups[rows])

    def losses(self, model: int, rows: Positions) -> Floats:
        residuals = self.contexts[model].residuals.differences[rows] / self._unit
        return residuals**2 if self.quantile is None else pinball(residuals, self.quantile)

    def rmse(self, model: int, rows: Positions) -> float:
        residuals = self.contexts[model].residuals.differences[rows] / self._unit
        return self._unit * float(np.sqrt(self.weighted(rows).mean(residuals**2)))

    def in_own_units(self, loss: float) -> float:
        return float(loss) * self._unit * (self._unit if self.quantile is None else 1)

    def error(self, model: int, rows: Positions) -> float:
        """The model's loss in the outcome's units: its root mean squared error, or its pinball loss."""
        if self.quantile is None:
            return self.rmse(model, rows)
        return self.in_own_units(self.weighted(rows).mean(self.losses(model, rows)))

    def test(self, model: int, rival: int, rows: Positions) -> Tested:
        """The rival's mean extra loss."""
        weighted, extra = self.weighted(rows), self.losses(rival, rows) - self.losses(model, rows)
        mean, errors = weighted.mean(extra), self._errors[model]
        if len(rows) < MIN_NEIGHBOURS:
            return Tested(mean)
        observed = self.contexts[model].residuals.observed[rows]
        own, other = (self.contexts[one].residuals.predicted[rows] for one in (model, rival))
        apart, middle = own - other, (own + other) / 2
        if np.abs(apart).max() <= 1e-6 * np.abs(observed - middle).mean() + 1e-12 * np.abs(middle).max():
            return Tested(mean, mean, mean, 1.0)
        # Two models tie if the truth lies midway. That says how many events to expect, even if none is seen.
        factors = 2 * apart / self._unit / self._unit
        if self.quantile is None and (rare := rare_event_test(errors, weighted, observed, middle, factors)):
            return rare
        weights = weighted.weights / weighted.weights.mean()
        if not isinstance(errors, NumberErrors):
            tied = np.sqrt(np.sum((weights * factors) ** 2 * middle * (1 - middle))) / len(rows)
            error, freedom = weighted.standard_error(extra)
            error = float(np.maximum(error, tied))
            margin = error * critical_t(freedom)
            return Tested(mean, mean - margin, mean + margin, float(t_pvalue(mean / error, freedom)))
        if np.ptp(extra) <= 1e-9 * abs(mean):
            return Tested(mean, mean, mean, 0.0)
        stretch = (
            errors.shapes.around(rows[None], len(rows))[0].max(axis=0)
            if self.quantile is None
            else np.ones(1)
        )
        stretch = stretch * np.sqrt(weighted.design_effect(extra))
        return Tested(*np.ravel(mean_test((weights * extra)[None], stretch, np.zeros(1))).tolist())


def contest_of(contexts: Sequence[Context]) -> Contest:
    require_comparable(contexts)
    return _contest(*contexts)


@once_per_context
def _contest(first: Context, *others: Context) -> Contest:
    return Contest([first, *others])
