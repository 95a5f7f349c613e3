import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsRegressor

import paribus
from paribus.explain_core.data.folds import folds, is_late
from paribus.explain_core.data.table import ReferenceTable


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("periods", [None, 2, 7, 1000])
def test_no_refit_sees_a_held_out_group_or_a_later_row(rng, grouped, periods):
    table, y = ReferenceTable(pd.DataFrame({"x": rng.random(300)})), pd.Series(rng.random(300))
    y[::11] = np.nan
    groups = rng.integers(40, size=300) if grouped else None
    time = rng.integers(periods, size=300).astype(float) if periods else None
    plan = folds(table, y, stratify=False, groups=groups, time=time)
    for fit, held_out in plan:
        assert fit.any() and not (fit & (held_out | y.isna())).any()
        assert not grouped or set(groups[fit]).isdisjoint(groups[held_out])
        assert not periods or time[fit].max() < time[held_out].min()
    expected = is_late(time, y.notna().to_numpy()) if periods else y.notna()
    np.testing.assert_array_equal(sum(fold.held_out for fold in plan), expected)


def test_refits_keep_found_groups_together_until_told_otherwise(rng):
    who = np.repeat(np.arange(150), 6)
    table = (
        pd.DataFrame(rng.normal(size=(150, 3))[who]).assign(visit=rng.random(900) / 1000).rename(columns=str)
    )
    y = rng.normal(size=150)[who] + rng.normal(0, 0.1, 900)
    explainer = paribus.Explainer(KNeighborsRegressor(3).fit(table, y), table, y, reference="training")
    assert explainer.context.residuals.differences.std() > 1
    assert explainer.context.sampling.grouping.count == 150
    independent = explainer.with_independent_rows().context
    assert independent.residuals.differences.std() < 0.4 and independent.sampling.grouping is None


def test_with_time_only_later_rows_are_evidence(rng):
    table = pd.DataFrame({"x": rng.random(500)})
    y = table["x"] + np.arange(500) / 100 + rng.normal(0, 0.1, 500)
    model = KNeighborsRegressor().fit(table, y)
    explainer = paribus.Explainer(model, table, y, reference="training", time=np.arange(500))
    assert explainer.context.residuals.known.tolist() == [False] * 200 + [True] * 300
    assert explainer.diagnose(explainer.row(0)).neighbours.rows.min() >= 200
