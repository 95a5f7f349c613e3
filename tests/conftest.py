import numpy as np
import pandas as pd
import pytest

ROWS = 300


@pytest.fixture
def flats():
    """Text with gaps, a name with a space, whole numbers that are levels, and a measure."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "floor area": rng.normal(60, 15, ROWS).round(1),
            "district": pd.Series(rng.choice(["Wola", "Ochota", "Praga", "Bemowo"], ROWS)),
            "zone": rng.choice([10, 20, 50], ROWS),
            "rooms": rng.integers(1, 6, ROWS),
        }
    )


@pytest.fixture
def price(flats):
    effect = flats["district"].map({"Wola": 30, "Ochota": 10, "Praga": -20, "Bemowo": 0}).astype(float)
    noise = np.random.default_rng(1).normal(0, 5, ROWS)
    return (flats["floor area"] + effect + 15 * (flats["zone"] == 20) + noise).rename("price")


@pytest.fixture
def dear(price):
    return (price > price.median()).astype(int).rename("dear")


@pytest.fixture
def band(price):
    return pd.Series(pd.qcut(price, 3, labels=False), name="band")


@pytest.fixture
def numbers(flats):
    return flats.drop(columns="district")


@pytest.fixture
def typed(flats):
    """With native categories, in an order that no reader would guess."""
    return flats.astype(
        {
            "district": pd.CategoricalDtype(["Wola", "Bemowo", "Praga", "Ochota"]),
            "zone": pd.CategoricalDtype([50, 10, 20]),
        }
    )


@pytest.fixture
def agrees():
    """Checks predictions for a table and for one row in each form, and every point of a profile."""

    def check(explainer, predict, fitted_on, given=None, rtol=1e-6):
        given = fitted_on if given is None else given
        expected = np.asarray(predict(fitted_on))
        close = {"rtol": rtol, "atol": rtol}
        np.testing.assert_allclose(explainer.context.reference_predictions, expected, **close)
        np.testing.assert_allclose(explainer.predict(given), expected, **close)
        for row in (explainer.row(5), given.iloc[[5]], given.astype(object).iloc[5].to_dict()):
            np.testing.assert_allclose(explainer.predict(row), expected[[5]], **close)
        curves = explainer.profile(explainer.row(5), grid_points=4).frame()
        for name, curve in curves.groupby("variable", sort=False, observed=True):
            rows = fitted_on.iloc[[5] * len(curve)].reset_index(drop=True)
            rows[name] = pd.Series(curve["value"].tolist(), dtype=object).astype(fitted_on[name].dtype)
            np.testing.assert_allclose(curve["prediction"], predict(rows), **close)

    return check
