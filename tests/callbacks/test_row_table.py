import numpy as np
import pandas as pd
import pytest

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


@pytest.mark.parametrize(
    ("key", "typed", "rows"),
    [
        (".sex", "Male", [0, 3]),
        (".sex", "fem", [1, 2]),
        (".age", ">30", [3]),
        (".age", "<= 30", [0, 2]),
        (".age", "8", [2]),
        (".age", "10..", [0, 3]),
        (".age", "(missing)", [1]),
        (".joined", "2021-01-01..2022-01-01", [1, 2]),
        (".joined", "2021", [1]),
        (".joined", ">2021-06", [2, 3]),
        ("id", "a1", [1, 3]),
        ("residual", "<0", [2]),
    ],
)
def test_filters(key, typed, rows):
    assert RowTable([constant(0)]).order("row", {key: typed}).tolist() == rows


def test_chances_are_filtered_as_the_table_shows_them():
    chances = paribus.Explainer(lambda rows: rows["age"].fillna(0) / 70, TABLE, task="classification")
    table_of_rows = RowTable([chances])
    for typed, rows in {">40": [0, 3], ">40%": [0, 3], ">0.4": [0, 3], "42.9%": [0], "11": [2]}.items():
        assert table_of_rows.order("row", {"prediction": typed}).tolist() == rows


def test_with_many_classes_the_error_is_about_a_rows_own_class():
    chances = np.array([[0.1, 0.8, 0.1], [0.2, 0.7, 0.1], [0.3, 0.3, 0.4], [0.5, 0.2, 0.3]])
    table = pd.DataFrame({"at": range(4)})
    explainer = paribus.Explainer(lambda rows: chances[rows["at"]], table, [0, 1, 2, 0])
    np.testing.assert_allclose(RowTable([explainer]).column("error").codes, [0.9, 0.3, 0.6, 0.5])


def test_sorting_puts_gaps_last_either_way():
    table_of_rows = RowTable([constant(0), constant(1)])
    assert table_of_rows.order(".age").tolist() == [2, 0, 3, 1]
    assert (
        table_of_rows.order("-.age").tolist() == table_of_rows.order("-disagreement").tolist() == [3, 0, 2, 1]
    )
    assert table_of_rows.order("-error").tolist() == [2, 1, 3, 0]


def test_an_unreadable_filter_is_named():
    with pytest.raises(paribus.ParibusError, match=r"'age'.*'old'"):
        RowTable([constant(0)]).order("row", {".age": ">old"})


def test_rows_are_found_by_id_before_position():
    review = Review([constant(0), constant(1)])
    assert [review.find(typed) for typed in ("007", " 2 ", "1", "#3")] == [0, 2, 1, 3]
    assert review.labels == ["model 1", "model 2"]
    with pytest.raises(paribus.ParibusError, match="1, 3"):
        review.find("a1")
    with pytest.raises(paribus.ParibusError, match="no row 'zz'"):
        review.find("zz")
