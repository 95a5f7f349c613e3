import numpy as np
import pandas as pd
import polars as pl
import pytest
import xgboost
from sklearn.linear_model import LogisticRegression, Ridge

from paribus import Explainer, ParibusError

LABELS = {
    "text": lambda y: y.map({0: "cheap", 1: "dear"}),
    "booleans": lambda y: y.astype(bool),
    "nullable booleans": lambda y: y.astype("boolean"),
    "minus one": lambda y: 2 * y - 1,
    "floats": lambda y: y.astype(float),
    "categories": lambda y: y.map({0: "cheap", 1: "dear"}).astype(
        pd.CategoricalDtype(["dear", "x", "cheap"])
    ),
}


@pytest.mark.parametrize("kind", LABELS)
@pytest.mark.parametrize("as_function", [False, True])
def test_labels(kind, as_function, numbers, dear):
    y = LABELS[kind](dear)
    fitted = LogisticRegression().fit(numbers, y)
    chance = fitted.predict_proba(numbers)[:, 1]
    explainer = Explainer(
        (lambda rows: fitted.predict_proba(rows)[:, 1]) if as_function else fitted, numbers, y
    )
    assert explainer.target_class == y[dear == 1].iloc[0]
    np.testing.assert_allclose(explainer.context.residuals.values, dear - chance)
    other = explainer.for_class(y[dear == 0].iloc[0])
    np.testing.assert_allclose(other.context.residuals.values, chance - dear)


@pytest.mark.parametrize(
    ("fitted_as", "given_as", "shown"),
    [
        (lambda y: y, LABELS["booleans"], "True"),
        (lambda y: y, lambda y: y.astype(str), "1"),
        (lambda y: y.astype(str), lambda y: y, "1"),
        (LABELS["booleans"], lambda y: y.map({0: "FALSE", 1: "TRUE"}), "TRUE"),
        (lambda y: y, LABELS["minus one"], "1"),
        (lambda y: y, lambda y: y + 1, "2"),
        (lambda y: y, lambda y: y.map({0: "No", 1: "Yes"}), "Yes"),
        (lambda y: y, lambda y: y.map({0: "stays", 1: "leaves"}), "leaves"),
    ],
)
def test_outcomes_in_other_words_than_the_model(fitted_as, given_as, shown, numbers, dear):
    model = LogisticRegression().fit(numbers, fitted_as(dear))
    explainer = Explainer(model, numbers, given_as(dear), reference="training")
    assert explainer.context.target.title == f'chance of dear = "{shown}"'
    expected = Explainer(model, numbers, fitted_as(dear), reference="training").context.residuals
    np.testing.assert_allclose(explainer.context.residuals.values, expected.values)


def test_many_words_are_matched_with_codes_by_the_predictions(typed, band):
    model = xgboost.XGBClassifier(n_estimators=5, enable_categorical=True, n_jobs=1).fit(typed, band)
    words = band.map({0: "low", 1: "mid", 2: "high"})
    explainer = Explainer(model, typed, words, target_class="mid", reference="training")
    assert explainer.context.target.classes == ("low", "mid", "high")
    assert Explainer(model, typed, words, target_class=1).target_class == "mid"
    expected = Explainer(model, typed, band, target_class=1, reference="training").context.residuals
    np.testing.assert_allclose(explainer.context.residuals.values, expected.values)


def test_words_that_the_predictions_do_not_match_are_refused(numbers, dear):
    model = LogisticRegression().fit(numbers, dear)
    with pytest.raises(ParibusError, match="don't show clearly which is which"):
        Explainer(model, numbers, np.random.default_rng(0).choice(["a", "b"], len(dear)))
    with pytest.raises(ParibusError, match=r"'c'.*classes are 0, 1"):
        Explainer(model, numbers, ["a", "b", "c"] * 100)
    with pytest.raises(ParibusError, match="classes are 'cheap', 'dear'"):
        Explainer(LogisticRegression().fit(numbers, LABELS["text"](dear)), numbers, dear)


