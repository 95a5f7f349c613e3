from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest

import paribus
from paribus.callbacks.filter_links import between, one_of
from paribus.callbacks.filters import ColumnFilter
from paribus.callbacks.page_results import PageResults
from paribus.callbacks.review import Review
from paribus.callbacks.row_table import RowTable
from paribus.callbacks.workspace import Workspace
from paribus.components.view import parse_view
from paribus.explain_core.data.columns import describe

TABLE = pd.DataFrame(
    {
        "age": [30, np.nan, 8, 61],
        "sex": ["male", "female", "female", "male"],
        "band": ["<=50K", "R&D", "a|b", None],
        "pay": [900.5, 12_000, 1_250, 20_000],
        "grade": pd.Categorical([1, 2, 10, 2]),
        "joined": pd.to_datetime(["2020-01-01", "2021-06-09", "2022-01-01", "2023-03-05"]),
    },
    index=pd.Index(["007", "A1", "2", "A1"], name="code"),
)
AMOUNTS = paribus.Explainer(lambda rows: 0 * rows["pay"], TABLE, [0, 5, -9, 2], units={"pay": "$"})
CHANCES = paribus.Explainer(lambda rows: rows["age"].fillna(0.35) / 70, TABLE, task="classification")


@pytest.mark.parametrize(
    ("key", "typed", "rows"),
    [
        (".sex", "Male", [0, 3]),
        (".sex", "fem", [1, 2]),
        (".sex", "<>male", [1, 2]),
        (".sex", "=male", [0, 3]),
        (".sex", "nobody", []),
        (".band", "<=50K", [0]),
        (".band", "R&D", [1]),
        (".band", '<=50K | "a|b" | (missing)', [0, 2, 3]),
        (".grade", ">1", [1, 2, 3]),
        (".grade", "1..2", [0, 1, 3]),
        (".age", ">30", [3]),
        (".age", "<= 30", [0, 2]),
        (".age", "<>30", [2, 3]),
        (".age", "!= 30", [2, 3]),
        (".age", "8", [2]),
        (".age", "10..", [0, 3]),
        (".age", ">8 & <61 | (missing)", [0, 1]),
        (".age", "<>(missing)", [0, 2, 3]),
        (".pay", ">=$12,000", [1, 3]),
        (".pay", "900,5", [0]),
        (".pay", "1e3", []),
        (".joined", "2021-01-01..2022-01-01", [1, 2]),
        (".joined", "2021", [1]),
        (".joined", ">2021-06", [2, 3]),
        (".joined", "2023-3", [3]),
        (".joined", "2023/03/05", [3]),
        (".joined", ">0001", [0, 1, 2, 3]),
        ("id", "a1", [1, 3]),
        ("residual", "<0", [2]),
    ],
)
def test_filters(key, typed, rows):
    assert np.flatnonzero(RowTable([AMOUNTS]).matching(key, typed)).tolist() == rows


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        *(
            (".age", text)
            for text in (">old", ">", "><30", "..", "30..20", "20-30", "1...2", "nan", "3 |", "5%")
        ),
        *((".joined", text) for text in ("0000", "2023-13", "2023-02-30", "05/03/2023", "30")),
        (".sex", ">3"),
    ],
)
def test_what_has_no_meaning_is_refused_and_passed_over(key, typed):
    positions, errors = RowTable([AMOUNTS]).listing("row", [(key, typed)])
    assert len(positions) == 4
    assert f"{key[1:]!r} can't be filtered by {typed!r}" in errors[key]


def listed(key, typed):
    results = PageResults(Workspace(Review([CHANCES])), parse_view(urlencode({key: typed})))
    return results.row_table.listing("row", results.view.filters).positions.tolist()


def test_probabilities_are_filtered_in_percent():
    cases = {">40": [0, 3], ">40%": [0, 3], "<1": [1], ">0.6": [0, 2, 3], "42.9%": [0], "11": [2]}
    assert {typed: listed("filter:prediction", typed) for typed in cases} == cases


def test_in_a_saved_link_a_number_up_to_one_is_still_a_fraction():
    cases = {">40": [0, 3], ">0.4": [0, 3], "<1": [0, 1, 2, 3], "<1%": [1], "0.1..50": [0, 2], "0.43": [0]}
    assert {typed: listed("where:prediction", typed) for typed in cases} == cases
    assert listed("where:.age", ">0.4") == [0, 2, 3]


@pytest.mark.parametrize("closed", ["left", "right", "both"])
@pytest.mark.parametrize("kind", ["number", "percent", "day", "moment", "duration"])
def test_a_range_for_a_link_keeps_exactly_its_rows(kind, closed):
    rng = np.random.default_rng(0)
    days = pd.to_timedelta(rng.integers(0, 200, 50) / (1 if kind == "day" else 4), "D")
    values = {"number": rng.normal(size=50) * 1e-7, "percent": rng.random(50), "duration": days}
    column = describe("x", pd.Series(values.get(kind, pd.Timestamp("2020-01-01") + days)).shift())
    codes, percent = pd.Series(column.codes), kind == "percent"
    for _ in range(10):
        low, high = np.sort(rng.choice([*codes.dropna(), -np.inf, np.inf], 2, replace=False))
        text = between(column, low, high, closed=closed, missing=True, percent=percent)
        expected = codes.between(low, high, closed) | codes.isna()
        assert ColumnFilter(column, percent).matching(text).tolist() == expected.tolist(), text


@pytest.mark.parametrize("negated", [False, True])
def test_levels_for_a_link_keep_exactly_their_rows(negated):
    levels = ["a", "A", "a b", 'say "a"', "a|b", "<>a", "(missing)", "1..2", "é\\", "", None]
    column = describe("x", pd.Series(levels, dtype=object))
    for chosen in [*([level] for level in levels), levels[::2], levels[1::2]]:
        kept = ColumnFilter(column).matching(one_of(chosen, negated=negated))
        assert kept.tolist() == [(level in chosen) != negated for level in levels], chosen
