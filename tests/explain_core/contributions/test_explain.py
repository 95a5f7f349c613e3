"""What observations are compared with, and how the result reads."""

import numpy as np
import pandas as pd
import pytest

from paribus import Explainer, ParibusError
from paribus.explain_core.contributions.wording import because
from paribus.explain_core.models.target import Target


def risk(rows):
    return 3 * rows["debt"] + rows["income"] + 2 * (rows["town"] == "Bath")


def test_a_hundred_rows_stand_for_many_whatever_their_order(loans):
    table, y = loans(size=5000)
    weights = np.where(table.debt > 0, 3.0, 1.0)
    found = Explainer(risk, table, y, weights=weights).contributions(table[:1])
    parts = np.column_stack([table.income, 3 * table.debt, 2 * (table.town == "Bath")])
    expected = parts[0] - np.average(parts, axis=0, weights=weights)
    assert found.baselines[0] == pytest.approx(np.average(risk(table), weights=weights), abs=0.005)
    # A random hundred would be off by a tenth of a standard deviation.
    assert (np.abs(found.values[0, [0, 1, 3]] - expected) < 0.025 * parts.std(axis=0)).all()
    backwards = Explainer(risk, table[::-1], y[::-1], weights=weights[::-1]).contributions(table[:1])
    np.testing.assert_allclose(backwards.values, found.values, atol=1e-12)


def test_a_large_table_is_sampled(loans):
    table, asked = loans(size=60_000)[0], []
    Explainer(lambda rows: asked.append(len(rows)) or risk(rows), table).contributions(table[:1])
    assert sum(asked) < 30_000


def test_each_observation_has_its_own_neighbours(loans):
    table, _ = loans()
    explainer = Explainer(risk, table)
    found = explainer.contributions(table[:3], "neighbours", k=7, metric="gower")
    for at in range(3):
        near = table.iloc[explainer.neighbours(explainer.row(at), k=7).rows]
        assert found.baselines[at] == pytest.approx(risk(near).mean())
        assert found.values[at, 0] == pytest.approx(table.income[at] - near.income.mean())


def test_the_frame_has_each_observations_variables_largest_first(loans):
    table, _ = loans()
    rows = table[:2].set_axis(["first", "second"])
    frame = Explainer(risk, table).contributions(rows).frame()
    assert list(frame) == ["observation", "variable", "value", "contribution", "baseline"]
    for label, part in frame.groupby("observation"):
        assert part["contribution"].abs().is_monotonic_decreasing
        assert dict(zip(part["variable"], part["value"], strict=True)) == rows.loc[label].to_dict()


def test_an_observation_has_no_reasons_against_itself(loans):
    explainer = Explainer(risk, loans()[0])
    found = explainer.contributions(explainer.row(3), against=explainer.row(3))
    assert not found.values.any() and not found.reasons()
    assert found.summary == "No variable moves it from the baseline."


def test_gaps_and_new_levels_can_be_mixed():
    table = pd.DataFrame({"count": [1, 2, 3], "town": pd.Categorical(list("aab")), "note": ["x", None, "y"]})

    def model(rows):
        return rows["count"].fillna(10) + 100 * (rows["town"] == "new") + 3 * rows["note"].isna()

    found = Explainer(model, table).contributions({"count": None, "town": "new", "note": None})
    np.testing.assert_allclose(found.values[0], [8, 100, 2])


@pytest.mark.parametrize("against", ["similar", 3, None])
def test_an_unknown_comparison_is_refused_with_the_valid_ones(against, loans):
    explainer = Explainer(risk, loans()[0])
    with pytest.raises(ParibusError, match='"all", "neighbours" or an observation'):
        explainer.contributions(explainer.row(0), against)


def test_a_refused_mix_quotes_no_other_row():
    def model(rows):
        if (wrong := rows["end"] < rows["start"]).any():
            raise ValueError(f"ends at {rows['end'][wrong].iloc[0]}")
        return rows["end"] - rows["start"]

    explainer = Explainer(model, pd.DataFrame({"start": [1, 80], "end": [77, 90]}))
    with pytest.raises(ParibusError, match="refuses some mixes") as caught:
        explainer.contributions(explainer.row(1))
    assert "77" not in str(caught.value) and "ends at 77" in str(caught.value.__cause__)


def test_no_rows_are_refused(loans):
    table, _ = loans()
    with pytest.raises(ParibusError, match="at least one observation"):
        Explainer(risk, table).contributions(table[:0])
    with pytest.raises(ParibusError, match="no row to compare with"):
        Explainer(risk, table).contributions(table[:1], against=table[:0])


def test_the_sentence_names_reasons_on_the_predictions_side():
    reasons = [("age", 0.1), ("debt", -0.08), ("income", -0.07), ("town", -0.005)]
    assert because(Target("probability"), reasons) == (
        "Mostly because of debt (−8 points) and income (−7), despite age (+10)."
    )
    assert because(Target("value"), [(name, 1.0) for name in "abcdefg"]).startswith(
        "Partly because of a (+1), b"
    )


@pytest.mark.parametrize("width", [400, 1000])
def test_the_waterfall_runs_from_the_baseline_to_the_prediction(width):
    from paribus.explain_core.plots.contributions import waterfall_figure

    table = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 20))).add_prefix("<b>")
    found = Explainer(lambda rows: rows.sum(axis=1), table).contributions(table[:2])
    bars = waterfall_figure(found, 1, width)["data"][0]
    ends = np.add(bars["base"], bars["x" if bars["orientation"] == "h" else "y"])
    np.testing.assert_allclose([found.baselines[1], *ends], [*bars["base"], found.predictions[1]])
    assert len(ends) < 20
    assert "&lt;b&gt;" in str(found.plot(1).layout)
    with pytest.raises(ParibusError, match="Choose from 0, 1"):
        found.plot(2)
