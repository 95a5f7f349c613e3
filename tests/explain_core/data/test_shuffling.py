import numpy as np
import pandas as pd

from paribus.explain_core.data.shuffling import content_order


def test_the_order_is_the_same_however_rows_are_sorted(rng):
    x, y = rng.integers(3, size=500).astype(float), pd.Series(rng.integers(2, size=500))
    x[::7] = np.nan
    other = np.argsort(y.to_numpy())
    first, second = content_order([x], 500, y), other[content_order([x[other]], 500, y[other])]
    np.testing.assert_array_equal([x[first], y[first]], [x[second], y[second]])


def test_equal_rows_are_not_ordered_by_outcome():
    y = pd.Series(np.arange(2000) < 1000)
    assert 0.4 < y[content_order([np.zeros(2000)], 2000, y)[:200]].mean() < 0.6


def test_one_wrong_outcome_moves_only_the_rows_that_equal_its_own():
    rng = np.random.default_rng(0)
    codes, counts = rng.integers(0, 20, 400).astype(float), pd.Series(rng.poisson(2, 400))
    before, after = (content_order([codes], 400, y) for y in (counts, counts.mask(counts.index == 7, 99999)))
    assert set(codes[before[before != after]]) <= {codes[7]}
