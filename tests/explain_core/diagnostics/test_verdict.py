"""The verdict on tables with groups, time, weights or outliers, and of models that are off everywhere."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, QuantileRegressor

CHECKS = ["bias", "error", "stability", "support"]
MIDDLE = {"a": 0.4, "b": 0.4, "shop": "x"}


@pytest.fixture
def table(rng):
    return pd.DataFrame(rng.random((3000, 3)), columns=list("abc"))


def first(rows):
    return rows["a"]


def warnings(explainer, rows):
    return (explainer.score(rows)[CHECKS] == "warn").mean()


def test_a_sound_model_is_reliable_and_has_no_notes(make):
    diagnosis = make().diagnose(MIDDLE)
    assert diagnosis.verdict.status == "ok"
    assert diagnosis.verdict.summary == "The model is reliable for cases like this."
    assert diagnosis.notes == {}


def test_sentences_use_labels_and_units(make):
    explainer = make(
        edit=lambda table, y: pd.Series(y + 3 * (table["a"] > 0.8), name="rent"),
        labels={"a": "Floor area"},
        units={"rent": "€", "a": "m²"},
    )
    verdict = explainer.diagnose(MIDDLE | {"a": 1.2}).verdict
    assert verdict.status == "warn"
    assert verdict.summary.startswith("Take care with cases like this: predictions run too low")
    assert verdict.summary.endswith(", and no case in the data has this value of Floor area.")
    assert "€" in verdict.checks["bias"].summary
    assert "Floor area = 1.2 m² is outside" in verdict.checks["support"].message


@pytest.mark.parametrize("noise", ["Poisson", "proportional"])
def test_noise_that_grows_with_the_prediction_is_no_warning(held_out, rng, table, noise):
    def model(rows):
        return np.exp(5 * rows["a"])

    y = rng.poisson(model(table)) if noise == "Poisson" else model(table) * rng.gamma(9, 1 / 9, 3000)
    shares = warnings(held_out(model, table, y), table[table["a"] > 0.85])
    assert shares["error"] < 0.1 and shares["stability"] < 0.15


def test_large_errors_warn_however_common(held_out, rng, table):
    y = table["a"] + rng.normal(size=3000) * np.where(table["c"] > 0.65, 4, 1)
    explainer = held_out(first, table, y)
    assert warnings(explainer, table[:200].assign(c=0.9))["error"] > 0.9
    assert warnings(explainer, table[:200].assign(c=0.3))["error"] == 0


def test_class_weights_are_named_with_the_true_rate(held_out, rng, table):
    truth = expit(-2.5 + 2 * table["a"])
    y = (rng.random(3000) < truth).astype(int)
    explainer = held_out(LogisticRegression(class_weight={0: 1, 1: 2}).fit(table, y), table, y)
    scores = explainer.score(table[:300])
    assert (scores["bias"] == "warn").mean() > 0.9
    assert not (scores["bias"] == "ok").any()
    assert np.median(np.abs(scores["prediction"] + scores["bias_overall"] - truth[:300])) < 0.03
    diagnosis = explainer.diagnose(table[:1])
    assert "really average about" in diagnosis.verdict.checks["bias"].summary
    assert "class weights" in diagnosis.verdict.checks["bias"].message
    assert "too high throughout the data" in diagnosis.notes["overall_bias"]


def test_one_biased_region_does_not_make_every_row_warn(held_out, rng, table):
    explainer = held_out(first, table, table["a"] + rng.normal(size=3000) + (table["b"] > 0.7))
    assert warnings(explainer, table[table["b"] < 0.5])["bias"] < 0.12
    assert "not the same everywhere" in explainer.diagnose(table[:1]).notes["overall_bias"]


@pytest.mark.parametrize("quantile", [0.1, 0.5, 0.9])
def test_a_quantile_model_is_judged_by_its_quantile(held_out, rng, table, quantile):
    y = 3 * table["a"] + rng.exponential(size=3000)
    model = QuantileRegressor(quantile=quantile, alpha=0).fit(table[:800], y[:800])
    assert warnings(held_out(model, table[800:], y[800:]), table[:300])["bias"] < 0.12
    shifted = held_out(model, table[800:], y[800:] + 0.8)
    assert warnings(shifted, table[:300])["bias"] > 0.85
    assert np.isfinite(shifted.diagnose(table[:1]).bias_by_k.plot().data[0].y).all()


def test_rows_that_weigh_little_make_no_bias(held_out, rng, table):
    is_light = rng.random(3000) < 0.3
    y = table["a"] + rng.normal(size=3000) + 3 * is_light
    weighted = held_out(first, table, y, weights=np.where(is_light, 0.001, 1))
    assert (
        warnings(weighted, table[:300])["bias"]
        < 0.12
        < 0.8
        < warnings(held_out(first, table, y), table[:300])["bias"]
    )


@pytest.mark.parametrize(
    ("shift", "growth", "words"), [(0, 0, None), (0.8, 0, "too low"), (0, 1, "larger than in earlier rows")]
)
def test_drift_is_noted(held_out, rng, table, shift, growth, words):
    time = rng.random(3000)
    y = table["a"] + shift * (time - 0.5) + (1 + growth * time) * rng.normal(size=3000)
    diagnosis = held_out(first, table, y, time=time).diagnose(table[:1])
    assert words in diagnosis.notes["drift"] if words else "drift" not in diagnosis.notes
    assert ("drift" in diagnosis.verdict.summary) == bool(words)


@pytest.mark.parametrize("scale", [1e-160, 1e160])
def test_the_scale_of_the_outcome_changes_no_status(held_out, rng, table, scale):
    y = table["a"] + (rng.exponential(size=3000) - 1) * (1 + 3 * (table["c"] > 0.9)) + (table["b"] > 0.8)
    plain, scaled = (
        held_out(lambda rows, by=by: by * rows["a"], table, by * y).score(table[:200])[CHECKS]
        for by in (1, scale)
    )
    assert (plain[["bias", "error"]] == "warn").any().all()
    pd.testing.assert_frame_equal(plain, scaled)


def test_a_mistyped_outcome_changes_few_statuses_and_is_noted(held_out, rng, table):
    y = table["a"] + rng.normal(size=3000) + (table["b"] > 0.8)
    mistyped = held_out(first, table, y.mask(table.index == 7, 99_999))
    plain = held_out(first, table, y).score(table[:500])[CHECKS]
    assert (mistyped.score(table[:500])[CHECKS] != plain).any(axis=1).mean() < 0.02
    assert "99999 in row 7" in mistyped.diagnose(table[:1]).notes["outliers"]


@pytest.mark.parametrize("kind", ["number", "chance", "claims"])
@pytest.mark.parametrize("about", ["groups", "weights", "both"])
def test_scores_equal_diagnoses_with_groups_and_weights(make, rng, kind, about):
    both = {"groups": rng.integers(0, 70, 600), "weights": rng.lognormal(size=600)}
    explainer = make(kind, **both if about == "both" else {about: both[about]})
    rows = explainer.context.table.data
    batch = pd.concat([rows[:3], rows[3:6].assign(a=0.5).rename(lambda label: label + 5000)])
    one_by_one = pd.concat([explainer.diagnose(batch.iloc[[at]]).frame() for at in range(6)])
    pd.testing.assert_frame_equal(explainer.score(batch).drop(columns="problem"), one_by_one, rtol=1e-9)


@pytest.mark.parametrize(("transform", "inverse"), [("log", np.exp), ("log1p", np.expm1)])
def test_a_log_model_is_judged_on_its_own_scale(held_out, rng, table, transform, inverse):
    def model(rows):
        return 4 + 2 * rows["a"]

    logs = model(table) + rng.normal(0, 0.6, 3000)
    sound = held_out(model, table, inverse(logs), transform=transform)
    assert warnings(sound, table[:500])["bias"] < 0.1
    assert sound.diagnose(table[:1]).notes == {}

    scores = held_out(model, table, inverse(logs + 0.4), transform=transform).score(table[:200])
    assert (scores["bias"] == "warn").mean() > 0.95
    for figure in "bias_mean", "bias_overall":
        assert (scores[figure] / scores["prediction"]).median() == pytest.approx(np.expm1(0.4), abs=0.06)
