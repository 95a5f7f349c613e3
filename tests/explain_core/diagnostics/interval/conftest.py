import numpy as np
import pandas as pd
import pytest

from paribus.explain_core.diagnostics.interval import intervals
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods


@pytest.fixture
def uniform(rng):
    return lambda rows: pd.DataFrame(rng.random((rows, 3)), columns=["a", "b", "c"])


@pytest.fixture
def ends():
    """The ranges of many rows, without the checks that `score` also makes."""

    def of(explainer, rows, ranges=intervals):
        context = explainer.context
        return np.array(ranges(Neighbourhoods(context, context.observe(rows), 50, context.metric("gower"))))

    return of


@pytest.fixture
def covers(ends):
    def each(explainer, rows, truth, ranges=intervals):
        low, high = ends(explainer, rows, ranges)
        return (low <= np.asarray(truth)) & (np.asarray(truth) <= high)

    return each
