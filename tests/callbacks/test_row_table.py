import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import paribus
from paribus.callbacks.review import Review
from paribus.callbacks.row_table import RowTable

TABLE = pd.DataFrame(
    {
        "age": [30, np.nan, 8, 61],
        "sex": ["male", "female", "female", "male"],
        "joined": pd.to_datetime(["2020-01-01", "2021-06-01", "2022-01-01", "2023-01-01"]),
    },
    index=pd.Index(["007", "A1", "2", "A1"], name="code"),
)


def constant(value):
    y = np.array([0, 5, -9, 2])
    return paribus.Explainer(lambda rows: value * rows["age"].fillna(0), TABLE, y)


def test_with_many_classes_the_error_is_about_a_rows_own_class():
    chances = np.array([[0.1, 0.8, 0.1], [0.2, 0.7, 0.1], [0.3, 0.3, 0.4], [0.5, 0.2, 0.3]])
    table = pd.DataFrame({"at": range(4)})
    explainer = paribus.Explainer(lambda rows: chances[rows["at"]], table, [0, 1, 2, 0])
    np.testing.assert_allclose(RowTable([explainer]).column("error").codes, [0.9, 0.3, 0.6, 0.5])


def test_sorting_puts_gaps_last_either_way():
    table_of_rows = RowTable([constant(0), constant(1)])
    orders = {
        ".age": [2, 0, 3, 1],
        "-.age": [3, 0, 2, 1],
        "-disagreement": [3, 0, 2, 1],
        "-error": [2, 1, 3, 0],
    }
    assert {sort: table_of_rows.listing(sort).positions.tolist() for sort in orders} == orders


def test_unread_columns_are_shown_and_filtered_but_not_ids_or_free_text(page_of):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"pay": rng.random(200), "region": ["north", "south"] * 100})
    table["remark"] = [f"private remark {number}" for number in range(200)]
    y = table["pay"] + rng.normal(size=200)
    model = LinearRegression().fit(table[["pay"]], y)
    explainer = paribus.Explainer(model, table, y, labels={"pay": "Salary"}, units={"pay": "k€"})
    page = page_of(paribus.create_app(explainer)).open("tab=rows&filter:.region=north&filter:.remark=7")
    shown = page.content["rows"]
    assert "100 rows" in shown and "south" not in shown and "Salary (k€)" in shown
    assert "private" not in shown and "no column 'remark'" in shown


def test_rows_are_found_by_id_before_position():
    review = Review([constant(0), constant(1)])
    assert [review.find(typed) for typed in ("007", " 2 ", "#1", "#3")] == [0, 2, 1, 3]
    assert review.labels == ["model 1", "model 2"]
    with pytest.raises(paribus.ParibusError, match="1, 3"):
        review.find("a1")
    with pytest.raises(paribus.ParibusError, match="no row 'zz'"):
        review.find("zz")
