import numpy as np
import pandas as pd
import pytest

import paribus

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame({"total": 0, "a": RNG.integers(0, 90, 201) ** 2, "b": RNG.integers(0, 900, 201)})
TABLE["total"] = TABLE["a"] + TABLE["b"]
TABLE = TABLE.join(pd.get_dummies(RNG.choice(list("xyz"), 201, p=[0.27, 0.45, 0.28]), dtype=int))
TABLE["job"] = pd.Categorical(RNG.choice(["cook", "pilot"], 201, p=[0.2, 0.8]))
TABLE["pool"] = np.where(RNG.random(201) < 0.1, 5.0, np.nan)
TABLE["since"] = pd.date_range("2020-01-01", periods=201)
EXPLAINER = paribus.Explainer(lambda rows: rows["total"] + rows["y"], TABLE)


def test_a_new_case_is_typical_where_nothing_is_given():
    case = EXPLAINER.new_case({"a": 7})
    assert case.drop(["total", "pool"]).to_dict() == {
        "a": 7,
        "b": TABLE["b"].median(),
        "x": 0,
        "y": 1,
        "z": 0,
        "job": "pilot",
        "since": TABLE["since"][100],
    }
    assert pd.isna(case["pool"])
    assert EXPLAINER.predict(case).tolist() == [7 + TABLE["b"].median() + 1]


def test_typical_values_give_way_to_the_known_ones():
    assert EXPLAINER.new_case(z=1)[["x", "y", "z"]].tolist() == [0, 0, 1]
    assert EXPLAINER.new_case(y=0)[["x", "z"]].sum() == 1
    assert EXPLAINER.new_case(total=50, a=20)["b"] == 30
    assert EXPLAINER.new_case(total=1, a=20, b=30)["total"] == 1


def test_a_new_case_is_no_row_even_if_it_has_a_rows_values():
    assert EXPLAINER.neighbours(EXPLAINER.new_case(TABLE.iloc[0]), k=1).rows.tolist() == [0]


@pytest.mark.parametrize(("known", "said"), [({"aa": 1}, "no variable 'aa'"), ({"a": "many"}, "'many'")])
def test_bad_values_are_refused(known, said):
    with pytest.raises(paribus.ParibusError, match=said):
        EXPLAINER.new_case(known)


def test_typical_values_go_together():
    rng = np.random.default_rng(0)
    owns = rng.random(2000) < 0.6
    # Only tenants pay the amounts around the median.
    costs = np.where(owns, rng.choice([35, 75], 2000), rng.integers(45, 65, 2000))
    table = pd.DataFrame({"home": np.where(owns, "owns", "rents"), "costs": costs})
    explainer = paribus.Explainer(lambda rows: rows["costs"], table)
    case = explainer.new_case()
    assert case["home"] == "owns" and case["costs"] in (35, 75)
