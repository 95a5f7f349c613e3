"""Each metric's value is scikit-learn's. Its range comes from each row's influence on it.

That takes one pass over the rows, and allows for weights and groups as a bootstrap of groups would.
"""

from collections.abc import Iterator

import numpy as np

from paribus.explain_core.statistics.descriptive import mid_ranks, pinball
from paribus.explain_core.statistics.weighted_rows import Bounded, WeightedRows, around
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.whole_model.performance.result import PerformanceMetric

#: Whole numbers whose median is larger are amounts, such as prices, and not counts.
_MAX_MEDIAN_COUNT = 50


def probability_metrics(
    rows: WeightedRows, observed: Floats, predicted: Floats
) -> Iterator[PerformanceMetric]:
    from scipy.special import entr
    from sklearn import metrics

    rate, weights, predicted = rows.mean(observed), rows.weights, np.clip(predicted, 0, 1)
    yield PerformanceMetric("auc", *_auc(rows, observed, predicted), 0.5)
    losses = -np.log(np.maximum(np.where(observed == 1, predicted, 1 - predicted), np.finfo(float).eps))
    classes = observed.astype(np.int8)
    log_loss = metrics.log_loss(classes, predicted, sample_weight=weights, labels=[0, 1])
    yield PerformanceMetric(
        "log_loss", *_mean_loss(log_loss, rows, losses), float(entr(rate) + entr(1 - rate))
    )
    brier = metrics.mean_squared_error(observed, predicted, sample_weight=weights)
    yield PerformanceMetric("brier", *_mean_loss(brier, rows, (observed - predicted) ** 2), rate * (1 - rate))
    yield _actual_over_expected(rows, observed, predicted)


def _auc(rows: WeightedRows, observed: Floats, predicted: Floats) -> Bounded:
    """DeLong's range, on the logit scale."""
    from scipy.special import expit, logit
    from sklearn.metrics import roc_auc_score

    if not np.ptp(observed):
        return Bounded()
    auc = float(roc_auc_score(observed.astype(np.int8), predicted, sample_weight=rows.weights))
    ranks, rate = np.unique(predicted, return_inverse=True)[1], rows.mean(observed)

    def share_below(members: Floats) -> Floats:
        return mid_ranks(np.bincount(ranks, rows.weights * members))[ranks]

    of_events = (share_below(1 - observed) - auc) / rate
    margin = rows.margin(np.where(observed == 1, of_events, (1 - share_below(observed) - auc) / (1 - rate)))
    if not 1e-12 < auc < 1 - 1e-12:
        # No row has any influence, so the rarer class's size sets the limit.
        rarer = rows.where(observed == (rate < 0.5))
        return rarer.share(np.full(len(rarer), auc > 0.5))
    low, high = expit(logit(auc) + np.array([-1, 1]) * margin / (auc * (1 - auc))).tolist()
    return Bounded(auc, low, high)


def number_metrics(rows: WeightedRows, observed: Floats, predicted: Floats) -> Iterator[PerformanceMetric]:
    from sklearn import metrics

    # The squares of very large or small numbers would be lost.
    unit = float(2.0 ** np.frexp(np.abs(observed).max())[1])
    observed, predicted, weights = observed / unit, predicted / unit, rows.weights
    squares, spreads = (observed - predicted) ** 2, (observed - rows.mean(observed)) ** 2
    error, variance = (
        metrics.mean_squared_error(observed, predicted, sample_weight=weights),
        rows.mean(spreads),
    )
    yield PerformanceMetric("rmse", *(unit * np.sqrt([*_mean_loss(error, rows, squares), variance])).tolist())
    mae = metrics.mean_absolute_error(observed, predicted, sample_weight=weights)
    naive = rows.mean(np.abs(observed - rows.quantile(observed, 0.5)))
    value, low, high = _mean_loss(mae, rows, np.abs(observed - predicted))
    yield PerformanceMetric("mae", unit * value, unit * low, unit * high, unit * naive)
    unexplained = Bounded()
    if np.ptp(observed):
        margin = rows.margin(squares / error - spreads / variance) if error else 0.0
        unexplained = around(1 - float(metrics.r2_score(observed, predicted, sample_weight=weights)), margin)
    yield PerformanceMetric("r2", 1 - unexplained.value, 1 - unexplained.high, 1 - unexplained.low, 0.0)


def are_counts(observed: Floats, per_unit: bool) -> bool:
    """Counts, rates, and amounts that are mostly 0: the Poisson deviance is their usual loss."""
    if observed.min() < 0 or not observed.any():
        return False
    middle = float(np.median(observed))
    return per_unit or not middle or (middle <= _MAX_MEDIAN_COUNT and not (observed % 1).any())


def count_metrics(rows: WeightedRows, observed: Floats, predicted: Floats) -> Iterator[PerformanceMetric]:
    from scipy.special import kl_div
    from sklearn.metrics import mean_poisson_deviance

    mean = rows.mean(observed)
    # The deviance of a prediction of 0 or less is not defined.
    positive = np.where(predicted > 0, predicted, mean / 100)
    deviance = mean_poisson_deviance(observed, positive, sample_weight=rows.weights)
    naive = 2 * rows.mean(kl_div(observed, mean))
    yield PerformanceMetric("deviance", *_mean_loss(deviance, rows, 2 * kl_div(observed, positive)), naive)
    yield _actual_over_expected(rows, observed, predicted)


def _actual_over_expected(rows: WeightedRows, observed: Floats, predicted: Floats) -> PerformanceMetric:
    actual, expected, ratio = rows.mean(observed), rows.mean(predicted), Bounded()
    if expected > 0:
        margin = rows.margin(observed / actual - predicted / expected) if actual else np.nan
        ratio = around(actual / expected, margin)
    return PerformanceMetric("actual_over_expected", *ratio)


def quantile_metrics(
    rows: WeightedRows, observed: Floats, predicted: Floats, quantile: float
) -> Iterator[PerformanceMetric]:
    from sklearn.metrics import mean_pinball_loss

    loss = mean_pinball_loss(observed, predicted, sample_weight=rows.weights, alpha=quantile)
    naive = rows.mean(pinball(observed - rows.quantile(observed, quantile), quantile))
    yield PerformanceMetric(
        "pinball_loss", *_mean_loss(loss, rows, pinball(observed - predicted, quantile)), naive
    )
    yield PerformanceMetric("coverage", *rows.share(observed <= predicted))


def _mean_loss(value: float, rows: WeightedRows, losses: Floats) -> Bounded:
    """`value`, which is the mean of the losses, with its range."""
    return around(float(value), rows.margin(losses / value) if value > 0 else 0.0)
