"""Profiles of a row and its neighbours, beside dalex and one batched `predict`."""

import warnings

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor
from lightgbm import LGBMRegressor
from sklearn import ensemble
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from xgboost import XGBRegressor

import paribus
from benchmarks.speed import data, peers
from benchmarks.speed.timing import RATIO_COLUMNS, Timing, against, duration, markdown, section

ROWS, OBSERVATIONS, POINTS = 5_000, 51, 101
CALLS, DALEX_CALLS = 8, 4
_KEYS = ["observation", "variable", "value"]


def cases():
    """Name, model, the number of text columns, and whether dalex is timed too."""
    forest, quiet = ensemble.RandomForestRegressor, {"verbose": 0, "allow_writing_files": False}
    yield "random forest", forest(random_state=0), 0, True
    yield "random forest classifier", ensemble.RandomForestClassifier(random_state=0), 0, True
    yield "random forest, one-hot pipeline", data.one_hot(forest(random_state=0)), 4, True
    yield "HistGradientBoosting", ensemble.HistGradientBoostingRegressor(random_state=0), 0, True
    yield "GradientBoosting", ensemble.GradientBoostingRegressor(random_state=0), 0, True
    yield "XGBoost", XGBRegressor(), 0, True
    yield "LightGBM", LGBMRegressor(verbose=-1), 0, True
    yield "XGBoost, 1,000 trees", XGBRegressor(n_estimators=1000, learning_rate=0.05), 0, True
    yield "LightGBM, 1,000 trees", LGBMRegressor(n_estimators=1000, verbose=-1), 0, True
    yield "CatBoost, 1,000 trees", CatBoostRegressor(**quiet), 0, True
    yield "CatBoost, 1,000 trees, text", CatBoostRegressor(cat_features=[16, 17, 18, 19], **quiet), 4, True
    yield "ridge, one-hot pipeline", data.one_hot(Ridge()), 4, True
    network = MLPRegressor(hidden_layer_sizes=(256, 128), max_iter=10, random_state=0)
    yield "neural network", network, 0, False
    yield "quadratic ridge", make_pipeline(PolynomialFeatures(), Ridge()), 0, False


def batch_of(reference, rows):
    """Every row that the profiles need, and which point each is."""
    batch, points = [], []
    for name, column in reference.items():
        grid = np.linspace(column.min(), column.max(), POINTS) if column.dtype == float else column.unique()
        block = rows.loc[rows.index.repeat(len(grid))].assign(**{name: np.tile(grid, len(rows))})
        batch.append(block)
        points.append(pd.DataFrame({"observation": block.index, "variable": name, "value": block[name]}))
    return pd.concat(batch, ignore_index=True), pd.concat(points, ignore_index=True)


def assert_has(curves, expected):
    """Every expected point must be on the curves, with the same prediction."""
    found = expected[_KEYS].merge(
        curves.astype({"value": object}).drop_duplicates(_KEYS), how="left", on=_KEYS
    )
    # XGBoost adds its trees up in single precision.
    np.testing.assert_allclose(found["prediction"], expected["prediction"], rtol=1e-5, atol=1e-5)


def compare(name, model, text, with_dalex):
    reference, model = data.table(ROWS, text=text), data.fitted(model, text=text)
    positions = np.arange(CALLS * OBSERVATIONS).reshape(CALLS, -1)
    building = Timing().time(paribus.Explainer, model, reference)
    ours, batched = Timing(), Timing()
    for some in positions:
        rows = reference.iloc[some]
        batch, points = batch_of(reference, rows)
        ours.time(lambda rows: building.result.profile(rows, grid_points=POINTS).frame(), rows)
        batched.time(data.predictions, model, batch)
    expected = points.astype({"value": object}).assign(prediction=batched.result)
    assert_has(ours.result, expected)
    ratios = [against(name, "one batched `predict`", batched.seconds, ours.seconds)]
    if with_dalex:
        dalex = peers.ask("dalex", model, ROWS, text, positions[-DALEX_CALLS:].tolist(), POINTS)
        assert_has(pd.DataFrame(dalex.result, columns=[*_KEYS, "prediction"]), expected)
        ratios.insert(0, against(name, "dalex", dalex.seconds, ours.seconds))
    theirs = duration(dalex.calls[0]) if with_dalex else ""
    return ratios, (name, duration(building.calls[0]), duration(ours.calls[0]), theirs)


def measure():
    warnings.simplefilter("ignore", ConvergenceWarning)  # the network's speed doesn't depend on its fit
    ratios, first_calls = zip(*(compare(*case) for case in cases()), strict=True)
    return section(
        f"Profiles of {OBSERVATIONS} rows × 20 variables × {POINTS} points",
        f"Trees have their default settings, unless their number is given, and are fitted on {ROWS:,} rows. "
        "With a pipeline or text, four variables are text with 8 levels. "
        f"Medians of {CALLS - 1} calls ({DALEX_CALLS - 1} for dalex) after "
        "a warm-up, on new rows each time. Paribus's time includes `.frame()`; `predict` is handed its rows "
        "ready made.",
        markdown(RATIO_COLUMNS, [row for rows in ratios for row in rows], labels=2),
        "The first call imports and checks the trees. That of the first model also loads numba.",
        markdown(("model", "`Explainer()`", "first call", "dalex's first call"), first_calls),
    )
