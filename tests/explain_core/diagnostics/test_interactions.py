import numpy as np
import pytest
from scipy.special import expit

import paribus


def partners(model, table, row=0, k=50, **settings):
    explainer = paribus.Explainer(model, table, **settings)
    frame = explainer.diagnose(explainer.row(row), k, variables=[*"abc"]).stability.frame()
    return frame["depends_on"].tolist()


@pytest.mark.parametrize("offset", [0, 1e6])
def test_a_product_names_its_other_factor(shops, offset):
    assert partners(lambda t: t["a"] * t["b"] + t["c"] + offset, shops(1000, 30)) == ["b", "a", None]


def test_a_level_or_a_gap_can_be_the_partner(shops):
    table = shops(300, 20)
    table["noise 3"] = table["noise 3"].mask(table["noise 4"] < 0.3)

    def model(t):
        return t["a"] * t["shop"].isin([*"vwx"]) + t["b"] * t["noise 3"].isna()

    assert partners(model, table, k=120) == ["shop", "noise 3", None]


def test_additive_models_name_nothing(shops):
    table = shops(500)
    assert partners(lambda t: (1000 + t["a"] + 9 * t["b"]).astype("float32"), table) == [None] * 3
    assert partners(lambda t: expit(14 * t["a"] - 12 * t["b"]), table, task="classification") == [None] * 3


def test_a_cause_that_no_variable_shows_is_seldom_blamed_on_one(shops):
    table = shops(1000, 20)
    named = [partners(lambda t: t["a"] * np.sin(1e5 * t["b"]), table, row)[0] for row in range(30)]
    assert named.count(None) >= 27


def test_too_few_neighbours_name_nothing(shops):
    assert partners(lambda t: t["a"] * t["b"], shops(100), k=3) == [None] * 3