def test_a_function_of_ordered_labels_is_checked(flats, dear, price):
    y = dear.map({0: "low", 1: "high"}).astype(pd.CategoricalDtype(["low", "high"], ordered=True))
    assert Explainer(lambda rows: rows["floor area"] / 200, flats, y).target_class == "high"
    assert Explainer(lambda rows: 1 - rows["floor area"] / 200, flats, y).target_class == "low"
    with pytest.raises(ParibusError, match="target_class"):
        Explainer(lambda rows: np.full(len(rows), 0.5), flats, y)


def test_a_function_with_other_outputs_than_classes(flats, band):
    with pytest.raises(ParibusError, match="2 values per row, but the classes are 0, 1, 2"):
        Explainer(lambda rows: np.full((len(rows), 2), 0.5), flats, band)
    with pytest.raises(ParibusError, match="target_class"):
        Explainer(lambda rows: np.full(len(rows), 0.5), flats, band, task="classification")


def test_an_unknown_target_class_lists_the_classes(numbers, dear):
    with pytest.raises(ParibusError, match=r"no class 'maybe'\. Choose from 0, 1"):
        Explainer(LogisticRegression().fit(numbers, dear), numbers, dear, target_class="maybe")


def test_outcomes_and_predictions_follow_their_index(numbers, price):
    model = Ridge().fit(numbers, price)
    shuffled = price.sample(frac=1, random_state=0)
    np.testing.assert_allclose(Explainer(model, numbers, shuffled).context.residuals.observed, price)
    np.testing.assert_allclose(
        Explainer(model, numbers, price, predictions=shuffled).context.residuals.values, 0
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda y: y.set_axis(y.index + 1), "index of y differs"),
        (lambda y: y[:-1], "299 values, but the data has 300"),
        (lambda y: "price", "one value for each row"),
        (lambda y: np.c_[y, y], r"shape is \(300, 2\)"),
        (lambda y: y.astype(object).mask(y.index == 3, "dear"), "include 'dear'"),
    ],
)
def test_outcomes_that_do_not_fit(change, message, numbers, price):
    with pytest.raises(ParibusError, match=message):
        Explainer(Ridge().fit(numbers, price), numbers, change(price))


@pytest.mark.parametrize("wrap", [pd.DataFrame, pl.Series, list, lambda y: y.to_numpy()[:, None]])
def test_outcome_containers(wrap, numbers, price):
    table = numbers.set_axis(numbers.index[::-1])
    explainer = Explainer(Ridge().fit(numbers, price), table, wrap(price.set_axis(table.index)))
    np.testing.assert_allclose(explainer.context.residuals.observed, price)


@pytest.mark.parametrize("gap", [None, "NA"])
def test_rows_without_an_outcome_are_left_out_and_counted(gap, numbers, dear):
    labels = LABELS["text"](dear)
    model = LogisticRegression().fit(numbers, labels)
    explainer = Explainer(model, numbers, labels.mask(labels.index < 30, gap), reference="training")
    assert explainer.context.residuals.rows_without_outcome == 30
    fidelity = explainer.diagnose(explainer.row(40)).fidelity
    assert np.isfinite(fidelity.neighbour_residuals).all()
    assert np.isfinite(fidelity.other_residuals).all()


def test_none_can_be_a_class(numbers, dear):
    labels = dear.map({0: "None", 1: "Some"})
    explainer = Explainer(LogisticRegression().fit(numbers, labels), numbers, labels)
    assert explainer.context.residuals.rows_without_outcome == 0


def test_predictions_with_class_names(numbers, dear):
    labels = LABELS["text"](dear)
    given = pd.DataFrame({"dear": dear * 0.8, "cheap": 1 - dear * 0.8})
    explainer = Explainer(LogisticRegression().fit(numbers, labels), numbers, labels, predictions=given)
    np.testing.assert_allclose(explainer.context.residuals.predicted, dear * 0.8)
