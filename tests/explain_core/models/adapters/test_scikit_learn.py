import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from paribus import Explainer, ModelError, ParibusError
from paribus.explain_core.models.adapters import adapt


def encoded(last):
    encode = make_column_transformer(
        (OneHotEncoder(), ["district", "zone"]), (StandardScaler(), ["floor area"]), sparse_threshold=0
    )
    return make_pipeline(encode, last)


CLASSIFIERS = {
    "pipeline": lambda: encoded(LogisticRegression()),
    "search": lambda: GridSearchCV(encoded(LogisticRegression()), {"logisticregression__C": [0.1, 1]}, cv=2),
    "search inside": lambda: encoded(GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=2)),
    "calibrated": lambda: CalibratedClassifierCV(encoded(SVC()), cv=2),
    "threshold": lambda: TunedThresholdClassifierCV(encoded(LogisticRegression()), cv=2, thresholds=5),
    "voting": lambda: ensemble.VotingClassifier(
        [("a", encoded(LogisticRegression())), ("b", encoded(LogisticRegression(C=0.1)))], voting="soft"
    ),
    "stacking": lambda: ensemble.StackingClassifier([("a", encoded(LogisticRegression()))], cv=2),
}


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_wrapped_classifiers(kind, flats, dear, agrees):
    model = CLASSIFIERS[kind]().fit(flats, dear)
    explainer = Explainer(model, flats, dear, reference="training")
    agrees(explainer, lambda rows: model.predict_proba(rows)[:, 1], flats)
    assert explainer.context.table.names == ["floor area", "district", "zone"]
    assert adapt(model).text_columns == ["district"]
    assert (
        np.corrcoef(explainer.context.residuals.predicted, explainer.context.reference_predictions)[0, 1]
        > 0.95
    )
    assert not np.allclose(explainer.context.residuals.predicted, explainer.context.reference_predictions)


def test_transformed_target(flats, price, agrees):
    model = TransformedTargetRegressor(encoded(Ridge()), func=np.cbrt, inverse_func=lambda v: v**3)
    explainer = Explainer(model.fit(flats, price), flats, price, reference="training")
    agrees(explainer, model.predict, flats)
    assert explainer.label == "Ridge"
    assert explainer.context.residuals.differences.std() < 10


def test_numbers_that_the_model_encodes_are_levels(flats, price):
    explainer = Explainer(encoded(Ridge()).fit(flats, price), flats)
    assert explainer.profile(explainer.row(0), "zone").frame()["value"].tolist() == [10, 20, 50]


def test_dropped_columns_are_no_variables(flats, price):
    wide = flats.assign(id=np.arange(len(flats)))[["id", *flats.columns]]
    model = encoded(Ridge()).fit(wide, price)
    explainer = Explainer(model, wide, price)
    narrow = Explainer(model, flats.drop(columns="rooms"), price)
    assert adapt(model).columns == narrow.context.table.names == ["floor area", "district", "zone"]
    assert adapt(model).sources.tolist() == [-1, 0, 1, 2, -1]
    np.testing.assert_allclose(narrow.predict(wide), model.predict(wide))
    assert (
        explainer.neighbours(explainer.row(0)).rows.tolist() == narrow.neighbours(narrow.row(0)).rows.tolist()
    )


def test_a_refit_keeps_the_columns_that_a_selector_chose(flats, price):
    select = make_column_transformer((StandardScaler(), make_column_selector(dtype_include="number")))
    model = make_pipeline(select, Ridge()).fit(flats, price)
    plain = make_pipeline(StandardScaler(), Ridge()).fit(flats.drop(columns="district"), price)
    found, expected = (
        Explainer(m, flats, price, reference="training").context.residuals for m in (model, plain)
    )
    np.testing.assert_allclose(found.predicted, expected.predicted)


def test_arrays_with_a_dropped_column(numbers, price):
    array = numbers.to_numpy()
    model = make_pipeline(make_column_transformer(("drop", [1]), remainder=StandardScaler()), Ridge())
    explainer = Explainer(model.fit(array, price), array, price, reference="training")
    assert explainer.context.table.names == [0, 2]
    for rows in (array, array[:, [0, 2]]):
        np.testing.assert_allclose(explainer.predict(rows), model.predict(array))
    assert np.corrcoef(explainer.context.residuals.predicted, model.predict(array))[0, 1] > 0.95


