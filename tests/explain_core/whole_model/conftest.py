import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression


@pytest.fixture
def loans(rng):
    """A model that doesn't read the region, though the south defaults more: model, table and outcomes."""
    table = pd.DataFrame(rng.normal(size=(3000, 2)), columns=["a", "b"])
    region = rng.choice(["north", "south", "east", "west"], 3000)
    y = (rng.random(3000) < expit(table["a"] - table["b"] / 2 - 1 + (region == "south"))).astype(int)
    return LogisticRegression().fit(table, y), table.assign(region=region), y


@pytest.fixture
def visits(rng):
    """Ten visits of each patient, whose outcomes share an effect that no column explains."""

    def make(patients):
        who = np.repeat(np.arange(patients), 10)
        table = pd.DataFrame({"a": rng.random(patients)[who], "b": rng.random(len(who))})
        return table, table["a"] + rng.normal(size=patients)[who] + rng.normal(0, 0.3, len(who)), who

    return make
