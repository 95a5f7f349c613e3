from functools import partial

import numpy as np
import pandas as pd
import pytest

import paribus


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def held_out():
    return partial(paribus.Explainer, reference="held-out")


@pytest.fixture
def zero():
    return lambda rows: np.zeros(len(rows))


@pytest.fixture
def shops(rng):
    def make(rows, unrelated=0):
        names = [*"abc", *(f"noise {place}" for place in range(unrelated))]
        table = pd.DataFrame(rng.random((rows, len(names))), columns=names)
        return table.assign(shop=rng.choice([*"vwxyz"], rows))

    return make


@pytest.fixture
def awkward(rng):
    """Every kind of column, with gaps, constants and names that are not text."""
    rows = 1200
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1461, rows), unit="D")
    return pd.DataFrame(
        {
            "opened": days,
            "zoned": days.tz_localize("Europe/Warsaw")
            + pd.to_timedelta(rng.integers(0, 9000, rows), unit="s"),
            "wait": pd.to_timedelta(rng.integers(0, 600, rows), unit="h"),
            "income": np.where(rng.random(rows) < 0.15, np.nan, rng.lognormal(10, 1, rows)),
            "kids": pd.array(np.where(rng.random(rows) < 0.1, None, rng.integers(0, 5, rows)), "Int64"),
            "small": rng.random(rows).astype("float32"),
            "member": rng.random(rows) < 0.3,
            "<b>tier</b>": pd.Categorical(rng.choice(["<i>a", "b%{x}", None], rows), ["<i>a", "b%{x}", "c"]),
            "id": [f"id {row}" for row in range(rows)],
            "constant": 1.5,
            "empty": np.nan,
            7: rng.integers(0, 2, rows),
        }
    )
