import numpy as np
import pandas as pd
import pytest

import paribus


def marks_at(explainer, row, name, values):
    return explainer.plausible(row, name, grid={name: values}).frame().set_index("value").loc[values]


@pytest.mark.parametrize("shape", ["random", "normal", "lognormal"])
def test_values_far_off_a_line_are_marked_among_unrelated_columns(shops, rng, zero, shape):
    x = getattr(rng, shape)(size=440)
    table = shops(440, unrelated=20).assign(x=x, y=x + 0.05 * x.std() * rng.normal(size=440))
    explainer, far, own = paribus.Explainer(zero, table[:400]), [], []
    for row in table[400:].to_dict("records"):
        marks = explainer.plausible(row, "y").marks["y"]
        off = np.abs(marks.grid.codes - row["x"]) > x.std()
        far += [conflict == "x" for conflict in marks.conflicts[off]]
        own += marks.plausible[marks.grid.codes == row["y"]].tolist()
    assert np.mean(far) >= 0.95
    assert len(own) == 40
    assert np.mean(own) >= 0.9


def test_rare_values_of_independent_columns_are_not_marked(shops, rng, zero):
    table = shops(1000, unrelated=10).assign(
        tail=rng.lognormal(0, 2, 1000), plan=rng.choice([*"abc"], 1000, p=[0.9, 0.095, 0.005])
    )
    explainer = paribus.Explainer(zero, table)
    assert all(explainer.plausible(explainer.row(row)).frame()["plausible"].all() for row in range(10))


def test_levels_and_gaps_conflict(rng, zero):
    garage = rng.choice(["attached", "detached", None], 600)
    table = pd.DataFrame({"garage": garage, "area": np.where(pd.isna(garage), 0, rng.integers(10, 60, 600))})
    explainer = paribus.Explainer(zero, table)
    found = marks_at(explainer, {"garage": None, "area": 0}, "area", [0, 40])
    assert found["conflicts_with"].tolist() == [None, "garage"]
    levels = explainer.plausible({"garage": "attached", "area": 40}).marks["garage"]
    assert levels.plausible.tolist() == [True, True, False]


def test_a_tail_that_a_level_never_reaches_is_marked(rng, zero):
    cheap = rng.random(2000) < 0.6
    fare = np.where(
        cheap, rng.uniform(5, 70, 2000), rng.uniform(5, 70, 2000) * rng.choice([1, 7], 2000, p=[0.9, 0.1])
    )
    explainer = paribus.Explainer(zero, pd.DataFrame({"cheap": cheap, "fare": fare}))
    assert marks_at(explainer, {"cheap": True, "fare": 20}, "fare", [60, 400])["plausible"].tolist() == [
        True,
        False,
    ]
    assert marks_at(explainer, {"cheap": False, "fare": 20}, "fare", [60, 400])["plausible"].all()


@pytest.mark.parametrize("rows", [1, 3, 1200])
def test_every_kind_of_column_is_judged(awkward, zero, rows):
    explainer = paribus.Explainer(zero, awkward[:rows])
    result = explainer.plausible({**explainer.row(0), "id": "new", "income": None})
    assert set(result.frame()["variable"]) == set(awkward.columns)
    assert {name for name, marks in result.marks.items() if not marks.plausible.all()} == (
        {"opened", "zoned"} if rows == 1200 else set()
    )
    assert "<b>" not in str(result.plot().layout.yaxis.ticktext)
