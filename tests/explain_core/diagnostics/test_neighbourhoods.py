import numpy as np
import pandas as pd
import pytest

import paribus
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods


def around(explainer, rows, k=50):
    context = explainer.context
    return Neighbourhoods(context, context.observe(rows), k, context.metric("gower"))


def grouped(rows, groups):
    rng = np.random.default_rng(0)
    who = rng.integers(groups, size=rows)
    table = pd.DataFrame({"a": rng.random(groups)[who], "b": rng.random(rows)})
    y = np.where(who == 3, np.nan, rng.normal(size=rows))
    return paribus.Explainer(lambda rows: rows["a"], table, y, reference="held-out", groups=who), table, who


@pytest.mark.parametrize(("rows", "groups"), [(900, 120), (900, 25), (30, 12)])
def test_independent_neighbours_are_the_nearest_row_of_each_other_group(rows, groups):
    explainer, table, who = grouped(rows, groups)
    for row in range(8):
        found = around(explainer, table.iloc[[row]]).independent.rows[0]
        ordered = around(explainer, table.iloc[[row]], rows).rows[0]
        firsts = pd.Series(who[ordered], ordered).drop_duplicates()
        assert found.tolist() == firsts.index[firsts != who[row]][:50].tolist()


def test_every_large_group_is_reached_however_far():
    explainer, table, who = grouped(6000, 25)
    rows = around(explainer, table[:20].assign(b=0.5)).independent.rows
    assert (np.sort(who[rows], axis=1) == np.delete(np.arange(25), 3)).all()


def test_two_groups_leave_one_independent_neighbour():
    explainer, table, _ = grouped(40, 2)
    assert around(explainer, table[:3]).independent.rows.shape == (3, 1)


def test_independent_rows_keep_their_neighbours(make):
    explainer = make()
    neighbourhoods = around(explainer, explainer.context.table.data[:3])
    assert neighbourhoods.independent is neighbourhoods
