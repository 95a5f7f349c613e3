"""Stability: how far the neighbours' predictions lie from the observation's, ranked among typical rows."""

from collections.abc import Mapping

import numpy as np

from paribus.explain_core.diagnostics.baseline import UNUSUAL, baseline, rank, why_no_rank
from paribus.explain_core.diagnostics.checks.base import (
    Findings,
    Status,
    above,
    amounts,
    is_high,
    share,
    unit,
)
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods

QUESTION = "Do similar cases get similar predictions?"


def measure(here: Neighbourhoods) -> Findings:
    if obstacle := why_no_rank(here):
        return Findings.blocked(here, ("spread", "usual", "rank"), obstacle)
    theirs, own = here.context.reference_predictions[here.rows], here.predictions
    spread, elsewhere = (
        np.abs(theirs - own[:, None]).mean(axis=1),
        baseline(here.context, here.metric, here.size).spread(here.size),
    )
    # A model may round one row differently from a whole table.
    spread[spread <= 1e-12 * np.abs(own)] = 0
    ranks = rank(spread, elsewhere)
    figures = {"spread": spread, "usual": np.full(len(here), np.median(elsewhere)), "rank": ranks}
    return Findings.of(ranks > UNUSUAL, figures)


def describe(here: Neighbourhoods, status: Status, figures: Mapping[str, float]) -> str:
    spread, usual = amounts(here, figures["spread"], figures["usual"])
    size = f"{spread}{unit(here)} from this one on average, against a usual {usual}"
    if status == "warn":
        return f"Similar cases get unusually different predictions: {size} {above(figures['rank'])}."
    if not figures["spread"]:
        return "Similar cases all get the same prediction as this one."
    if is_high(figures["spread"], figures["usual"]):
        return f"Predictions for similar cases differ widely, as in {share(figures['rank'])}: {size}."
    return f"Predictions for similar cases are not unusually different: {size}."
