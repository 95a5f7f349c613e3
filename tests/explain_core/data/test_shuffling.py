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