def test_a_model_fitted_on_a_bare_array(numbers, price, agrees):
    model = Ridge().fit(numbers.to_numpy(), price)
    agrees(Explainer(model, numbers), lambda rows: model.predict(rows.to_numpy()), numbers)
    with pytest.raises(ParibusError, match="3 columns without names, but the data has 4"):
        Explainer(model, numbers.assign(price=price))


def test_integer_column_names(flats, price, agrees):
    table = flats.set_axis([3, 2, 1, 0], axis="columns")
    model = make_pipeline(make_column_transformer((OneHotEncoder(), [1]), remainder="passthrough"), Ridge())
    agrees(Explainer(model.fit(table, price), table), model.predict, table)


def test_an_array_for_a_model_with_names(numbers, price):
    model = Ridge().fit(numbers, price)
    explainer = Explainer(model, numbers.to_numpy())
    assert explainer.context.table.names == list(numbers.columns)
    np.testing.assert_allclose(explainer.predict(numbers.to_numpy()[3]), model.predict(numbers)[[3]])


def test_histogram_boosting_with_native_categories(flats, typed, price, agrees):
    model = ensemble.HistGradientBoostingRegressor(max_iter=10).fit(typed, price)
    explainer = Explainer(model, flats, price, reference="training")
    agrees(explainer, model.predict, typed, flats)
    expected = Explainer(model, typed, price, reference="training").context.residuals.predicted
    np.testing.assert_allclose(explainer.context.residuals.predicted, expected)


def test_a_classifier_without_probabilities_gives_its_scores(numbers, dear):
    model = SVC().fit(numbers, dear)
    explainer = Explainer(model, numbers, dear)
    np.testing.assert_allclose(explainer.predict(numbers), model.decision_function(numbers))
    np.testing.assert_allclose(explainer.for_class(0).predict(numbers), -model.decision_function(numbers))
    assert explainer.context.target.title == 'decision score for dear = "1"'
    assert "decision scores" in explainer.context.why_no_residuals


@pytest.mark.parametrize(
    "model",
    [ensemble.VotingClassifier([("a", SVC())]), make_pipeline(SVC(decision_function_shape="ovo"))],
    ids=["hard vote", "scores for pairs"],
)
def test_a_classifier_with_labels_only(model, numbers, band):
    explainer = Explainer(model.fit(numbers, band), numbers, band, target_class=0)
    np.testing.assert_array_equal(explainer.predict(numbers), model.predict(numbers) == 0)
    assert explainer.context.target.title == 'whether it predicts band = "0" (1) or not (0)'
    assert "only labels" in explainer.context.why_no_residuals


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_unfitted_wrappers(kind, flats):
    with pytest.raises(ModelError, match="not fitted"):
        Explainer(CLASSIFIERS[kind](), flats)


@pytest.mark.parametrize(
    ("model", "message"), [(Ridge(), "not fitted"), (Ridge, "is a class"), ({"a": 1}, "dict is not a model")]
)
def test_what_is_no_fitted_model(model, message, numbers):
    with pytest.raises(ModelError, match=message):
        Explainer(model, numbers)


def test_several_outcomes_are_refused(numbers, price, dear):
    with pytest.raises(ModelError, match="2 values per row"):
        Explainer(Ridge().fit(numbers, np.c_[price, dear]), numbers)
    with pytest.raises(ModelError, match="several outcomes"):
        Explainer(ensemble.RandomForestClassifier(2).fit(numbers, np.c_[dear, dear]), numbers)


def test_a_step_that_overwrites_its_input_leaves_the_data_alone(numbers, price):
    table = pd.DataFrame(numbers.to_numpy(dtype=float), columns=numbers.columns)
    model = make_pipeline(StandardScaler(copy=False), Ridge()).fit(table.copy(), price)
    explainer = Explainer(model, table)
    np.testing.assert_allclose(explainer.context.reference_predictions, model.predict(numbers.astype(float)))
    pd.testing.assert_frame_equal(explainer.context.table.data, numbers.astype(float))


