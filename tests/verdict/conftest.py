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
