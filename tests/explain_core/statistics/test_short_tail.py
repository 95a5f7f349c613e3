import numpy as np
import pandas as pd
import pytest
from scipy import stats

from paribus.explain_core.diagnostics.prediction_errors import prediction_errors
from paribus.explain_core.statistics.short_tail import short_tail_pvalue


@pytest.mark.parametrize("mean", [0.6, 0.45])
def test_it_is_close_to_the_exact_tail_of_exponential_noise(rng, held_out, zero, mean):
    y = stats.expon.ppf((rng.permutation(20_000) + 0.5) / 20_000)
    y[:40] *= mean / y[:40].mean()
    errors = prediction_errors(held_out(zero, pd.DataFrame({"a": rng.random(20_000)}), y - 1).context)
    exact = 2 * stats.gamma.cdf(40 * mean, 40)
    assert short_tail_pvalue(errors, np.arange(40)) == pytest.approx(exact, rel=0.25)
    assert short_tail_pvalue(errors, np.flatnonzero(y > 3)) == 0
