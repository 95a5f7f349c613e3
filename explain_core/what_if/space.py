"""Changed copies of one observation: what the model says of them, and whether they may be proposed."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context
from paribus.explain_core.data.change_limits import Limit
from paribus.explain_core.data.frames import pool, with_columns
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.models.answers import batch_rows
from paribus.explain_core.models.batched import rows_per_batch
from paribus.explain_core.profiles.grids import Grid
from paribus.explain_core.utils.arrays import Floats, Mask, same
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.what_if.goal import Goal
from paribus.explain_core.what_if.levers import Lever
from paribus.explain_core.what_if.plausible import dependence
from paribus.explain_core.what_if.shortcut import Shortcut


@dataclass(frozen=True, eq=False)
class ChangeSpace:
    """A *point* has a code for each lever. Methods take a matrix with a row per point."""

    context: Context
    observation: Observations
    goal: Goal
    limits: Mapping[Hashable, Limit]
    levers: Sequence[Lever]
    #: Answers in place of the model, if it is set.
    shortcut: Shortcut | None = None

    @lazy
    def origin(self) -> Floats:
        """The point of the observation itself."""
        return np.array([lever.own for lever in self.levers])

    @property
    def row(self) -> Floats:
        row: Floats = self.observation.codes[0]
        return row

    def along(self, points: Floats, lever: int, codes: Floats) -> Floats:
        """Each point with that lever at each of the codes."""
        moved = np.repeat(np.atleast_2d(points), len(codes), axis=0)
        moved[:, lever] = np.resize(codes, len(moved))
        return moved

    def moved(self, points: Floats) -> Mask:
        return ~same(points, self.origin)

    def sizes(self, points: Floats) -> Floats:
        each = (
            self.levers[at].sizes(points[:, at])
            for at in np.flatnonzero(self.moved(points).any(axis=0)).tolist()
        )
        return sum(each, np.zeros(len(points)))

    def cells(self, points: Floats) -> dict[int, Floats]:
        """By place, the codes of the table's columns that may differ from the observation's."""
        cells: dict[int, Floats] = {}
        shifts: dict[int, Floats] = {}
        moved = self.moved(points)
        for at in np.flatnonzero(moved.any(axis=0)).tolist():
            lever, codes = self.levers[at], points[:, at]
            for member, place in enumerate(lever.places):
                cells[place] = (
                    np.where(moved[:, at], codes == member, self.row[place]) if lever.group else codes
                )
            for place, rate in lever.followers.items():
                shifts[place] = shifts.get(place, 0) + rate * np.nan_to_num(codes - lever.own)
        return cells | {place: self._shifted(place, shift) for place, shift in shifts.items()}

    def _shifted(self, place: int, shift: Floats) -> Floats:
        """Without the noise that adding leaves in the last digits."""
        column, own = self.context.table.columns[self.context.table.names[place]], self.row[place]
        digits = 0 if column.whole else 12 - int(np.log10(np.abs(column.bounds).max()))
        codes: Floats = np.where(shift == 0, own, np.round(own + shift, digits))
        return np.clip(codes, 0, 1) if column.is_category else codes

    def rows(self, points: Floats) -> pd.DataFrame:
        """The points as the model takes them. What doesn't change is the observation's very own value."""
        table, own, arrays = self.context.table, self.observation.rows, {}
        for place, codes in self.cells(points).items():
            name, changed = table.names[place], ~same(codes, self.row[place])
            if changed.any():
                values = pool(own.iloc[:, place], table.columns[name].decode(codes[changed]))
                arrays[name] = values.take(np.cumsum(changed) * changed)
        return with_columns(own.take(np.zeros(len(points), int)).reset_index(drop=True), arrays)

    def predict(self, points: Floats) -> Floats:
        step = batch_rows(len(self.shortcut.own)) if self.shortcut else self._batch_rows
        parts = (self._predict(points[start : start + step]) for start in range(0, len(points), step))
        return np.concatenate([[], *parts])

    def _predict(self, points: Floats) -> Floats:
        if self.shortcut:
            return self.shortcut.predict(self.cells(points), len(points))
        return self.context.target.pick(self.context.predictor.matrix(self.rows(points)))

    @lazy
    def _batch_rows(self) -> int:
        return rows_per_batch((values for _, values in self.observation.rows.items()), len(self.row))

    def sweep(self, points: Floats, codes: Mapping[int, Floats]) -> dict[int, Floats]:
        """For each lever, a points × codes matrix of predictions, by the quickest way."""
        alone = {at: codes[at] for at in codes if not self.levers[at].is_linked}
        curves = dict(zip(alone, self._profiles(points, alone), strict=True)) if alone else {}
        if linked := {at: self.along(points, at, codes[at]) for at in codes if at not in alone}:
            ends = np.cumsum([len(part) for part in linked.values()])
            parts = np.split(self.predict(np.vstack(list(linked.values()))), ends[:-1])
            curves |= {at: part.reshape(len(points), -1) for at, part in zip(linked, parts, strict=True)}
        return curves

    def _profiles(self, points: Floats, codes: Mapping[int, Floats]) -> list[Floats]:
        if self.shortcut:
            by_place = {self.levers[at].places[0]: codes[at] for at in codes}
            lines = self.shortcut.sweep(self.cells(points), len(points), by_place)
            return np.split(lines, np.cumsum([len(one) for one in codes.values()]), axis=1)[:-1]
        context = self.context
        columns = {at: context.table.columns[self.levers[at].names[0]] for at in codes}
        grids = {one.name: Grid(one, one.decode(codes[at]), codes[at]) for at, one in columns.items()}
        found = context.profiler.evaluate(context.target, self.rows(points), grids)[1]
        return [found[name] for name in grids]

    def allows(self, points: Floats) -> Mask:
        """Whether each point keeps the limits and exact relations, and is plausible as a whole."""
        table, cells = self.context.table, self.cells(points)
        allowed = np.ones(len(points), dtype=bool)
        following = {place for lever in self.levers for place in lever.followers}
        for place, codes in cells.items():
            name, changed = table.names[place], ~same(codes, self.row[place])
            if name in self.limits:
                allowed &= self.limits[name].allows(codes, self.row[place])
            if place in following:
                low, high = table.columns[name].bounds
                allowed &= ~changed | (
                    (codes >= min(low, self.row[place])) & (codes <= max(high, self.row[place]))
                )
            if len(tested := np.flatnonzero(changed & allowed)):
                some = {other: values[tested] for other, values in cells.items()}
                allowed[tested] = dependence(self.context).conflicts_in_rows(place, some, self.row) < 0
        return allowed & self._keeps_relations(cells, len(points)) & self._keeps_derived_limits(points)

    def _keeps_derived_limits(self, points: Floats) -> Mask:
        kept, context = np.ones(len(points), dtype=bool), self.context
        if names := [name for name in context.table.derived if name in self.limits]:
            values = context.predictor.derived_values(self.rows(np.vstack([self.origin, points])))
            for name in names:
                codes = context.predictor.derived_columns[name].encode(values[name])
                kept &= self.limits[name].allows(codes[1:], codes[0])
        return kept

    def _keeps_relations(self, cells: Mapping[int, Floats], count: int) -> Mask:
        """A relation that the observation itself breaks can't be kept."""
        kept = np.ones(count, dtype=bool)
        for relation in self.context.relations:
            if cells.keys() & set(relation.places.tolist()) and not relation.is_broken(self.row[None])[0]:
                codes = np.tile(self.row[: relation.places.max() + 1], (count, 1))
                for place in cells.keys() & set(relation.places.tolist()):
                    codes[:, place] = cells[place]
                kept &= ~relation.is_broken(codes)
        return kept

    def reaches(self, points: Floats, predictions: Floats) -> Mask:
        """Which points are across the threshold, and allowed."""
        reached = self.goal.is_safely_met(predictions)
        reached[reached] = self.allows(points[reached])
        return reached
