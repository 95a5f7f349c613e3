import numpy as np
import pandas as pd

from paribus.explain_core.data.relations import exact_relations
from paribus.explain_core.data.table import ReferenceTable


def texts(rows):
    return sorted(one.text for one in exact_relations(ReferenceTable(rows)))


def test_totals_and_one_hot_columns_are_found_apart(rng):
    rows = pd.DataFrame(rng.lognormal(5, 1, (600, 4)), columns=[*"abcd"])
    rows = rows.assign(total=rows["a"] + rows["b"], inches=rows["c"] / 2.5 + 3).round(2)
    rows["town"] = rng.choice([*"xyz"], 600, p=[0.7, 0.29, 0.01])
    rows.loc[::9, "a"] = np.nan
    rows.loc[100:, "d"] = np.nan
    assert texts(pd.get_dummies(rows)) == [
        "exactly one of town_x, town_y, town_z is set",
        "inches = 0.4 × c + 3",
        "total = a + b",
    ]


def test_coincidences_are_no_relations(rng):
    rows = pd.DataFrame(rng.normal(size=(300, 3)), columns=[*"abc"])
    rare = (rows.index == 5) * 1.0
    assert texts(rows.assign(near=rows["a"] + rng.normal(0, 0.02, 300), pool=rare, pool_area=40 * rare)) == []
    assert texts(pd.DataFrame(rng.normal(size=(30, 40)))) == []
