"""The default metric for wide tables, where unrelated columns would otherwise decide who the neighbours are.

Variables count by how much the model uses them. That alone would hide a bias along a variable that the model
ignores, so the few variables on which its errors clearly depend count in full too.
"""

from statistics import NormalDist

import numpy as np
import pandas as pd

from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.models.target import Target
from paribus.explain_core.neighbours import Metric
from paribus.explain_core.profiles.global_importance import WEIGHT_OF_ALL_MINOR, profile_effects, weights
from paribus.explain_core.profiles.profiler import Profiler
from paribus.explain_core.statistics.association import associations, binned_columns, standardised
from paribus.explain_core.utils.arrays import Floats, magnitude
from paribus.explain_core.utils.errors import ModelError

# This runs by default, so its cost is capped however wide the table and however slow the model.
_MAX_PREDICTIONS = 4_000
_MAX_PROFILED_VARIABLES = 50
_MAX_ROWS = 5_000

#: A model fitted to noise gives an unrelated column of levels up to about this share of the largest effect.
_ALWAYS_MINOR = 0.1
_MAX_ERROR_VARIABLES = 3
#: How often a model whose errors depend on no variable gets one all the same.
_FALSE_ALARMS = 0.01
_OUTLIER_FACTOR = 10
_BANDS, _MIN_ROWS_OF_A_BAND = 20, 50


def auto_metric(profiler: Profiler, target: Target, observed: Floats | None) -> Metric:
    """`observed` has each reference row's outcome, or NaN. It is None if there can be no residuals.

    The errors are those of the model's own predictions, so that neighbours never wait for refits.
    """
    table = profiler.table
    predictions = target.pick(profiler.predictor.at_reference)
    names = tuple(table.names)
    try:
        found = weights(_effects(profiler, target, predictions), _ALWAYS_MINOR)
    except ModelError:
        # A model may refuse rows with one value changed, and must still get a verdict.
        return Metric("gower", names)
    errors = [] if observed is None else _error_variables(table, predictions, observed, found)
    found[errors] = 1.0
    return Metric("weighted", names, tuple(found.tolist()), tuple(names[place] for place in errors))


def _effects(profiler: Profiler, target: Target, predictions: Floats) -> Floats:
    """Of a very wide table, only the variables most associated with the predictions are profiled."""
    table = profiler.table
    ranked = np.arange(len(table.names))
    if len(ranked) > _MAX_PROFILED_VARIABLES:
        rows = profiler.predictor.shuffled[:_MAX_ROWS]
        scores = standardised(pd.Series(predictions[rows]).rank().to_numpy(), np.zeros_like(rows))
        ranked = np.argsort(-associations(scores, binned_columns(table, rows)), kind="stable")
    profiled = ranked[:_MAX_PROFILED_VARIABLES]
    effects = profile_effects(profiler, target, [table.names[at] for at in profiled], _MAX_PREDICTIONS)
    # The others are taken to be like the least associated of those.
    found = np.full(len(ranked), np.median(effects[-len(effects) // 4 :]))
    found[profiled] = effects
    return found


def _error_variables(table: ReferenceTable, predictions: Floats, observed: Floats, used: Floats) -> list[int]:
    """The places of the little-used variables on which the errors' mean or size most clearly depends."""
    rows = table.shuffled[~np.isnan(observed[table.shuffled])][:_MAX_ROWS]
    if len(rows) < _MIN_ROWS_OF_A_BAND:
        return []
    errors = observed[rows] - predictions[rows]
    low, high = np.quantile(errors, [0.005, 0.995])
    # Even when clipped, a mistyped outcome could be the largest error of its band.
    is_outlier = (np.abs(errors) / _OUTLIER_FACTOR > max(-low, high)) & (high > low)
    errors = np.where(is_outlier, np.median(errors), errors.clip(low, high))
    errors /= magnitude(errors)
    # Errors grow with many predictions. Within bands of the prediction, that growth is removed.
    count = min(_BANDS, len(rows) // _MIN_ROWS_OF_A_BAND)
    bands = np.sort(predictions[rows]).searchsorted(predictions[rows]) * count // len(rows)
    signed = standardised(errors, bands)
    columns = binned_columns(table, rows)
    strength = np.maximum(
        associations(signed, columns), associations(standardised(np.abs(signed), bands), columns)
    )
    critical = -NormalDist().inv_cdf(_FALSE_ALARMS / (2 * len(columns)))
    clear = (strength > critical) & (used <= WEIGHT_OF_ALL_MINOR)
    return [place for place in np.argsort(-strength).tolist() if clear[place]][:_MAX_ERROR_VARIABLES]
