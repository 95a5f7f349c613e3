"""A few reference rows that the model refuses are set aside, and the others keep their positions."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor

import paribus

RNG = np.random.default_rng(0)
X = pd.DataFrame({"size": RNG.uniform(1, 9, 600), "zone": RNG.choice(["b", "c", "d"], 600)})
Y = X["size"] + 3 * (X["zone"] == "c") + RNG.normal(size=600)


def fitted(last):
    return make_pipeline(
        make_column_transformer((OneHotEncoder(), ["zone"]), remainder="passthrough"), last
    ).fit(X, Y)


def logarithm(rows):
    return np.log(rows["size"].where(rows["size"] > 0))


@pytest.mark.parametrize(
    ("model", "column", "value", "reference"),
    [
        (fitted(Ridge()), "zone", "a", "training"),
        (fitted(Ridge()), "size", np.nan, "held-out"),
        (fitted(DecisionTreeRegressor(max_depth=3)), "zone", "a", "held-out"),
        (logarithm, "size", -999, "held-out"),
    ],
)
def test_results_are_those_of_the_other_rows(model, column, value, reference):
    data = X.copy()
    data.loc[[0, 77], column] = value
    kept = data.index.drop([0, 77])
    with pytest.warns(UserWarning, match="Set aside 2 reference rows.*rows 0, 77"):
        explainer = paribus.Explainer(model, data, Y, reference=reference)
        found = explainer.diagnose(explainer.row(100), metric="gower", distance_variables="zone")
        assert found.interval
    assert list(explainer.context.predictor.set_aside) == [0, 77]
    assert not {0, 77} & set(explainer.diagnose(explainer.row(100), k=600).neighbours.rows)
    assert explainer.row(100)["size"] == X["size"][100]

    clean = paribus.Explainer(model, data.loc[kept], Y[kept], reference=reference)
    pd.testing.assert_frame_equal(explainer.profile(X[5:6]).frame(), clean.profile(X[5:6]).frame())
    if reference == "held-out":
        np.testing.assert_allclose(explainer.context.residuals.values[kept], clean.context.residuals.values)
    assert found.plot().data and str(explainer.scan()) and str(explainer.flips(X[5:6], 5))
    assert explainer.score(data)["problem"].dropna().index.tolist() == [0, 77]
    other = paribus.Explainer(lambda rows: rows["size"].fillna(0), data, Y, reference="held-out")
    assert paribus.compare([other, explainer], X[5:6], k=600).frame().shape[0] == 2
    with pytest.raises(paribus.ModelError):
        explainer.predict(explainer.row(77))


def test_a_table_that_the_model_largely_refuses_is_an_error():
    with pytest.raises(paribus.ModelError, match="unknown categories"):
        explainer = paribus.Explainer(fitted(Ridge()), X.replace("b", "a"), Y, reference="held-out")
        explainer.scan()


def test_no_row_is_blamed_for_an_outage():
    failed = []

    def model(rows):
        if failed or len(rows) == len(X):
            failed.append(1)
            raise ConnectionError("down")
        return rows["size"]

    with pytest.raises(paribus.ModelError, match="down"):
        paribus.Explainer(model, X, Y, reference="held-out").scan()
    assert len(failed) < 5


def test_a_broken_model_is_not_asked_row_by_row():
    calls = []
    with pytest.raises(paribus.ModelError, match="ZeroDivisionError"):
        paribus.Explainer(lambda rows: calls.append(1) or 1 / 0, X)
    assert len(calls) < 8


def with_and_without_refused_rows(width, refused):
    """Two explainers of a model that gives NaN for a missing `last`, and the rows that it takes."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.random((600, width))).add_prefix("x").assign(last=rng.random(600))
    y = np.exp(3 * rows["last"]) + rng.normal(size=600)
    rows.loc[: refused - 1, "last"] = np.nan
    explainers = [
        paribus.Explainer(lambda rows: np.exp(3 * rows["last"]), rows[at:], y[at:], reference="held-out")
        for at in (0, refused)
    ]
    return *explainers, rows[refused:]


def test_a_row_set_aside_leaves_the_usual_spread_at_extreme_predictions():
    with_refused, without, rows = with_and_without_refused_rows(1, 1)
    extremes = rows.sort_values("last").iloc[[0, -1]]
    with pytest.warns(UserWarning, match="Set aside 1 reference row"):
        found = with_refused.score(extremes)["stability_usual"]
    assert found.tolist() == pytest.approx(without.score(extremes)["stability_usual"].tolist())


@pytest.mark.parametrize("metric", ["auto", "weighted"])
def test_rows_set_aside_leave_a_wide_table_its_weights(metric):
    with_refused, _, rows = with_and_without_refused_rows(60, 28)
    with pytest.warns(UserWarning, match="Set aside 28 reference rows"):
        found = with_refused.diagnose(rows.iloc[0], metric=metric).neighbours.metric
    assert found.weights[-1] == 1 and max(found.weights[:-1]) == 0
