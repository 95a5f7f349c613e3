"""Pipelines whose steps act column by column are walked, and the others are not."""

import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
import xgboost as xgb
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import config_context
from sklearn import ensemble as sk
from sklearn import preprocessing as pre
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.impute import KNNImputer, MissingIndicator, SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union

NUMBERS, LEVELS = ["x", "tenths", "single", "count"], ["town", "code"]
MODELS = {
    "forest": sk.RandomForestClassifier(5, random_state=0),
    "xgb": xgb.XGBClassifier(n_estimators=5, n_jobs=1, enable_categorical=True),
    "lgb": lgb.LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1, min_child_samples=5),
}
NUMBER_STEPS = [
    make_pipeline(SimpleImputer(), pre.StandardScaler()),
    make_pipeline(SimpleImputer(strategy="median", add_indicator=True), "passthrough", pre.MinMaxScaler()),
    make_pipeline(pre.RobustScaler(), make_pipeline(SimpleImputer(strategy="constant", fill_value=0))),
    make_pipeline(SimpleImputer(), pre.FunctionTransformer(np.sin)),
    make_pipeline(SimpleImputer(), pre.QuantileTransformer(n_quantiles=20), SelectKBest(k=1)),
    make_pipeline(SimpleImputer(), pre.KBinsDiscretizer(4, strategy="uniform"), pre.MaxAbsScaler()),
    make_union(SimpleImputer(), MissingIndicator(features="all")),
]
LEVEL_STEPS = [
    pre.OneHotEncoder(handle_unknown="ignore"),
    pre.OneHotEncoder(drop="first", sparse_output=False),
    pre.OneHotEncoder(max_categories=6, drop="if_binary", handle_unknown="infrequent_if_exist"),
    pre.OrdinalEncoder(encoded_missing_value=-1, min_frequency=8),
    make_pipeline(SimpleImputer(strategy="most_frequent"), pre.OneHotEncoder()),
    pre.TargetEncoder(),
]

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names, but LGBM")


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(
    model=st.sampled_from(list(MODELS)),
    number_steps=st.sampled_from(NUMBER_STEPS),
    level_steps=st.sampled_from(LEVEL_STEPS),
    numbers=st.lists(st.sampled_from(NUMBERS), min_size=1, unique=True),
    levels=st.sampled_from([LEVELS, ["town"]]),
    kind=st.sampled_from(["text", "categories"]),
    task=st.sampled_from(["binary", "multiclass"]),
    sparse_threshold=st.sampled_from([0, 1]),
)
def test_usual_pipelines(
    subject, table, model, number_steps, level_steps, numbers, levels, kind, task, sparse_threshold
):
    data, y = table(kind, task)
    columns = make_column_transformer(
        (level_steps, levels),
        ("passthrough", ["flag"]),
        (number_steps, numbers),
        sparse_threshold=sparse_threshold,
    )
    fitted = subject(clone(make_pipeline(columns, MODELS[model])).fit(data, y), data)
    walk = fitted.walk()
    fitted.assert_agrees(walk, rows=data.iloc[:6])


@pytest.mark.parametrize("model", MODELS)
def test_pandas_output_and_a_remainder(model, subject, table):
    data, y = table("categories", "binary")
    columns = make_column_transformer(
        (pre.OneHotEncoder(sparse_output=False), ["town"]),
        (pre.StandardScaler(), make_column_selector(dtype_include=float)),
        (pre.MinMaxScaler(), []),
        remainder="passthrough",
    )
    pipeline = clone(make_pipeline(columns, MODELS[model]))
    subject(clone(pipeline).set_output(transform="pandas").fit(data, y), data).assert_agrees()
    with config_context(transform_output="pandas"):
        subject(pipeline.fit(data, y), data).assert_agrees()


def test_column_transformers_in_a_row_on_an_array(subject, table):
    data, y = table("gaps")
    data = data.astype(float).assign(empty=np.nan).iloc[:, ::-1]
    pipeline = make_pipeline(
        make_column_transformer((SimpleImputer(add_indicator=True), slice(0, 6))),
        make_column_transformer((pre.Binarizer(), [2]), ("drop", [0]), remainder=pre.PowerTransformer()),
        sk.GradientBoostingRegressor(n_estimators=10, random_state=0),
    )
    with pytest.warns(UserWarning, match="Skipping features"):
        subject(pipeline.fit(data.to_numpy(), y), data, arrays=True).assert_agrees()


def test_a_search_around_or_inside_a_pipeline(subject, table):
    data, y = table("gaps", "binary")
    inside = make_pipeline(SimpleImputer(), GridSearchCV(MODELS["forest"], {"max_depth": [2, 4]}, cv=2))
    around = GridSearchCV(inside, {"simpleimputer__strategy": ["mean", "median"]}, cv=2)
    subject(around.fit(data, y), data).assert_agrees()


def test_histogram_categories_after_an_encoder(subject, table):
    data, y = table("text")
    columns = make_column_transformer((pre.OrdinalEncoder(), LEVELS), remainder="passthrough")
    model = sk.HistGradientBoostingRegressor(max_iter=8, categorical_features=[0, 1])
    subject(make_pipeline(columns, model).fit(data, y), data).assert_agrees()


@pytest.mark.parametrize("dtype", [object, "category"])
def test_widened_grids_and_unseen_levels(dtype, subject, table):
    data, y = table("text", "binary")
    data["town"] = data.town.astype(dtype)
    towns = pd.Series([*data.town.dropna().unique(), "new", np.nan], dtype=dtype)
    grids = {"town": towns, "count": pd.Series([0.5, 1.0, 2.5, np.nan])}

    def fit(unknown):
        steps = (pre.OneHotEncoder(handle_unknown=unknown), ["town"]), (SimpleImputer(), ["x", "count"])
        return subject(
            make_pipeline(make_column_transformer(*steps), clone(MODELS["xgb"])).fit(data, y), data
        )

    fit("ignore").assert_agrees(grids=grids)
    assert fit("error").walk().profiles(data[:3], grids, 1) is None


def test_none_and_nan_stay_apart(subject, table):
    data, y = table("numbers")
    data["note"] = pd.Series(np.array(["a", None, np.nan], object)[np.digitize(y, [0, 1])], dtype=object)
    columns = make_column_transformer((pre.OneHotEncoder(), ["note"]))
    fitted = subject(make_pipeline(columns, sk.RandomForestRegressor(3, random_state=0)).fit(data, y), data)
    fitted.assert_agrees(grids={"note": pd.Series(["a", None, np.nan], dtype=object)})


class Shifted(pre.StandardScaler):
    pass


@pytest.mark.parametrize(
    "step",
    [
        PCA(),
        pre.Normalizer(),
        KNNImputer(),
        pre.PolynomialFeatures(),
        pre.FunctionTransformer(abs),
        Shifted(),
    ],
    ids=lambda step: type(step).__name__,
)
def test_steps_that_may_mix_columns_fall_back(step, subject, table):
    data, y = table("numbers", "binary")
    columns = make_column_transformer((make_pipeline(SimpleImputer(), step), NUMBERS))
    assert subject(clone(make_pipeline(columns, MODELS["forest"])).fit(data, y), data).falls_back()
