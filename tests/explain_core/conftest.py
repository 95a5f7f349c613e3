from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import paribus


def _line(rows):
    return (3 * rows["a"].fillna(0.5) - rows["b"]).to_numpy(float)


@pytest.fixture
def line():
    return _line


@pytest.fixture
def make():
    """Builds an explainer of a correct model, whose outcomes `edit` may then change."""

    def build(kind="number", rows=600, edit=None, seed=0, **settings):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.random((rows, 2)), columns=["a", "b"]).assign(
            shop=rng.choice(list("xy"), rows)
        )
        model = {
            "number": _line,
            "chance": lambda rows: expit(_line(rows) - 1),
            "claims": lambda rows: 0.04 + 0.01 * _line(rows),
        }[kind]
        mean = model(table)
        if kind == "number":
            y = mean + rng.normal(size=rows)
        else:
            y = rng.binomial(1, mean) * (rng.exponential(size=rows) if kind == "claims" else 1)
        task = "classification" if kind == "chance" else "regression"
        settings = {"reference": "held-out", "task": task} | settings
        return paribus.Explainer(model, table, edit(table, y) if edit else y, **settings)

    return build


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


@pytest.fixture(scope="session")
def homes():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "surface": rng.uniform(20, 150, 400),
            "floor": rng.integers(0, 11, 400),
            "district": rng.choice(["east", "north", "west"], 400, p=[0.6, 0.3, 0.1]),
        }
    )


@pytest.fixture(scope="session")
def pricing():
    def pricing(rows):
        premium = rows["district"].map({"east": 0, "north": 100, "west": 400}).astype(float)
        return (10 * rows["surface"] - 5 * rows["floor"] + premium).to_numpy()

    return pricing


@pytest.fixture(scope="session")
def explainer(homes, pricing):
    y = pricing(homes) + np.random.default_rng(1).normal(0, 30, len(homes))
    return paribus.Explainer(pricing, homes, pd.Series(y, name="price"), label="price", reference="held-out")


@pytest.fixture
def home():
    return {"surface": 61.5, "floor": 3, "district": "north"}
