"""The range for a number: learnt from the reference rows' residuals, and conformal."""

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.diagnostics.interval.boosting import FOLDS, Design
from paribus.explain_core.diagnostics.interval.conformal import (
    TAILS,
    Band,
    calibrate,
    conformal_quantile,
    effective_size,
)
from paribus.explain_core.diagnostics.interval.features import Feature, evaluate, variable_features
from paribus.explain_core.diagnostics.interval.forecast import Forecast
from paribus.explain_core.diagnostics.interval.outcome_space import OutcomeSpace, cap_outliers
from paribus.explain_core.diagnostics.interval.quantiles import ResidualQuantiles, typical_size
from paribus.explain_core.diagnostics.interval.rows import CalibrationRows
from paribus.explain_core.utils.arrays import Floats, Positions

_MIN_ROWS_TO_LEARN = 50
#: Up to here, the mean of two fits with different folds is about 0.6% sharper than one, and still quick.
_MAX_ROWS_TO_REPEAT = 2000
_MAX_RESIDUAL = 1e6


def outcome_intervals(context: Context, observations: Observations, predicted: Floats) -> Floats:
    """A row of lower ends and a row of upper ends."""
    return outcome_space(context).snap(_fitted(context).ends(observations, predicted), predicted)


@once_per_context
def outcome_space(context: Context) -> OutcomeSpace:
    residuals = context.residuals
    return OutcomeSpace(residuals.observed[residuals.known], residuals.predicted[residuals.known])


class _PlainRange:
    """For tables too small to learn from: the tails of the other groups' residuals."""

    def __init__(self, sample: CalibrationRows) -> None:
        self._sample = sample

    def ends(self, observations: Observations, predicted: Floats) -> Floats:
        groups, which = np.unique(self._sample.groups_at(observations.positions), return_inverse=True)
        tails: Floats = np.array([self._tails(group) for group in groups])[which].T
        return predicted + tails

    def _tails(self, group: int) -> list[float]:
        sample = self._sample
        others = sample.groups != group
        residuals, weights = cap_outliers(sample.residuals[others]), sample.weights[others]
        size = effective_size(residuals, weights, sample.groups[others])
        return [
            conformal_quantile(residuals, weights, tail, size, float(np.median(residuals))) for tail in TAILS
        ]


class _LearntRange:
    """A reference row gets the quantiles and the calibration that were made without its fold."""

    def __init__(self, context: Context, sample: CalibrationRows) -> None:
        self._sample, self._time = sample, context.sampling.time
        rows, folds, weights = sample.rows, sample.folds_at(sample.rows), sample.weights
        codes = context.table.codes_at(rows)
        predicted, observed = context.residuals.predicted[rows], context.residuals.observed[rows]
        self._unit = typical_size(sample.residuals)
        is_category = [column.is_category for column in context.table.columns.values()]
        features = list(variable_features(codes, is_category, self._scaled(predicted)))
        if self._time is not None:
            features = _apart_from_time(features, codes, self._time[rows])
        residuals = np.clip(self._scaled(sample.residuals), -_MAX_RESIDUAL, _MAX_RESIDUAL)
        self._fits = [
            ResidualQuantiles(
                features,
                codes,
                self._scaled(predicted),
                residuals,
                Design(sample.folds_at(rows, repeat), sample.groups, weights),
            )
            for repeat in range(2 if len(rows) <= _MAX_ROWS_TO_REPEAT else 1)
        ]

        self._alignment = self._align_periods(codes[:1000], predicted[:1000]) if sample.by_period else None
        band, space = self._band(codes, predicted, rows), outcome_space(context)
        # The last column, which leaves no fold out, is that of new rows.
        self._stretches = np.column_stack(
            [
                calibrate(band.take(rest), observed[rest], weights[rest], sample.size * rest.mean(), space)
                for rest in folds != np.arange(FOLDS + 1)[:, None]
            ]
        )
        if self._time is not None:
            standard = (observed - band.middle) / ((band.down + band.up) / 2)
            refitted = context.residuals.source == "out-of-fold"
            self._forecast = Forecast(standard, self._time[rows], weights, sample.size, refitted=refitted)
            self._time_column = next(iter(np.flatnonzero((self._time[rows] == codes.T).all(axis=1))), None)

    def ends(self, observations: Observations, predicted: Floats) -> Floats:
        band = self._band(observations.codes, predicted, observations.positions)
        ends = band.ends(self._stretches[:, self._sample.folds_at(observations.positions)])
        if self._time is None:
            return ends
        reach = (band.down + band.up) / 2
        standard = self._forecast.move((ends - band.middle) / reach, self._times(observations))
        return band.middle + reach * standard

    def _times(self, observations: Observations) -> Floats:
        """NaN for a new row, unless the time is one of the variables."""
        assert self._time is not None
        if self._time_column is not None:
            return observations.codes[:, self._time_column]
        return np.where(observations.positions < 0, np.nan, self._time[observations.positions])

    def _align_periods(self, codes: Floats, predicted: Floats) -> Floats:
        """A shift and two factors for each period, and last for new rows, that make all fits agree overall.

        Under a trend, a fit that leaves a period out is biased against it, which would distort the trend.
        """
        rows = self._sample.rows
        members = rows[np.unique(self._sample.units_at(rows), return_index=True)[1]]
        means = np.column_stack(
            [
                self._quantiles(codes, predicted, np.full(len(codes), position)).mean(axis=1)
                for position in [*members, -1]
            ]
        )
        return np.vstack([means[0, -1] - means[0], means[1:, -1:] / means[1:]])

    def _quantiles(self, codes: Floats, predicted: Floats, positions: Positions) -> Floats:
        scaled = self._scaled(predicted)
        each = [
            fit.predict(codes, scaled, self._sample.folds_at(positions, repeat))
            for repeat, fit in enumerate(self._fits)
        ]
        mean: Floats = np.mean(each, axis=0)
        return mean

    def _band(self, codes: Floats, predicted: Floats, positions: Positions) -> Band:
        median, down, up = self._quantiles(codes, predicted, positions)
        if self._alignment is not None:
            shift, *factors = self._alignment[:, self._sample.units_at(positions)]
            median, down, up = median + shift, down * factors[0], up * factors[1]
        return Band(predicted + self._unit * median, self._unit * down, self._unit * up)

    def _scaled(self, values: Floats) -> Floats:
        """Rounded, so that the outcome's scale can't decide between two equally good splits."""
        fractions, exponents = np.frexp(values / self._unit)
        rounded: Floats = np.ldexp(fractions.round(11), exponents)
        return rounded


@once_per_context
def _fitted(context: Context) -> _PlainRange | _LearntRange:
    sample = CalibrationRows(context)
    if len(sample.rows) < _MIN_ROWS_TO_LEARN or sample.groups.max() + 1 < FOLDS:
        return _PlainRange(sample)
    return _LearntRange(context, sample)


def _apart_from_time(features: list[Feature], codes: Floats, time: Floats) -> list[Feature]:
    """A feature that follows the time would absorb a trend, and then stop at its last value."""
    ranks = np.sort(time).searchsorted(time) / len(time)
    values = evaluate(features, codes)
    covariances = (values * (ranks - ranks.mean())).mean(axis=1)
    follows = np.abs(covariances) > 0.8 * values.std(axis=1) * ranks.std()
    return [feature for feature, dropped in zip(features, follows, strict=True) if not dropped]
