import numpy as np
import pandas as pd
import pytest
from scipy import stats

from paribus.explain_core.diagnostics.prediction_errors import prediction_errors
from paribus.explain_core.statistics.rare_events import rare_event_test
from paribus.explain_core.statistics.weighted_rows import WeightedRows


@pytest.mark.parametrize("events", [0, 1, 3, 12, 20, 40])
@pytest.mark.parametrize("flipped", [False, True])
def test_it_is_close_to_the_exact_poisson_test(held_out, events, flipped):
    observed, means = np.abs(flipped - (np.arange(1000) < events) * 1.0), np.full(1000, abs(flipped - 0.008))
    explainer = held_out(lambda rows: rows["p"], pd.DataFrame({"p": means}), observed, task="classification")
    errors, sign = prediction_errors(explainer.context), np.full(1000, 1 - 2.0 * flipped)
    mean, low, high, pvalue = rare_event_test(
        errors, WeightedRows.of(errors, errors.rows), observed, means, sign
    )
    exact = 2 * min(stats.poisson.cdf(events, 8), stats.poisson.sf(events - 1, 8))
    limits = np.nan_to_num(stats.gamma.ppf([0.025, 0.975], [events, events + 1]))
    assert 1000 * mean == pytest.approx(events - 8)
    assert pvalue == pytest.approx(exact, rel=0.35)
    assert [8 + 1000 * low, 8 + 1000 * high] == pytest.approx(limits, abs=0.4)
