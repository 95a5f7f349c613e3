import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.linear_model import Ridge

from paribus import Explainer, ParibusError
from paribus.explain_core.utils.formatting import exact_text

N = 120
RNG = np.random.default_rng(0)
X = RNG.normal(size=N)
GAPS = np.arange(N) % 10 == 9
WORDS = RNG.choice([" Private", "None", "ü"], N)
COLUMNS = {
    "int8": pd.Series(RNG.integers(-100, 100, N), dtype="int8"),
    "uint64": pd.Series(RNG.integers(0, 10**12, N), dtype="uint64"),
    "nullable int": pd.Series(RNG.integers(0, 500, N), dtype="Int32").mask(GAPS),
    "nullable float": pd.Series(X, dtype="Float64").mask(GAPS),
    "arrow int": pd.Series(RNG.integers(0, 500, N), dtype="int64[pyarrow]").mask(GAPS),
    "float32": pd.Series(X, dtype="float32").mask(GAPS),
    "decimal": pd.Series([Decimal(at) / 4 for at in range(N)]),
    "bool": pd.Series(X > 0),
    "nullable bool": pd.Series(X > 0, dtype="boolean").mask(GAPS),
    "object bool": pd.Series(X > 0, dtype=object).mask(GAPS),
    "text": pd.Series(WORDS).mask(GAPS),
    "nullable text": pd.Series(WORDS, dtype="string").mask(GAPS),
    "arrow text": pd.Series(WORDS, dtype=pd.ArrowDtype(pa.string())).mask(GAPS),
    "mixed": pd.Series(["C85", 7, 2.5, None] * (N // 4), dtype=object),
    "ordered": pd.Series(pd.Categorical(WORDS, ["ü", "unused", "None", " Private"], ordered=True)).mask(GAPS),
    "intervals": pd.cut(pd.Series(X), 3),
    "date": pd.Series(pd.date_range("2020-01-01", periods=N, unit="s")).mask(GAPS),
    "zoned time": pd.Series(pd.date_range("2020-10-24", periods=N, freq="37min", tz="Europe/Warsaw")),
    "date objects": pd.Series([dt.date(2020, 1, 1) + dt.timedelta(at) for at in range(N)]).mask(GAPS),
    "arrow date": pd.Series(
        [dt.date(2020, 1, 1) + dt.timedelta(at) for at in range(N)], dtype="date32[pyarrow]"
    ),
    "duration": pd.Series(pd.to_timedelta(np.arange(N), unit="h")).mask(GAPS),
    "constant": pd.Series(np.full(N, 5.0)),
    "empty": pd.Series(np.full(N, np.nan)),
    "empty text": pd.Series([None] * N, dtype=object),
    "mostly zero": pd.Series(np.where(np.arange(N) < 4, X, 0)),
    "negative": pd.Series(-1 - np.abs(X)),
    "narrow": pd.Series(1000 + RNG.random(N) * 1e-4),
    "infinite": pd.Series(np.where(GAPS, np.inf, X)),
}


def of_x(rows):
    return rows["x"].to_numpy()


@pytest.mark.parametrize("kind", COLUMNS)
def test_the_model_gets_the_fitted_dtype(kind):
    table = pd.DataFrame({"a.b {c}": COLUMNS[kind], "x": X})
    column = table["a.b {c}"]

    def model(rows):
        pd.testing.assert_series_equal(rows.dtypes, table.dtypes)
        return of_x(rows)

    explainer = Explainer(model, table, X + np.sin(np.arange(N)))
    for given in (explainer.row(3), table.iloc[3], table.iloc[3].to_dict(), table.iloc[[3], ::-1]):
        pd.testing.assert_frame_equal(explainer.context.observe(given).rows.set_axis([3]), table.iloc[[3]])
    typed = explainer.row(3)
    typed["a.b {c}"] = explainer.context.table.columns["a.b {c}"].parse(exact_text(column[4]))
    assert exact_text(explainer.context.observe(typed).rows.iloc[0, 0]) == exact_text(column[4])

    curves = explainer.diagnose(typed, k=5).stability.profiles.frame()
    values = curves.loc[(curves["variable"] == "a.b {c}") & (curves["observation"] == -1), "value"]
    assert values.isna().sum() == column.hasnans
    assert values.hasnans if pd.isna(column[4]) else column[4] in values.dropna().tolist()


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas, lambda t: t.to_dict("list")])
def test_other_tables(convert, flats):
    def model(rows):
        return rows["rooms"] * (rows["district"] == "Wola")

    explainer = Explainer(model, convert(flats))
    np.testing.assert_array_equal(explainer.predict(convert(flats.iloc[:, ::-1])), model(flats))


def test_structured_and_object_arrays(flats):
    records = Explainer(lambda rows: rows["rooms"], flats.to_records(index=False))
    objects = Explainer(lambda rows: rows[3], flats.to_numpy())
    np.testing.assert_array_equal(
        records.context.reference_predictions, objects.context.reference_predictions
    )
    assert [column.kind for column in objects.context.table.columns.values()] == [
        "number",
        "category",
        "number",
        "number",
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pd.DataFrame([[1, 2]], columns=["x", "x"]), "'x' appears more than once"),
        (pd.DataFrame({"x": []}), "needs rows"),
        (pd.DataFrame({"x": [1], "tags": [["a"]]}), "'tags' holds lists"),
        ("flats.csv", "not str"),
        (np.zeros((2, 2, 2)), r"\(2, 2, 2\)"),
    ],
)
def test_what_is_no_table(data, message):
    with pytest.raises(ParibusError, match=message):
        Explainer(of_x, data)


def test_columns_in_another_order_with_extras(flats, numbers, price, agrees):
    model = Ridge().fit(numbers, price)
    given = flats.assign(price=price).iloc[:, ::-1]
    agrees(Explainer(model, given), model.predict, numbers, given)
    with pytest.raises(ParibusError, match="needs 'rooms'"):
        Explainer(model, flats.drop(columns="rooms"))


def test_all_integers_stay_whole(flats):
    table = flats[["zone", "rooms"]]
    explainer = Explainer(lambda rows: rows["rooms"], table)
    assert explainer.profile(table.iloc[0], "rooms").frame()["value"].tolist() == [1, 2, 3, 4, 5]


def test_all_categories(typed):
    table = typed[["district", "zone"]]
    explainer = Explainer(lambda rows: rows["zone"].cat.codes, table)
    curve = explainer.profile(table.iloc[0].to_dict(), "zone").frame()
    assert (curve["value"].tolist(), curve["prediction"].tolist()) == ([50, 10, 20], [0, 1, 2])
    other_order = table.astype(object).astype("category")
    np.testing.assert_array_equal(explainer.predict(other_order), table["zone"].cat.codes)


def test_ten_thousand_levels():
    table = pd.DataFrame({"code": [f"c{at}" for at in range(10_000)] + ["common"] * 5, "x": 0.0})
    explainer = Explainer(of_x, table)
    shown = explainer.profile(explainer.row(9_999), "code").frame()["value"].tolist()
    assert len(shown) == 31
    assert {"common", "c9999"} <= set(shown)


def test_later_changes_to_the_data_do_not_reach_the_explainer():
    table = pd.DataFrame({"x": X})
    explainer = Explainer(of_x, table)
    table.loc[0, "x"] = 99
    assert explainer.context.reference_predictions[0] == X[0]
