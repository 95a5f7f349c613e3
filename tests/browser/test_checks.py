"""The checks' plain sentences, their figures, and the note on groups."""

import numpy as np
import pandas as pd

import paribus
from paribus.callbacks.review import Review


def test_figures_unfold_and_found_groups_can_be_undone(serve, visit):
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(150), 6)
    table = pd.DataFrame({"dose": rng.random(900)}, index=pd.Index(patient, name="patient"))
    y = table["dose"].to_numpy() + rng.normal(size=150)[patient] + rng.normal(0, 0.2, 900)
    explainer = paribus.Explainer(lambda rows: rows["dose"], table, y, reference="held-out")
    board = visit(serve(Review([explainer])))
    assert "900 rows form 150 groups" in board.text("#checks")
    assert "mean distance" not in board.text("#checks")

    board.press("Show the figures")
    assert "from 50 different groups" in board.text("#checks")

    board.press("Treat the rows as independent")
    assert board.link["independent"] == ["1"]
    assert "in 50 similar cases" in board.text("#checks")

    board.press("Look for groups again")
    assert "independent" not in board.link and "150 groups" in board.text("#checks")
