import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest

from paribus import Explainer, ParibusError


def test_scores_have_the_largest_contributions(loans):
    table, risk = loans(size=700)
    model = lgb.LGBMClassifier(n_estimators=10, n_jobs=1, verbose=-1).fit(table, risk > 0)
    explainer = Explainer(model, table, risk > 0, reference="held-out")
    scores = explainer.score(table, reasons=2)
    pd.testing.assert_frame_equal(scores.filter(regex="^(?!reason_|contribution_)"), explainer.score(table))
    for at in (0, 699):
        first, second, *_ = explainer.contributions(explainer.row(at)).reasons()
        assert scores.loc[at, ["reason_1", "reason_2"]].tolist() == [first.variable, second.variable]
        assert scores.loc[at, "contribution_2"] == pytest.approx(second.contribution)
    with pytest.raises(ParibusError, match="reasons must be a whole number"):
        explainer.score(table, reasons=True)


def test_reasons_are_missing_where_there_are_none():
    table = pd.DataFrame({"start": np.arange(40.0), "end": np.arange(40.0) + 50, "unused": np.arange(40) % 3})

    def model(rows):
        return np.sqrt((rows["end"] - rows["start"]).where(rows["end"] > rows["start"]))

    rows = pd.DataFrame({"start": [5, 70, 9], "end": [90, 95, 1], "unused": 0})
    scores = Explainer(model, table, model(table) + table["unused"], reference="held-out").score(
        rows, reasons=3
    )
    assert scores.filter(like="reason_").notna().sum(axis=1).tolist() == [2, 0, 0]
    assert scores["problem"].notna().tolist() == [False, False, True]
