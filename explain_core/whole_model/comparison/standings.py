"""Ranks the models on some rows: all of them, or an observation's neighbours."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.statistics.mean_test import ALPHA, MIN_NEIGHBOURS, WIDEST, critical_t
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.whole_model.comparison.contest import Contest, contest_of
from paribus.explain_core.whole_model.comparison.result import Comparison, Standing

#: Neighbours that are expected to hold fewer events than the first number are widened to hold the second.
_MIN_EVENTS, _ENOUGH_EVENTS = 5, 20


def compare_on(contexts: Sequence[Context], rows: Positions) -> Comparison:
    """Which model has the smaller loss on the reference rows at these positions."""
    return _ranked(contest_of(contexts), np.asarray(rows, dtype=np.intp), is_local=True)


def compare_near(contexts: Sequence[Context], neighbourhoods: Neighbourhoods) -> Comparison:
    """On one observation's independent neighbours. If they can't tell, it carries the result on all rows."""
    contest, near = contest_of(contexts), neighbourhoods.independent
    rows, events = near.rows[0], _event_rates(*contexts)
    if events is not None and len(rows) >= MIN_NEIGHBOURS and np.nansum(events[rows]) < _MIN_EVENTS:
        # The predictions set the size, and not the outcomes, so the test keeps its level.
        wider = near.nearest(max(len(rows), min(WIDEST, near.available // 2)))[0]
        rows = wider[: max(len(rows), int(np.nancumsum(events[wider]).searchsorted(_ENOUGH_EVENTS)) + 1)]
    local = _ranked(contest, rows, is_local=True)
    return local if local.best is not None else replace(local, overall=on_all_rows(*contexts))


@once_per_context
def on_all_rows(first: Context, *others: Context) -> Comparison:
    contest = contest_of([first, *others])
    return _ranked(contest, contest.rows, is_local=False)


@once_per_context
def _event_rates(first: Context, *others: Context) -> Floats | None:
    """How likely the models find it that each row is off the commonest outcome, where that is rare."""
    residuals, predicted = (
        first.residuals,
        np.mean([one.residuals.predicted for one in (first, *others)], axis=0),
    )
    if first.target.is_probability:
        return np.asarray(np.minimum(predicted, 1 - predicted))
    if not 0 < residuals.share_off_mode < 0.5:
        return None
    heights = np.abs(predicted - np.nanmedian(residuals.observed))
    rates: Floats = residuals.share_off_mode * heights / (np.nanmean(heights) or 1)
    return rates


def _ranked(contest: Contest, rows: Positions, *, is_local: bool) -> Comparison:
    first, rows = contest.contexts[0], rows[contest.known[rows]]
    if not len(rows):
        raise ParibusError(
            f"A comparison needs {'neighbours' if is_local else 'rows'} with an outcome, but there are none."
        )
    errors = [contest.error(model, rows) for model in range(len(contest.labels))]
    leader, *others = np.argsort(errors, kind="stable").tolist()
    wider = float(stdtrit(len(rows) - 1, 1 - ALPHA / 2 / len(others))) / critical_t(len(rows) - 1)

    def standing(model: int) -> Standing:
        own = Standing(contest.labels[model], contest.rmse(model, rows), errors[model])
        if model == leader:
            return own
        mean, low, high, pvalue = contest.test(leader, model, rows)
        mean, low, high = (
            contest.in_own_units(mean + wider * (end - mean) if end != mean else mean)
            for end in (mean, low, high)
        )
        return replace(
            own, difference=mean, low=low, high=high, pvalue=float(np.minimum(1, len(others) * pvalue))
        )

    standings = tuple(map(standing, (leader, *others)))
    return Comparison(first.label, first.target, rows, standings, is_local, contest.quantile)
