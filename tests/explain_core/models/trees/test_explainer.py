import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import paribus


def test_a_pipeline_that_drops_a_column_is_walked():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"id": range(200), "x": rng.random(200), "shop": rng.choice(list("abc"), 200)})
    encode = make_column_transformer((OneHotEncoder(), ["shop"]), ("passthrough", ["x"]))
    model = make_pipeline(encode, RandomForestRegressor(5, random_state=0)).fit(table, rng.random(200))
    explainer = paribus.Explainer(model, table)
    frame = explainer.profile(explainer.row(3), "x").frame()
    assert explainer.context.predictor.walk is not None
    changed = table.iloc[[3] * len(frame)].assign(x=frame["value"].to_numpy())
    np.testing.assert_allclose(frame["prediction"], model.predict(changed))
