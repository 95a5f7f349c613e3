import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, SplineTransformer, StandardScaler

import paribus
from paribus.explain_core.models.batched import batched_profiles


def fitted(model, table, *more):
    steps = [(StandardScaler(), ["a"]), (SplineTransformer(), ["b"]), (OneHotEncoder(), ["shop"])]
    y = 1 + table["a"] + table["b"] ** 2 + (table["shop"] == "x")
    pipeline = make_pipeline(make_column_transformer(*steps), *more, model)
    return pipeline.fit(table, y > 2 if hasattr(model, "predict_proba") else y)


@pytest.mark.parametrize("model", [Ridge(), LogisticRegression(), PoissonRegressor()])
def test_profiles_from_terms_are_the_models_own(shops, model):
    table = shops(200)
    context = paribus.Explainer(fitted(model, table), table).context
    predictor, rows = context.predictor, context.observe(table[:3].assign(a=[0.5, 0.1, 40])).rows
    grids = {name: context.profiler.weighted_grid(name, 9)[0].values for name in context.table.names}
    assert predictor.linear.is_exact
    for output in range(predictor.linear.outputs):
        own, curves = predictor.linear.profiles(rows, grids, output)
        expected = batched_profiles(lambda some, at=output: predictor.matrix(some)[:, at], rows, grids)
        np.testing.assert_allclose(own, expected[0], atol=1e-12)
        for name in grids:
            np.testing.assert_allclose(curves[name], expected[1][name], atol=1e-12)


def test_steps_that_mix_columns_get_no_terms(shops):
    table = shops(200)
    assert (
        paribus.Explainer(fitted(Ridge(), table, PolynomialFeatures()), table).context.predictor.linear
        is None
    )


def test_what_the_model_refuses_is_still_refused(shops):
    table = shops(200)
    explainer = paribus.Explainer(fitted(Ridge(), table), table)
    for name, value in (("a", np.nan), ("shop", "new")):
        with pytest.raises(paribus.ModelError):
            explainer.profile(table[:1], name, grid={name: [value]})


def test_long_texts_make_short_batches():
    sizes, rows = [], pd.DataFrame({"x": [0.0] * 20, "text": ["word " * 20_000] * 20})

    def predict(batch):
        sizes.append(len(batch))
        return batch["x"].to_numpy()

    curves = batched_profiles(predict, rows, {"x": pd.Series(np.arange(50.0))})[1]
    assert max(sizes) <= 200 and (curves["x"] == np.arange(50)).all()
