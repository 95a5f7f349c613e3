"""A bias over all reference rows. It can matter greatly and still be too small for 50 neighbours to show."""

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.diagnostics.drift import drift
from paribus.explain_core.diagnostics.prediction_errors import prediction_errors
from paribus.explain_core.statistics.association import binned_columns
from paribus.explain_core.statistics.errors import (
    NumberErrors,
    PredictionErrors,
    QuantileErrors,
    TransformedErrors,
)
from paribus.explain_core.statistics.mean_test import MIN_NEIGHBOURS
from paribus.explain_core.utils.arrays import Floats, Mask, Positions
from paribus.explain_core.utils.caching import lazy

#: A false alarm here would make every row warn, so it must be rare.
_ALPHA = 0.001
#: The least bias that matters, as a share of the usual error. For a probability, 0.3 in log-odds.
_MIN_BIAS = 0.15
#: The least biased part of the table holds at least this share of the rows, and is clearly unlike the rest.
_MIN_PART, _MIN_Z = 0.15, 4.0
_MAX_SPLITS, _MAX_ROWS_TO_SPLIT = 5, 20_000
#: The bias at a level of prediction is that of this share of the rows, within these limits.
_WINDOW_SHARE, _WINDOW_ROWS = 0.2, (300, 5000)


class OverallBias:
    """A clear bias that is large enough to matter. `sign` is 1 if predictions are too low, or else -1."""

    def __init__(self, context: Context, sign: float) -> None:
        self._context, self._errors, self.sign = context, prediction_errors(context), sign

    @lazy
    def is_everywhere(self) -> bool:
        """Whether even the least biased part of the table is off. If not, some region makes the bias."""
        errors, table = self._errors, self._context.table
        rows = self._context.outcome_search.candidates[:_MAX_ROWS_TO_SPLIT]
        bins = binned_columns(table, rows)
        kept = np.ones(len(rows), dtype=bool)
        for _ in range(_MAX_SPLITS):
            inside = [each[kept] for each in bins]
            part = _less_biased_part(errors, self.sign, rows[kept], inside, _MIN_PART * len(rows))
            if part is None:
                break
            kept[kept] = part
        is_large = self.sign * _relative_bias(errors, rows[kept]) >= _MIN_BIAS * 2 / 3
        return bool(is_large and errors.test(rows[kept]).pvalue < 0.01)

    def at(self, predictions: Floats) -> Floats:
        """The bias of the rows with the nearest predictions, carried over to these; 0 if it is slight."""
        from scipy.special import expit, logit

        errors = self._errors
        score, usual, predicted, difference = self._window_means(predictions)
        if isinstance(errors, QuantileErrors):
            bias = np.full(len(predictions), self.size)
        elif isinstance(errors, TransformedErrors):
            bias = errors.shift(predictions, score)
        elif not isinstance(errors, NumberErrors):
            clip = errors.residuals.clip_probabilities
            shift = logit(clip(predicted + difference)) - logit(clip(predicted))
            bias = expit(logit(clip(predictions)) + shift) - predictions
        else:
            # An amount that is too high is so by a share, which keeps the true mean above 0.
            by_share = (
                (errors.limits[0] == 0) & (difference < 0) & (predictions > 0) & (predictions < predicted)
            )
            bias = difference * np.divide(
                predictions, predicted, out=np.ones(len(predictions)), where=by_share
            )
        return np.where(self.sign * score >= _MIN_BIAS / 2 * usual, bias, 0.0)

    @lazy
    def size(self) -> float:
        """The bias over all rows, in the outcome's units."""
        return self._errors.test(self._errors.rows).effect

    def _window_means(self, predictions: Floats) -> Floats:
        ascending, sums = self._running_sums
        half = int(min(len(ascending), np.clip(_WINDOW_SHARE * len(ascending), *_WINDOW_ROWS))) // 2
        middle = (ascending.searchsorted(predictions) + ascending.searchsorted(predictions, "right")) // 2
        middle = np.clip(middle, half, len(ascending) - half)
        # A window takes in all rows that tie with its ends, so that their order does not matter.
        start = ascending.searchsorted(ascending[middle - half])
        end = ascending.searchsorted(ascending[middle + half - 1], "right")
        totals = sums[:, end] - sums[:, start]
        means: Floats = totals[1:] / totals[0]
        return means

    @lazy
    def _running_sums(self) -> tuple[Floats, Floats]:
        errors, predicted = self._errors, self._errors.residuals.predicted
        rows = errors.rows[np.argsort(predicted[errors.rows])]
        columns = errors.scores, errors.usual_scores, predicted, errors.residuals.differences
        terms = errors.weights[rows] * np.array([np.ones(len(rows)), *(each[rows] for each in columns)])
        return predicted[rows], np.pad(terms.cumsum(axis=1), ((0, 0), (1, 0)))

    @property
    def likely_cause(self) -> str:
        """A sentence that names what may have made the bias."""
        if rebalanced := self._context.predictor.adapter.rebalanced:
            return f"The likely cause is that the model was fitted with {rebalanced}."
        if drift(self._context):
            return "The likely cause is a change over time."
        if self._context.target.is_probability:
            return "Likely causes are class weights, resampling, or a change since the model was fitted."
        if isinstance(self._errors, TransformedErrors):
            return "Likely causes are a missing offset, or a change since the model was fitted."
        return "Likely causes are a transformed outcome, a missing offset, or a change since it was fitted."


@once_per_context
def overall_bias(context: Context) -> OverallBias | None:
    """None unless the bias over all rows is both clear and large enough to matter."""
    errors = prediction_errors(context)
    if len(errors.rows) < MIN_NEIGHBOURS or abs(bias := _relative_bias(errors, errors.rows)) < _MIN_BIAS:
        return None
    return OverallBias(context, float(np.sign(bias))) if errors.test(errors.rows).pvalue < _ALPHA else None


def _relative_bias(errors: PredictionErrors, rows: Positions) -> float:
    return errors.ratio(errors.scores, errors.usual_scores, rows)


def _less_biased_part(
    errors: PredictionErrors, sign: float, rows: Positions, columns: list[Positions], min_rows: float
) -> Mask | None:
    """The bins of one column whose bias is most clearly below that of the other rows, if any are."""
    scores, usual = errors.weights[rows] * np.array([sign * errors.scores[rows], errors.usual_scores[rows]])
    if not usual.any():
        return None
    scores, usual = scores / usual.mean(), usual / usual.mean()
    excess = scores - scores.mean() * usual
    best_z, best = _MIN_Z, None
    for bins in columns:
        terms = np.array([np.bincount(bins, each) for each in (None, excess, usual, excess**2)])
        order = np.argsort(terms[1] / np.maximum(terms[2], 1e-12), kind="stable")
        count, total, size, squares = terms[:, order].cumsum(axis=1)
        share = size / size[-1]
        variance = (1 - share) ** 2 * squares + share**2 * (squares[-1] - squares)
        z = np.where((count >= min_rows) & (count < len(rows)), -total / np.sqrt(variance + 1e-12), 0)
        if z.max() > best_z:
            best_z, best = z.max(), np.isin(bins, order[: z.argmax() + 1])
    return best
