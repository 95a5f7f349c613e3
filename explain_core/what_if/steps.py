"""The new values that a person could be told to reach: round, and written as the column's own are."""

import math
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.data.columns import CategoryColumn, Column
from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.caching import Cache

_MAX_LEVELS = 1_000
_EVEN_STEPS = 200
_QUANTILES = 50
_SAMPLE = 1_000
#: A column with this few values, each seen this often on average, takes no others: a term of 36 or 60.
_MAX_DISCRETE, _MIN_REPEATS = 12, 10
#: Parts of a day, from half of it down to a millisecond.
_PER_DAY = (2, 4, 24, 48, 144, 288, 1440, 2880, 8640, 17_280, 86_400, 864_000, 8_640_000, 86_400_000)


@dataclass(frozen=True, eq=False)
class Steps:
    column: Column
    #: Numbers and dates ascend over the observed range. Levels come commonest first.
    codes: Floats
    #: All of the column's values are multiples of this. It is 0 if they have any number of digits.
    resolution: float = 0.0
    #: Whether there are values between those codes.
    is_continuous: bool = False
    median: float = math.nan

    def between(self, low: float, high: float, count: int) -> Floats:
        """The multiples of one round step from `low` to `high`: at most `count`, and about half at least."""
        step = max(_round_step(self.column, (high - low) / count), self.resolution)
        return self.stored(_times(np.arange(np.ceil(low / step - 1e-4), high / step + 1e-4), step))

    def inside(self, end: float, direction: int) -> float:
        """The closest value that the column could hold, at `end` or past it in that direction."""
        if not (step := self.resolution):
            return end
        return float(self.stored(_times(direction * np.ceil([direction * end / step - 1e-4]), step))[0])

    def stored(self, codes: Floats) -> Floats:
        """The codes after the column's dtype has rounded them."""
        column = self.column
        return codes if column.dtype in (np.float64, np.int64) else column.encode(column.decode(codes))


def steps_of(context: Context, name: Hashable) -> Steps:
    return _known_steps(context).get(name, lambda: _find_steps(context, name))


@once_per_context
def _known_steps(context: Context) -> Cache[Steps]:
    return Cache(len(context.table.names))


def _find_steps(context: Context, name: Hashable) -> Steps:
    table, column = context.predictor.usable_table, context.table.columns[name]
    if isinstance(usable := table.columns[name], CategoryColumn):
        commonest = usable.commonest(_MAX_LEVELS)
        return Steps(column, column.encode(usable.decode(commonest[usable.counts[commonest] > 0] * 1.0)))
    known = np.sort(table.sample_known(name))
    distinct, (low, high) = np.unique(known), usable.bounds
    if not len(known):
        return Steps(column, known)
    median = float(known[len(known) // 2])
    if low == high or len(distinct) <= min(_MAX_DISCRETE, len(known) / _MIN_REPEATS):
        return Steps(column, np.union1d(distinct, [low, high]), median=median)
    steps = Steps(column, known, _resolution(table, usable), True)
    # Even steps miss a skewed column's dense part, and quantiles its tail.
    quantiles = np.unique(known[np.linspace(0, len(known) - 1, _QUANTILES).astype(int)])
    even = steps.between(low, high, _EVEN_STEPS)
    last = _power_of_ten((high - low) / 1000)
    ends = [steps.inside(low, 1), steps.inside(high, -1)]
    if not steps.resolution:
        ends = _times(np.array([np.ceil(low / last), np.floor(high / last)]), last).tolist()
    codes = np.union1d(even, steps.stored(np.append(_rounded_apart(quantiles, steps), ends)))
    return Steps(column, codes[(codes >= low) & (codes <= high)], steps.resolution, True, median)


def _rounded_apart(ascending: Floats, steps: Steps) -> Floats:
    """Each value with just enough digits to differ from its neighbours."""
    distances = np.diff(ascending)
    room = np.minimum(np.append(distances, np.inf), np.append(np.inf, distances))
    sizes = [max(_round_step(steps.column, one / 3), steps.resolution) for one in room[np.isfinite(room)]]
    return np.array(
        [_times(np.round(code / step), step) for code, step in zip(ascending, sizes, strict=False)]
    )


def _resolution(table: ReferenceTable, column: Column) -> float:
    """The largest power of ten, or unit of time, of which nearly all values are multiples."""
    sample = np.unique(column.codes[table.shuffled[:_SAMPLE]])
    sample, span = sample[~np.isnan(sample)], column.bounds[1] - column.bounds[0]
    if column.kind == "number":
        # A few values can all be round by coincidence.
        top = _power_of_ten(span) if len(sample) >= 10 else min(_power_of_ten(span), 1.0)
        candidates = [_power_of_ten(1.5 * top / 10**digits) for digits in range(8)]
    else:
        candidates = [1, 1 / 24, 1 / 1440, 1 / 86_400]
    noise = 2e-7 if getattr(column.dtype, "itemsize", 8) < 8 else 0.0
    for step in candidates if len(sample) else ():
        multiples = sample / step
        # 95%, so that a few imputed means don't hide the step.
        if np.mean(np.abs(multiples - np.round(multiples)) <= 1e-4 + noise * np.abs(multiples)) >= 0.95:
            return max(step, float(column.whole))
    return float(column.whole)


def _round_step(column: Column, least: float) -> float:
    if column.kind != "number" and least < 1:
        return 1 / max((parts for parts in _PER_DAY if parts * least <= 1), default=1)
    power = _power_of_ten(least)
    return next(size * power for size in (1, 2, 5, 10, 20) if size * power >= least)


def _power_of_ten(size: float) -> float:
    return float(f"1e{math.floor(math.log10(max(size, 1e-290)))}")


def _times(multiples: Floats, step: float) -> Floats:
    """Dividing by 10 gives 0.3, where multiplying by 0.1 gives 0.30000000000000004."""
    return (multiples * step if step >= 1 else multiples / float(round(1 / step))) + 0.0
