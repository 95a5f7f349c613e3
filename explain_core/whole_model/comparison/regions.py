"""The regions where one model beats another: found on one half of the rows, and confirmed on the other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.statistics.mean_test import ALPHA, Tested
from paribus.explain_core.utils.arrays import Positions
from paribus.explain_core.whole_model.comparison.comparable import require_comparable
from paribus.explain_core.whole_model.comparison.contest import Contest, contest_of
from paribus.explain_core.whole_model.comparison.result import Advantage, Comparison
from paribus.explain_core.whole_model.comparison.standings import on_all_rows
from paribus.explain_core.whole_model.scan.result import MIN_ROWS
from paribus.explain_core.whole_model.scan.rules import Rule, subsets
from paribus.explain_core.whole_model.scan.search import Signal, winsorised
from paribus.explain_core.whole_model.scan.splits import Split, meeting, splits
from paribus.explain_core.whole_model.subset import rule_text

#: With very many rows, anything is significant. A smaller share of the rival's loss is not worth showing.
_MIN_GAIN = 0.01
_MAX_PER_PAIR = 3


def compare_overall(contexts: Sequence[Context]) -> Comparison:
    """On all rows, with the regions where the leader beats each other model, and where each beats it."""
    require_comparable(contexts)
    return _with_regions(*contexts)


@once_per_context
def _with_regions(first: Context, *others: Context) -> Comparison:
    contest, overall = contest_of([first, *others]), on_all_rows(first, *others)
    # A column that no model reads may be known only after the outcome, and would then favour one of them.
    columns = {name: column for one in contest.contexts for name, column in one.table.columns.items()}
    parts = splits(first, list(columns.values()), contest.known, contest.groups)
    leader, *rest = (contest.labels.index(one.model) for one in overall.standings)
    candidates = [
        (found.squared_z, pair, part, found.rule)
        for other in rest
        for pair in ((leader, other), (other, leader))
        for part in parts
        for found in part.candidates(_signal(contest, *pair, part.searched))
        if found.rule
    ]
    level, regions = ALPHA / max(len(candidates), 2), list[Advantage]()
    for _, pair, part, rule in sorted(candidates, key=lambda candidate: -candidate[0]):
        alike = [one for one in regions if (one.model, one.rival) == tuple(contest.labels[at] for at in pair)]
        if len(alike) < _MAX_PER_PAIR and (found := _confirmed(contest, pair, part, rule, level)):
            covered = np.isin(
                found.rows, np.concatenate([found.rows[:0], *(one.rows for one in alike)]), kind="table"
            )
            regions += [found] * bool(covered.mean() < 0.5)
    return replace(overall, regions=tuple(sorted(regions, key=lambda one: contest.labels.index(one.model))))


def _signal(contest: Contest, model: int, rival: int, rows: Positions) -> Signal:
    weights = contest.weighted(rows).weights
    values = winsorised(weights * (contest.losses(rival, rows) - contest.losses(model, rows)))
    # Half of the variance is each row's own, since losses differ little where the models agree.
    return Signal(values, (values**2 + np.mean(values**2)) / 2, weights, only_positive=True)


def _confirmed(
    contest: Contest, pair: tuple[int, int], part: Split, rule: Rule, level: float
) -> Advantage | None:
    def judged(rule: Rule) -> tuple[Rule, Positions, Tested] | None:
        kept = part.kept[part.meets(rule)]
        if len(kept) < MIN_ROWS:
            return None
        tested, loss = contest.test(*pair, kept), contest.weighted(kept).mean(contest.losses(pair[1], kept))
        return (
            (rule, kept, tested) if tested.effect > _MIN_GAIN * loss and tested.pvalue / 2 < level else None
        )

    if (found := judged(rule)) is None:
        return None
    shorter = part.pruned(rule, _signal(contest, *pair, part.kept), 1)
    rule, kept, tested = (judged(shorter) if shorter != rule else None) or found
    if not rule:
        return None
    model, rival = (contest.labels[one] for one in pair)
    error, rival_error = (contest.error(one, kept) for one in pair)
    difference, low, high = map(contest.in_own_units, tested[:3])
    conditions, rows = subsets(rule), contest.rows[meeting(rule, contest.rows)]
    return Advantage(
        model, rival, rule_text(conditions), conditions, rows, error, rival_error, difference, low, high
    )
