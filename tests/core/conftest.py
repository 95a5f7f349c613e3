import numpy as np
import pandas as pd
import pytest

import paribus


@pytest.fixture(scope="session")
def flats():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "surface": rng.uniform(20, 150, 400),
            "floor": rng.integers(0, 11, 400),
            "district": rng.choice(["east", "north", "west"], 400, p=[0.6, 0.3, 0.1]),
        }
    )


@pytest.fixture(scope="session")
def price():
    def price(rows):
        premium = rows["district"].map({"east": 0, "north": 100, "west": 400}).astype(float)
        return (10 * rows["surface"] - 5 * rows["floor"] + premium).to_numpy()

    return price


@pytest.fixture(scope="session")
def explainer(flats, price):
    y = price(flats) + np.random.default_rng(1).normal(0, 30, len(flats))
    return paribus.Explainer(price, flats, pd.Series(y, name="price"), reference="held-out")


@pytest.fixture
def flat():
    return {"surface": 61.5, "floor": 3, "district": "north"}