def test_a_regressor_can_be_read_as_a_classifier(numbers, dear):
    model = DecisionTreeRegressor(max_depth=2).fit(numbers, dear)
    assert Explainer(model, numbers, dear).task == "regression"
    assert Explainer(model, numbers, dear, task="classification").context.target.is_probability


def test_frozen_and_prefit_models_predict_but_are_never_refitted(flats, numbers, dear, agrees):
    fitted = encoded(LogisticRegression()).fit(flats, dear)
    models = [
        FrozenEstimator(fitted),
        CalibratedClassifierCV(FrozenEstimator(fitted)).fit(flats, dear),
        ensemble.StackingClassifier([("a", fitted)], cv="prefit").fit(flats, dear),
        make_pipeline(FrozenEstimator(fitted[0]), LogisticRegression()).fit(flats, dear),
    ]
    for model in models:
        np.testing.assert_allclose(Explainer(model, flats).predict(flats), model.predict_proba(flats)[:, 1])
        with pytest.raises(ParibusError, match=r"can't be refitted.*predictions="):
            Explainer(model, flats, dear, reference="training")


def test_refits_are_seeded_and_honest(numbers):
    noise = np.random.default_rng(5).normal(size=len(numbers))
    model = ensemble.ExtraTreesRegressor(5).fit(numbers, noise)
    first, second = (
        Explainer(model, numbers, noise, reference="training").context.residuals for _ in range(2)
    )
    np.testing.assert_array_equal(first.predicted, second.predicted)
    assert first.differences.std() > 1 > 3 * (noise - model.predict(numbers)).std()


def test_a_search_is_refitted_with_its_winner(numbers, price):
    halves = np.arange(150), np.arange(150, 300)  # these positions fit no fold
    search = GridSearchCV(Ridge(), {"alpha": [1e3, 1e6]}, cv=[halves]).fit(numbers, price)
    found, expected = (
        Explainer(model, numbers, price, reference="training").context.residuals.predicted
        for model in (search, search.best_estimator_)
    )
    np.testing.assert_array_equal(found, expected)


def test_a_refit_survives_a_class_and_a_level_that_occur_once(flats, band):
    flats.loc[0, "district"] = "Ursus"
    labels = band.map({0: "low", 1: "mid", 2: "top"}).mask(band.index == 1, "free")
    explainer = Explainer(
        encoded(LogisticRegression()).fit(flats, labels), flats, labels, reference="training"
    )
    assert explainer.for_class("free").context.residuals.predicted[1] == 0
    assert np.corrcoef(explainer.context.residuals.predicted, labels == "top")[0, 1] > 0.7


@pytest.mark.parametrize(
    "last",
    [
        DecisionTreeRegressor(max_depth=3),
        ensemble.RandomForestRegressor(3, max_depth=3),
        ensemble.GradientBoostingRegressor(n_estimators=3),
        ensemble.HistGradientBoostingRegressor(max_iter=3),
        ensemble.AdaBoostRegressor(n_estimators=3, random_state=0),
        ensemble.BaggingRegressor(DecisionTreeRegressor(max_depth=3), 3, max_features=6, random_state=0),
    ],
    ids=lambda last: type(last).__name__,
)
@pytest.mark.parametrize("piped", [True, False])
def test_rows_in_the_same_leaves_get_the_same_prediction(last, piped, flats, price):
    table = flats if piped else pd.get_dummies(flats, dtype=float)
    model = (encoded(last) if piped else last).fit(table, price)
    explainer = Explainer(model, table)
    leaves = explainer.context.predictor.leaves(explainer.context.table.data)
    groups = pd.Series(model.predict(table)).groupby([tuple(row).__repr__() for row in leaves.tolist()])
    assert 4 < groups.ngroups < len(table) / 2
    assert (groups.max() - groups.min()).max() < 1e-9
    assert explainer.neighbours(explainer.row(0), k=1, metric="proximity").distances[0] < 1


def test_proximity_needs_trees(numbers, price):
    explainer = Explainer(LinearRegression().fit(numbers, price), numbers)
    with pytest.raises(ModelError, match="made of trees"):
        explainer.neighbours(explainer.row(0), metric="proximity")
