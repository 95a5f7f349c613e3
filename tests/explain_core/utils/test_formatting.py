import numpy as np
import pandas as pd
import pytest

import paribus
from paribus.explain_core.models.amounts import amounts, beside_threshold, difference
from paribus.explain_core.models.target import Target
from paribus.explain_core.utils.formatting import change_text, numbers, percent

PROBABILITY = Target("probability")


def read(text):
    return float(text.strip("<>%").replace(",", "").replace("−", "-"))


def test_close_numbers_keep_their_order(rng):
    for _ in range(500):
        low = rng.choice([-1, 1]) * 10.0 ** rng.integers(-6, 9) * rng.choice([1, rng.random()])
        values = low + abs(low) * 10.0 ** rng.integers(-9, 0) * np.array([-0.7, 0, 1.3])
        first, second, third = map(read, numbers(*values))
        assert first < second < third


def test_probabilities_stay_on_their_side_of_a_threshold(rng):
    for _ in range(500):
        threshold = rng.choice([0.5, 0.0001, 0.9999, rng.uniform(0.01, 0.99)])
        values = threshold + rng.choice([-1, 1], 3) * 10 ** rng.uniform(-10, -4.5, 3)
        line, *others = map(read, beside_threshold(PROBABILITY, threshold, *values))
        assert np.array_equal(np.sign(np.array(others) - line), np.sign(values - threshold))


def test_no_more_digits_than_needed():
    assert beside_threshold(PROBABILITY, 0.5, 0.31001, 0.31002) == ["50%", "31.0%", "31.0%"]
    assert amounts(PROBABILITY, 0.3, 0.1 + 0.2) == ["30.0%", "30.0%"]
    assert amounts(PROBABILITY, 0.00012, 0.0004) == ["0.01%", "0.04%"]


@pytest.mark.parametrize("share", [1e-300, 1e-6, 0.00049, 0.99951, 1 - 1e-12])
def test_only_certainty_reads_as_certain(share):
    assert 0 < read(percent(share)) < 100


def test_a_small_difference_is_not_zero():
    texts = [difference(PROBABILITY, value) for value in (-0.00004, 0.123, -1e-17)]
    assert texts == ["−0.004 pts", "+12.3 pts", "+0.0 pts"]


@pytest.mark.parametrize("kind", [float, np.float32])
def test_a_change_shows_its_direction(rng, kind):
    for _ in range(300):
        before = kind(10 ** rng.uniform(-3, 7))
        after = kind(before * (1 + rng.choice([-1, 1]) * 10 ** rng.uniform(-6, -2)))
        old, new = map(float, change_text(before, after).split(" → "))
        assert kind(new) == after
        assert (old < new) == (before < after)
        assert old != new


def test_a_flip_that_barely_crosses_says_so():
    table = pd.DataFrame({"x": range(100)})
    explainer = paribus.Explainer(
        lambda rows: np.where(rows["x"] < 40, 0.49996, 0.7), table, task="classification"
    )
    assert "below 50% is x: 60 → 39.\n  x: 60 → 39 gives 49.996%" in repr(explainer.flips({"x": 60}, 0.5))
