"""Groups, time, weights and exposure on the command line, with a saved model and with none."""

import json

import joblib
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from click.testing import CliRunner

from paribus.cli import main
from paribus.opening import review_table


@pytest.fixture(scope="module")
def policies():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"power": rng.uniform(0, 1, 1500), "years": rng.choice([0.1, 1, 5], 1500)})
    return table.assign(claims=rng.poisson(np.exp(table["power"]) * table["years"]))


@pytest.mark.parametrize("reference", ["held-out", "training"])
def test_an_exposure_glm_speaks_per_unit(policies, tmp_path, reference):
    model = smf.glm(
        "claims ~ power", policies, family=sm.families.Poisson(), exposure=policies["years"]
    ).fit()
    joblib.dump(model, tmp_path / "glm.joblib")
    policies.to_csv(tmp_path / "policies.csv", index=False)
    files = [str(tmp_path / "policies.csv"), "--model", str(tmp_path / "glm.joblib")]
    options = f"--target claims --exposure Years --reference {reference} --row 2 --json".split()
    answer = json.loads(CliRunner().invoke(main, ["diagnose", *files, *options]).stdout)
    assert answer["prediction"] == pytest.approx(model.predict(policies[2:3], exposure=[1]).iloc[0])
    assert answer["observed"] == pytest.approx(policies["claims"][2] / policies["years"][2])
    assert answer["interval"]


def test_baselines_learn_the_rate(policies):
    for explainer in review_table(policies, "claims", exposure="years").explainers:
        assert explainer.context.table.names == ["power"]
        assert explainer.predict(policies).mean() == pytest.approx(np.e - 1, rel=0.06)
        assert explainer.context.why_no_evidence is None


@pytest.mark.parametrize("settings", [{}, {"groups": "patient"}, {"id_column": "patient"}])
def test_the_baseline_forest_is_not_flattered_by_repeat_visits(settings):
    rng = np.random.default_rng(1)
    who = np.repeat(np.arange(100), 8)
    table = pd.DataFrame(rng.normal(size=(100, 3))[who], columns=[*"abc"])
    table = table.assign(y=rng.normal(size=100)[who] + rng.normal(0, 0.1, 800), patient=who)
    context = review_table(table, "y", challenger=False, **settings).explainers[0].context
    assert context.residuals.differences.std() > 0.9 * table["y"].std()
    assert context.sampling.grouping.count == 100
