import numpy as np
import pandas as pd
import pytest

import paribus

TABLE = pd.DataFrame({"x": [1.0, 2, 3, 4], "years": [0.5, 1, 0, 2], "day": ["2020-01-02", "2020-01-01"] * 2})
Y = [1, 0, 0, 1]


def explain(**settings):
    return paribus.Explainer(lambda rows: rows["x"] / 4, TABLE, Y, reference="held-out", **settings).context


def test_outcomes_are_per_unit_of_exposure():
    context = explain(exposure="years", weights=[2, 2, 2, 1])
    np.testing.assert_array_equal(context.residuals.observed, [2, 0, np.nan, 0.5])
    assert context.sampling.weights.tolist() == [1, 2, 0, 2]
    assert context.table.names == ["x", "day"]


def test_a_named_column_stays_a_variable_if_the_model_needs_it():
    assert "x" in explain(time="x").table.names


def test_times_may_be_iso_dates_as_text():
    assert np.diff(explain(time="day").sampling.time).tolist() == [-1, 1, -1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"weights": "w"}, "weights names 'w', but the data's columns are 'x'"),
        ({"weights": [1, -1, 1, 1]}, "row 1 has -1"),
        ({"exposure": [1, 1, None, 1]}, "row 2 has nan"),
        ({"weights": [0, 0, 0, 0]}, "is 0 in every row"),
        ({"groups": [1, 2]}, "groups has 2 values, but the data has 4 rows"),
        ({"groups": [1, 1, 1, 1]}, "all rows in one group"),
        ({"time": ["May", "June", "May", "May"]}, "not 'May'"),
        ({"time": [1, None, 2, 3]}, "missing in row 1"),
        ({"exposure": "years", "task": "classification"}, "use weights"),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(paribus.ParibusError, match=message):
        explain(**settings)
