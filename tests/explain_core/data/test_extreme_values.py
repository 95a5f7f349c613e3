"""Values at the limit of their dtype stop neither a report nor a scan."""

import numpy as np
import pandas as pd
import pytest

import paribus

RNG = np.random.default_rng(0)
X = pd.DataFrame({"a": RNG.normal(size=200), "b": RNG.normal(size=200)})
DAYS = pd.Series(pd.date_range("2020-01-01", periods=200))
LARGEST = np.finfo(float).max


def with_ends(values, low, high):
    return values.mask(X["b"] > 0, high).mask(X.index == 1, low)


COLUMNS = {
    "nanoseconds": with_ends(DAYS.astype("datetime64[ns]"), pd.Timestamp.min, pd.Timestamp.max),
    "year 9999": with_ends(
        DAYS.astype("datetime64[us]"), DAYS[0], pd.Timestamp("9999-12-31 23:59:59.999999")
    ),
    "durations": with_ends((DAYS - DAYS[0]).astype("timedelta64[ns]"), pd.Timedelta.min, pd.Timedelta.max),
    "infinite": pd.Series(np.inf, X.index),
    "largest float": with_ends(X["b"], -LARGEST, LARGEST),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_report_and_scan(name, tmp_path):
    data, y = X.assign(c=COLUMNS[name]), X["a"] + 4 * (X["b"] > 0)
    explainer = paribus.Explainer(lambda rows: rows["a"], data, y, reference="held-out")
    paribus.report(explainer, explainer.row(int(X["b"].argmax())), tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size
    assert len(explainer.scan().frame())
    assert (explainer.profile(explainer.row(1), "c").frame()["prediction"] == X["a"][1]).all()
