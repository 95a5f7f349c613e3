"""Predictions for changed rows straight from a model's trees or terms, with no table and no pipeline.

A search asks many small questions, and a pipeline takes milliseconds for each. Its steps are asked once per
explainer here. The answers only guide the search: the model's own predict confirms what it finds.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.models.linear import LinearModel
from paribus.explain_core.models.trees import TreeWalk
from paribus.explain_core.models.trees.anatomy import UnsupportedError
from paribus.explain_core.models.trees.ensemble import Sweep
from paribus.explain_core.models.trees.tables import stack
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.what_if.steps import steps_of

_MAX_FEATURES = 2_000_000


class Encoding:
    """The features that one column becomes: looked up by code, or along a straight line."""

    def __init__(self, places: Positions, codes: Floats, features: Floats, is_continuous: bool) -> None:
        #: Where they are among all features.
        self.places = places
        self._codes, self._features = codes, features
        self._slopes: Floats | None = None
        if (known := np.count_nonzero(~np.isnan(codes))) > 2:
            slopes = (features[known - 1] - features[0]) / (codes[known - 1] - codes[0])
            line = features[0] + np.outer(codes[:known] - codes[0], slopes)
            if is_continuous and (np.abs(line - features[:known]) <= 1e-6 * np.ptp(line, axis=0)).all():
                self._slopes = slopes

    def __call__(self, codes: Floats) -> Floats:
        at = np.minimum(self._codes.searchsorted(codes), len(self._codes) - 1)
        missing = np.isnan(codes)
        if self._slopes is not None:
            at -= np.isnan(self._codes[at]) & ~missing
        nearby = self._codes[at]
        offsets = np.where(missing & np.isnan(nearby), 0, codes - nearby)
        if np.isnan(offsets).any() or (self._slopes is None and offsets.any()):
            raise UnsupportedError("a value whose features are not known")
        found: Floats = self._features[at]
        return found if self._slopes is None else found + offsets[:, None] * self._slopes


@dataclass(frozen=True, eq=False)
class Shortcut(ABC):
    """Takes `count` copies of one observation, with other codes in the `cells` of some columns."""

    context: Context
    encodings: list[Encoding]
    #: The observation's features.
    own: Floats

    @abstractmethod
    def sweep(self, cells: Mapping[int, Floats], count: int, grids: Mapping[int, Floats]) -> Floats:
        """A line per copy: its predictions along each column's grid, end to end, and last its own."""

    def predict(self, cells: Mapping[int, Floats], count: int) -> Floats:
        return self.sweep(cells, count, {})[:, -1]


@dataclass(frozen=True, eq=False)
class TermShortcut(Shortcut):
    """A column's one feature is its term."""

    model: LinearModel

    def sweep(self, cells: Mapping[int, Floats], count: int, grids: Mapping[int, Floats]) -> Floats:
        terms = {place: self.encodings[place](codes) for place, codes in cells.items()}
        margins = sum((new - self.own[at] for at, new in terms.items()), np.full((count, 1), self.own.sum()))
        lines = [margins + (self.encodings[at](grids[at]).T - terms.get(at, self.own[at])) for at in grids]
        target = self.context.target
        return target.orient(self.model.predict(np.hstack([*lines, margins]), target.column))


@dataclass(frozen=True, eq=False)
class TreeShortcut(Shortcut):
    walk: TreeWalk

    def sweep(self, cells: Mapping[int, Floats], count: int, grids: Mapping[int, Floats]) -> Floats:
        table = np.tile(self.own, (count, 1))
        for place, codes in cells.items():
            table[:, self.encodings[place].places] = self.encodings[place](codes)
        starts = np.cumsum([0, *map(len, grids.values())])
        variable, shift = np.full(len(self.own), -1), np.zeros(len(self.own), np.int64)
        values: list[Floats] = [np.empty(0)]
        categorical = [np.empty(0, bool)]
        for moving, (place, codes) in enumerate(grids.items()):
            features = self.encodings[place].places
            variable[features] = moving
            shift[features] = sum(map(len, values)) + len(codes) * np.arange(len(features)) - starts[moving]
            values.append(self.encodings[place](codes).T.ravel())
            categorical.append(self.walk.categorical[features].repeat(len(codes)))
        settle, target = self.walk.input_format.settle, self.context.target
        points = settle(np.concatenate(values), np.concatenate(categorical))
        sweep = Sweep(settle(table, self.walk.categorical), variable, shift, starts, points)
        return target.orient(self.walk.predict(sweep, target.column))


def shortcut_for(context: Context, row: Floats) -> Shortcut | None:
    """Raises `UnsupportedError`, now or later, for values that only the model's own steps can encode."""
    model = context.predictor.ready_walk or context.predictor.linear
    if model is None or (encodings := _encodings(context, model)) is None:
        return None
    own = np.zeros(len(model.sources) if isinstance(model, TreeWalk) else len(row))
    for encoding, code in zip(encodings, row[:, None], strict=True):
        own[encoding.places] = encoding(code)[0] if len(encoding.places) else []
    if isinstance(model, TreeWalk):
        return TreeShortcut(context, encodings, own, model)
    return TermShortcut(context, encodings, own, model)


@once_per_context
def _encodings(context: Context, model: TreeWalk | LinearModel) -> list[Encoding] | None:
    predictor, steps = context.predictor, [steps_of(context, name) for name in context.table.names]
    codes = [np.sort(np.append(one.codes, [np.nan] * one.column.has_missing)) for one in steps]
    if max(map(len, codes)) * len(model.sources if isinstance(model, TreeWalk) else steps) > _MAX_FEATURES:
        return None
    grids = {one.column.name: one.column.decode(own) for one, own in zip(steps, codes, strict=True)}
    try:
        rows = stack(predictor.usable_table.data.iloc[:1], grids)
        with predictor.caller.turn():
            if isinstance(model, LinearModel):
                features = model.terms(rows)[1:]
            else:
                features = model.input_format.table(model.transform(rows) if model.transform else rows)[1:]
    except Exception:  # the model's steps can raise anything, and its own predict will raise that again
        return None
    sources = model.sources if isinstance(model, TreeWalk) else np.arange(len(steps))
    return [
        Encoding(places, own, features[: len(own), places], one.is_continuous)
        for place, (one, own) in enumerate(zip(steps, codes, strict=True))
        for places in [np.flatnonzero(sources == place)]
    ]
