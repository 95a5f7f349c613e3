import numpy as np
import pandas as pd
import pytest

import paribus
from paribus.explain_core.diagnostics import scoring


@pytest.fixture
def make_rows():
    def make(n, seed=1):
        rng = np.random.default_rng(seed)
        return pd.DataFrame(
            {
                "size": rng.uniform(20, 120, n).round(3),
                "rooms": rng.integers(1, 6, n),
                "zone": rng.choice(["07", "7", "12"], n),
                "lift": rng.random(n) < 0.5,
            }
        )

    return make


@pytest.fixture
def explain(make_rows):
    """An explainer of a model, by default a sound one, over 300 reference rows."""

    def price(rows):
        return rows["size"].fillna(0) + 10 * rows["rooms"].fillna(0) + 30 * (rows["zone"] == "07")

    def make(model=price, index=None):
        data = make_rows(300, seed=0)
        data = data if index is None else data.set_axis(index)
        y = price(data) + np.random.default_rng(0).normal(size=300)
        return paribus.Explainer(model, data, y, reference="held-out")

    return make


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(scoring, "_BATCH_ROWS", 64)
