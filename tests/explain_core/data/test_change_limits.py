import numpy as np
import pandas as pd
import pytest

import paribus
from paribus.explain_core.data.change_limits import assumed_limit, read_limit
from paribus.explain_core.data.columns import describe

TABLE = pd.DataFrame(
    {
        "amount": [500, 1000, 2000, 4000],
        "rate": ["fixed", "floating", "capped", "fixed"],
        "grade": pd.Categorical(["low", "mid", "high", "mid"], ["low", "mid", "high"], ordered=True),
        "opened": pd.to_datetime(["2020-01-01", "2021-01-01", "2022-01-01", "2023-01-01"]),
    }
)


@pytest.mark.parametrize(
    ("name", "rule", "rows"),
    [
        ("amount", "fixed", [1]),
        ("amount", "free", [0, 1, 2, 3]),
        ("amount", "Up", [1, 2, 3]),
        ("amount", "down", [0, 1]),
        ("amount", (2000, None), [1, 2, 3]),
        ("amount", [500, 2000.5], [0, 1, 2]),
        ("amount", "up ..2,000", [1, 2]),
        ("amount", {500, 4000}, [0, 1, 3]),
        ("rate", ["fixed"], [0, 1, 3]),
        ("rate", ("fixed", "capped"), [0, 1, 2, 3]),
        ("rate", "Capped", [1, 2]),
        ("grade", "up", [1, 2, 3]),
        ("grade", "..mid", [0, 1, 3]),
        ("opened", ("2021-06-01", "2022-06-01"), [1, 2]),
    ],
)
def test_a_rule_and_its_text_allow_the_same_values(name, rule, rows):
    column = describe(name, TABLE[name])
    limit = read_limit(column, rule)
    assert np.flatnonzero(limit.allows(column.codes, column.codes[1])).tolist() == rows
    assert read_limit(column, limit.text) == limit


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        (["amount"], "must be a dict"),
        ({"amout": "up"}, "'amout'. Choose from 'amount'"),
        ({"amount": "higher"}, 'Use "fixed", "free"'),
        ({"amount": 5}, 'Use "fixed", "free"'),
        ({"amount": (9, 1)}, "lower end"),
        ({"amount": ("a", 1)}, "holds numbers"),
        ({"amount": []}, "lists no value"),
        ({"rate": "up"}, "no order"),
        ({"rate": ["fixed", "flat"]}, "no level 'flat'. Choose from 'capped'"),
    ],
)
def test_bad_limits_are_refused_at_once(limits, message):
    with pytest.raises(paribus.ParibusError, match=message):
        paribus.Explainer(lambda rows: rows["amount"], TABLE, limits=limits)


@pytest.mark.parametrize(
    ("name", "rule"),
    [("Age", "up"), ("driverAge", "up"), ("mileage", "free"), ("year_of_birth", "fixed"), ("Essex", "free")],
)
def test_limits_are_assumed_from_whole_words(name, rule):
    assert assumed_limit(describe(name, TABLE["amount"])).text == rule


@pytest.mark.parametrize("call", ["profile", "plausible", "profile_2d", "diagnose", "neighbours", "flips"])
def test_a_range_among_the_variables_is_never_ignored(call):
    explainer = paribus.Explainer(lambda rows: rows["amount"], TABLE)
    threshold = {"threshold": 900} if call == "flips" else {}
    with pytest.raises(paribus.ParibusError, match="not a dict"):
        getattr(explainer, call)(TABLE[:1], variables={"amount": (1, 2), "rate": ["fixed"]}, **threshold)
