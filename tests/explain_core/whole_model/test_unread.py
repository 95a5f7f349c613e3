import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

from paribus.explain_core.whole_model.unread import time_column, unread_columns

ROWS = 2000


@pytest.fixture
def sort_out(rng, held_out):
    def sort(y, columns, model=LinearRegression, **settings):
        table = pd.DataFrame({"a": rng.random(ROWS)})
        explainer = held_out(model().fit(table, y), table.assign(**columns), y, **settings)
        return unread_columns(explainer.context)

    return sort


def test_ids_and_free_text_are_left_out(rng, sort_out):
    left_out = {
        "ref": ("an id", [f"A{row}" for row in range(ROWS)]),
        "patient": ("an id", [f"P{row // 8}" for row in range(ROWS)]),
        "customer_id": ("an id", rng.integers(0, 40, ROWS)),
        "rownames": ("an id", rng.permutation(3 * ROWS)[:ROWS]),
        "phone": ("an id", rng.integers(10**9, 10**10, ROWS)),
        "remark": (
            "free text",
            [f"called on day {row}" if row % 20 == 0 else "all well" for row in range(ROWS)],
        ),
        "tags": ("lists", [[1]] * ROWS),
        "phase": ("complex numbers", rng.random(ROWS) * 1j),
        "version": ("constant", 1),
    }
    usable = {
        "region": rng.choice([*"nsew"], ROWS),
        "state": rng.integers(0, 50, ROWS).astype(str),
        "region_id": rng.integers(0, 5, ROWS),
        "income": rng.lognormal(10, 1, ROWS).round(),
        "score": rng.random(ROWS),
        "opened": pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(ROWS), unit="D"),
        "flag": np.where(rng.random(ROWS) < 0.1, "x", None),
    }
    found = sort_out(rng.normal(size=ROWS), usable | {name: pair[1] for name, pair in left_out.items()})
    assert found.left_out == {name: pair[0] for name, pair in left_out.items()}
    assert list(found.usable) == list(usable)


def test_copies_of_a_class_are_left_out(rng, sort_out):
    y = rng.random(ROWS) < 0.2
    copies = {
        "same": y,
        "status": np.where(y, rng.choice(["late", "lost"], ROWS), "paid"),
        "mistyped": y ^ (rng.random(ROWS) < 0.005),
        "loss": y * rng.exponential(size=ROWS),
        "defaulted on": np.where(y, rng.random(ROWS), np.nan),
    }
    found = sort_out(y, copies | {"telling": 2 * y + rng.normal(size=ROWS)}, LogisticRegression)
    assert found.left_out == dict.fromkeys(copies, "a copy of the outcome")


def test_copies_of_a_number_are_left_out_but_not_a_huge_effect(rng, sort_out):
    south = rng.random(ROWS) < 0.3
    y = rng.normal(size=ROWS) + 12 * south
    copies = {"scaled": -np.exp(y), "band": pd.qcut(y, 4, labels=[*"bdac"]), "positive": y > 0}
    assert sort_out(y, copies | {"south": south}).left_out == dict.fromkeys(copies, "a copy of the outcome")


def test_claim_counts_are_a_copy_of_claims_per_year(rng, sort_out):
    years = rng.uniform(0.1, 1, ROWS)
    claims = rng.poisson(3 * years)
    found = sort_out(claims, {"claims": claims, "any": claims > 0, "years": years}, exposure="years")
    assert list(found.usable) == ["years"]


def test_time_is_a_column_however_it_was_given(shops, rng, held_out):
    days = pd.date_range("2020-01-01", periods=300)
    table, y = shops(300)[["a"]], rng.normal(size=300)
    model = LinearRegression().fit(table, y)
    named, loose = (
        held_out(model, table.assign(day=days), y, time="day"),
        held_out(model, table, y, time=days),
    )
    assert [time_column(one.context).name for one in (named, loose)] == ["day", "time"]
    assert time_column(loose.context).kind == "date"
