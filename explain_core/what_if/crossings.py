"""The search along each variable for the closest plausible value on the other side of a threshold."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.data.columns import CategoryColumn
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.data.rounding import round_values
from paribus.explain_core.models.batched import batched_profiles
from paribus.explain_core.profiles.grids import Grid, GridSpec
from paribus.explain_core.utils.arrays import Floats, Mask
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.what_if.plausible import plausibility

_MAX_LEVELS = 1_000
_LEVELS_CHECKED = 5
_QUANTILES = 50
_REFINING_POINTS = 65
# How much further than needed a change may go in order to be round.
_SHARE_OF_CHANGE = 0.02
_SHARE_OF_RANGE = 0.002

#: The last value before a crossing, and the first one after it.
Bracket = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Crossings:
    context: Context
    observation: Observations
    threshold: float
    #: Whether the observation's prediction is at or above the threshold.
    above: bool

    @lazy
    def own(self) -> dict[Hashable, float]:
        return dict(zip(self.context.table.names, self.observation.codes[0].tolist(), strict=True))

    def crosses(self, predictions: Floats) -> Mask:
        return predictions < self.threshold if self.above else predictions >= self.threshold

    def closest(self, names: Sequence[Hashable]) -> Iterator[tuple[Hashable, Grid, int, float]]:
        """For each variable that can cross: a grid, the chosen value's place on it, and its prediction."""
        grids = {name: grid for name in names if len(grid := self._whole_grid(name))}
        wanted: dict[Hashable, list[float]] = {}
        brackets: dict[Hashable, list[Bracket]] = {}
        for name, usable in self._usable(grids, self._curves(grids)).items():
            if grids[name].column.is_category or np.isnan(self.own[name]):
                wanted[name] = self._commonest(grids[name], usable)
            else:
                brackets[name] = _brackets(grids[name].codes, usable, self.own[name])
        finer = {name: self._finer_grid(name, found) for name, found in brackets.items()}
        for name, usable in self._usable(finer, self._curves(finer)).items():
            found = _brackets(finer[name].codes, usable, self.own[name])
            # The coarse values stand by, in case the model itself puts the fine ones on the threshold.
            wanted[name] = [code for one in (*found, *brackets[name]) for code in self._rounded(name, one)]
        return self._confirmed(wanted)

    def _whole_grid(self, name: Hashable) -> Grid:
        grids = _whole_grids(self.context)
        if name not in grids:
            column, profiler = self.context.predictor.usable_table.columns[name], self.context.profiler
            if isinstance(column, CategoryColumn):
                commonest = column.commonest(_MAX_LEVELS)
                levels = column.decode(commonest[column.counts[commonest] > 0].astype(float))
                codes = self.context.table.columns[name].encode(levels)
            else:
                # Even steps miss a skewed column's dense part, and quantiles its tail.
                codes = np.append(
                    profiler.grid(name, GridSpec()).codes, profiler.weighted_grid(name, _QUANTILES)[0].codes
                )
            grids[name] = self._grid(name, codes[~np.isnan(codes)])
        return grids[name]

    def _grid(self, name: Hashable, codes: Floats) -> Grid:
        return Grid.of_codes(self.context.table.columns[name], self._snapped(name, codes))

    def _snapped(self, name: Hashable, codes: Floats) -> Floats:
        """Nobody has 3.4 rooms, even if the column is stored as floats."""
        usual = self.context.profiler.weighted_grid(name, _QUANTILES)[0].codes
        whole = (np.append(usual, self.context.table.columns[name].bounds) % 1 == 0).all()
        return np.round(codes) if whole else codes

    def _finer_grid(self, name: Hashable, brackets: list[Bracket]) -> Grid:
        return self._grid(name, np.concatenate([np.linspace(*one, _REFINING_POINTS) for one in brackets]))

    def _curves(self, grids: Mapping[Hashable, Grid]) -> Mapping[Hashable, Floats]:
        context = self.context
        return context.profiler.evaluate(context.target, self.observation.rows, grids)[1] if grids else {}

    def _usable(
        self, grids: Mapping[Hashable, Grid], curves: Mapping[Hashable, Floats]
    ) -> dict[Hashable, Mask]:
        """The values that cross and are plausible, for the variables that have any."""
        crossing = {
            name: self.crosses(curves[name][0]) & (grids[name].codes != self.own[name]) for name in grids
        }
        some = {name: grid for name, grid in grids.items() if crossing[name].any()}
        marks = plausibility(self.context, self.observation, some).marks
        return {name: both for name in some if (both := crossing[name] & marks[name].plausible).any()}

    def _commonest(self, grid: Grid, usable: Mask) -> list[float]:
        """A level or a gap is equally far from all values, so the most ordinary ones come first."""
        codes = grid.codes[usable]
        if grid.column.is_category:
            return list(codes[:_LEVELS_CHECKED])
        median = np.median(self.context.profiler.weighted_grid(grid.column.name, _QUANTILES)[0].codes)
        closest = float(codes[np.abs(codes - median).argmin()])
        return self._rounded(grid.column.name, (closest, closest), 1 if closest >= median else -1)

    def _rounded(self, name: Hashable, bracket: Bracket, direction: int = 0) -> list[float]:
        """Round values at or just past a crossing, roundest first."""
        column, (before, after), own = self.context.table.columns[name], bracket, self.own[name]
        low, high = column.bounds
        slack = np.fmin(_SHARE_OF_CHANGE * abs(after - own), _SHARE_OF_RANGE * (high - low))
        end = float(np.clip(after + (direction or np.sign(after - own)) * slack, low, high))
        past = before + (after - before) / 100
        # A model often steps at a round value, so one within the bracket is worth a try.
        inside = [code for code in islice(round_values(column, past, end), 1) if code != before]
        return [*inside, *dict.fromkeys(islice(round_values(column, after, end), 6)), after]

    def _confirmed(
        self, wanted: Mapping[Hashable, list[float]]
    ) -> Iterator[tuple[Hashable, Grid, int, float]]:
        """The first wanted value of each variable that the model's own `predict` takes across."""
        if not wanted:
            return
        context, grids = self.context, {}
        for name, codes in wanted.items():
            column = context.table.columns[name]
            values = column.decode(self._snapped(name, np.array(codes)))
            grids[name] = Grid(column, values, column.encode(values))
        curves = batched_profiles(
            lambda rows: context.target.pick(context.predictor.matrix(rows)),
            self.observation.rows,
            {name: grid.values for name, grid in grids.items()},
        )[1]
        for name, usable in self._usable(grids, curves).items():
            place = int(usable.argmax())
            yield name, grids[name], place, float(curves[name][0, place])


@once_per_context
def _whole_grids(context: Context) -> dict[Hashable, Grid]:
    """Filled in as variables are searched."""
    return {}


def _brackets(codes: Floats, usable: Mask, own: float) -> list[Bracket]:
    """The first usable value on either side of `own`, the closer one first."""
    found = []
    for side in (np.flatnonzero(codes > own), np.flatnonzero(codes < own)[::-1]):
        if usable[side].any():
            first = int(usable[side].argmax())
            found.append((float(codes[side[first - 1]]) if first else own, float(codes[side[first]])))
    return sorted(found, key=lambda bracket: abs(bracket[1] - own))
