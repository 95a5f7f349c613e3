"""A model fitted on one reading of a file gives its own predictions for another reading."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler, TargetEncoder

from paribus import Explainer, ParibusError, read_table
from paribus.explain_core.data.columns.spelling import MISSING_WORDS
from paribus.explain_core.models.adapters import adapt

CELLS = {
    "veneer": ["Brick", "None", "Stone", ""],
    "alley": ["NA", "Paved", "Gravel"],
    "class": ["020", "060", "120"],
    "charges": ["29.85", " ", "108.50", "20"],
    "flag": ["True", "False"],
    "maybe": ["TRUE", "", "FALSE"],
    "sold": ["2024-01-31", "2024-02-01", "2023-12-24"],
    "work": [" Private", " State", " ?"],
    "area": ["10.5", "NA", "30", "7"],
}
ENCODERS = {
    "one-hot": lambda: OneHotEncoder(handle_unknown="ignore"),
    "imputed": lambda: make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder()),
    "ordinal": lambda: OrdinalEncoder(encoded_missing_value=-1),
    "target": lambda: TargetEncoder(target_type="continuous"),
}
READINGS = {
    "default": {},
    "words kept": {"keep_default_na": False},
    "words kept, blanks missing": {"keep_default_na": False, "na_values": [""]},
    "all text": {"dtype": str},
    "spaces skipped": {"skipinitialspace": True},
    "dates parsed": {"parse_dates": ["sold"]},
}


@pytest.fixture
def file(tmp_path):
    rng = np.random.default_rng(0)
    lines = zip(*(rng.choice(cells, 120) for cells in CELLS.values()), strict=True)
    path = tmp_path / "table.csv"
    path.write_text("\n".join(map(",".join, [CELLS, *lines])) + "\n")
    return path


def fit(table, encoder="one-hot"):
    numeric = list(table.select_dtypes("number"))
    steps = [(make_pipeline(SimpleImputer(), StandardScaler()), numeric)]
    # Each on its own, since an imputer takes only one kind of value.
    for name in table.columns.difference(numeric):
        steps.append((ENCODERS[encoder if table[name].dtype.kind == "O" else "one-hot"](), [name]))
    y = np.random.default_rng(1).normal(size=len(table))
    return make_pipeline(make_column_transformer(*steps, sparse_threshold=0), Ridge()).fit(table, y)


@pytest.mark.parametrize(
    ("reading", "encoder"),
    [
        *((reading, "one-hot") for reading in READINGS),
        *(("default", encoder) for encoder in list(ENCODERS)[1:]),
    ],
)
@pytest.mark.parametrize("told", [False, True])
def test_the_model_is_followed(reading, encoder, told, file):
    fitted_on = pd.read_csv(file, **READINGS[reading])
    model = fit(fitted_on, encoder)
    # With an imputer, a gap among numbers could be a gap or the level " ", so that column must be text.
    needed = ["charges"] if encoder == "imputed" else []
    table = read_table(file, text=adapt(model).text_columns if told else needed)
    explainer, expected = Explainer(model, table), model.predict(fitted_on)
    np.testing.assert_allclose(explainer.context.reference_predictions, expected)
    np.testing.assert_allclose(explainer.predict(table), expected)
    rows = [explainer.row(at) for at in range(8)]
    np.testing.assert_allclose(explainer.predict(rows), expected[:8])
    for at in range(8):
        np.testing.assert_allclose(explainer.predict(table.iloc[at]), expected[at])
        assert explainer.context.observe(table.iloc[at]).positions.tolist() == [at]
    assert len(explainer.profile(rows[0], grid_points=3).frame())


def test_text_columns(file):
    assert set(adapt(fit(pd.read_csv(file))).text_columns) == {"veneer", "alley", "charges", "sold", "work"}


def test_an_edit_is_spelt_as_the_model_saw_it(file):
    fitted_on = pd.read_csv(file)
    model = fit(fitted_on, "imputed")
    explainer = Explainer(model, read_table(file, text=["charges"]))
    row = explainer.row(0)
    row["veneer"], row["class"], row["charges"] = "None", "060", 108.5
    expected = fitted_on.iloc[[0]].assign(**{"class": 60, "charges": "108.50"})
    expected["veneer"] = pd.Series([np.nan], dtype=object)
    np.testing.assert_allclose(explainer.predict(row), model.predict(expected))


def test_an_imputer_that_fills_in_a_word_for_a_gap(file):
    fitted_on = pd.read_csv(file)[["alley"]]
    fill = SimpleImputer(strategy="constant", fill_value="None")
    model = make_pipeline(fill, OneHotEncoder(), Ridge()).fit(fitted_on, np.arange(120))
    np.testing.assert_allclose(
        Explainer(model, read_table(file)).context.reference_predictions, model.predict(fitted_on)
    )


def test_native_categories(file):
    fitted_on = pd.read_csv(file).drop(columns=["maybe", "charges"])
    fitted_on = fitted_on.astype(
        dict.fromkeys(fitted_on.select_dtypes(exclude=["number", "bool"]), "category")
    )
    model = lightgbm.LGBMRegressor(verbose=-1, n_jobs=1, min_child_samples=2, n_estimators=20).fit(
        fitted_on, np.arange(120)
    )
    np.testing.assert_allclose(
        Explainer(model, read_table(file)).context.reference_predictions, model.predict(fitted_on)
    )


def test_none_from_arrow_reaches_an_imputer_as_a_gap(file):
    fitted_on = pd.read_csv(file)[["alley"]]
    model = fit(fitted_on, "imputed")
    given = fitted_on.astype(object).where(fitted_on.notna(), None)
    np.testing.assert_allclose(Explainer(model, given).predict(given), model.predict(fitted_on))


def test_a_level_that_is_merely_new_stays_as_it_is(file):
    fitted_on = pd.read_csv(file)
    model = fit(fitted_on)
    new = fitted_on.assign(work="Private", charges="20.0")
    np.testing.assert_allclose(Explainer(model, fitted_on).predict(new), model.predict(new))


def test_without_a_record_the_words_stay(file):
    explainer = Explainer(lambda rows: rows["veneer"] == "None", read_table(file))
    assert explainer.context.reference_predictions.sum() == file.read_text().count("None")


@pytest.mark.parametrize(
    ("levels", "given"),
    [
        (["31/01/2024", "01/02/2024"], pd.to_datetime(["2024-01-31", "2024-02-01"])),
        (["01", "1"], [1, 1]),
        (["7", " ", np.nan], [7, np.nan, np.nan]),
    ],
)
def test_a_spelling_that_is_lost_is_asked_for(levels, given):
    model = fit(pd.DataFrame({"code": levels}))
    with pytest.raises(ParibusError, match=r"text=\['code'\]"):
        Explainer(model, pd.DataFrame({"code": given}))


def test_the_gap_words_are_those_of_pandas():
    from pandas._libs.parsers import STR_NA_VALUES

    assert MISSING_WORDS == STR_NA_VALUES


@pytest.mark.parametrize(("fitted", "given"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_accents_match_however_they_are_stored(fitted, given):
    cities = pd.Series(["Köln", "São Paulo", "Paris"], name="city")
    rows = cities.str.normalize(fitted).to_frame()
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), Ridge()).fit(rows, [3, 1, 2])
    table = cities.str.normalize(given).to_frame()
    assert np.allclose(Explainer(model, table).predict(table), model.predict(rows))
