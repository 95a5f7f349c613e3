"""Exact linear relations between columns: a total and its parts, or one-hot columns that sum to 1."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from paribus.explain_core.data.columns import CategoryColumn, Column
from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.utils.arrays import Floats, Mask, Positions
from paribus.explain_core.utils.formatting import number

_MAX_COLUMNS = 500
_MAX_CELLS = 2_500_000
#: In standard deviations. It allows for totals that were rounded.
_TOLERANCE = 1e-3
#: Two columns that are nearly constant can agree by chance.
_MIN_VARYING_ROWS = 10


@dataclass(frozen=True, eq=False)
class Relation:
    """In every reference row, `codes[places] @ coefficients` is `constant`. The first coefficient is 1."""

    names: tuple[Hashable, ...]
    #: Where those columns are among the table's.
    places: Positions
    coefficients: Floats
    constant: float
    #: How far rounding may take a row from the relation.
    tolerance: float
    #: Whether exactly one of the columns is 1, and the others are 0.
    is_one_hot: bool

    def is_broken(self, codes: Floats) -> Mask:
        """For rows of codes. A row with a missing value in one of the columns breaks nothing."""
        terms = codes[:, self.places] * self.coefficients
        slack = self.tolerance + 1e-9 * np.abs(terms).sum(axis=1)
        broken: Mask = np.abs(terms.sum(axis=1) - self.constant) > slack
        return broken

    def total(self, rows: pd.DataFrame) -> Floats:
        """What the first column must be, given the others."""
        others = rows[list(self.names[1:])].to_numpy(float, na_value=np.nan)
        total: Floats = self.constant - others @ self.coefficients[1:]
        return total

    @property
    def expression(self) -> str:
        """What `total` computes, for `DataFrame.eval`."""
        terms = [f"{self.constant!r}"] if self.constant else []
        for name, size in zip(self.names[1:], self.coefficients[1:].tolist(), strict=True):
            factor = "" if abs(size) == 1 else f"{abs(size)!r} * "
            quoted = str(name).replace("`", "``")
            terms.append(f"{'+' if size < 0 else '-'} {factor}`{quoted}`")
        return " ".join(terms).removeprefix("+ ")

    @property
    def text(self) -> str:
        """Such as "total = a + b"."""
        if self.is_one_hot:
            return f"exactly one of {', '.join(map(str, self.names))} is set"
        terms = [
            ("+ " if size < 0 else "− ")
            + ("" if abs(size) == 1 else f"{number(abs(size), digits=6)} × ")
            + str(name)
            for name, size in zip(self.names[1:], self.coefficients[1:].tolist(), strict=True)
        ]
        if self.constant:
            terms.append(f"{'+' if self.constant > 0 else '−'} {number(abs(self.constant), digits=6)}")
        return f"{self.names[0]} = {' '.join(terms).removeprefix('+ ')}"


def exact_relations(table: ReferenceTable) -> list[Relation]:
    """The null vectors of the centred numeric columns, each with as few columns as it can have.

    >>> rows = pd.DataFrame({"net": 0, "pay": np.arange(40) ** 2, "tax": np.arange(40) % 7})
    >>> [one.text for one in exact_relations(ReferenceTable(rows.eval("net = pay - tax")))]
    ['pay = net + tax']
    """
    columns = list(table.columns.values())
    places: Positions = np.flatnonzero([_is_quantity(column) for column in columns])
    if not 2 <= len(places) <= _MAX_COLUMNS:
        return []
    rows = table.shuffled[: _MAX_CELLS // len(places)]
    sample, places = _complete(np.column_stack([columns[place].codes[rows] for place in places]), places)
    found = (_verified(columns, places[vector != 0], vector[vector != 0]) for vector in _null_vectors(sample))
    return [relation for relation in found if relation is not None]


def _is_quantity(column: Column) -> bool:
    """A flag's codes are its values. Other levels' codes mean nothing."""
    if isinstance(column, CategoryColumn):
        return column.is_flag
    return column.kind == "number" and 0 < column.bounds[1] - column.bounds[0] < 1e100


def _complete(codes: Floats, places: Positions) -> tuple[Floats, Positions]:
    """Rows without missing values. Columns are dropped, the emptiest first, until half the rows are left."""
    missing, complete = np.isnan(codes), np.ones(len(codes), dtype=bool)
    kept = []
    for at in np.argsort(missing.sum(axis=0), kind="stable"):
        if 2 * (left := complete & ~missing[:, at]).sum() >= len(codes):
            complete = left
            kept.append(at)
    kept = sorted(at for at in kept if np.ptp(codes[complete, at]) > 0)
    return codes[complete][:, kept], places[kept]


def _null_vectors(sample: Floats) -> Iterator[Floats]:
    from scipy.linalg import qr

    rows, width = sample.shape
    if width < 2 or rows < width + _MIN_VARYING_ROWS:
        return
    scales = sample.std(axis=0)
    standardised = (sample - sample.mean(axis=0)) / scales
    variances, directions = np.linalg.eigh(standardised.T @ standardised / rows)
    null = directions[:, variances < _TOLERANCE**2].T
    if not len(null):
        return
    # In reduced row echelon form, each vector writes one column in terms of independent ones.
    pivots = qr(null, mode="r", pivoting=True)[1][: len(null)]
    for vector in np.linalg.solve(null[:, pivots], null):
        yield np.where(np.abs(vector) > _TOLERANCE * np.abs(vector).max() / 10, vector / scales, 0.0)


def _verified(columns: list[Column], places: Positions, coefficients: Floats) -> Relation | None:
    """The relation with round coefficients and its total first, if it holds in all reference rows."""
    if len(places) < 2:
        return None
    alone = [at for at, size in enumerate(coefficients) if (coefficients * size > 0).sum() == 1]
    first = alone[-1] if alone else len(places) - 1
    order = [first, *(at for at in range(len(places)) if at != first)] if alone else list(range(len(places)))
    places, coefficients = places[order], coefficients[order] / coefficients[order[0]]
    codes = np.column_stack([columns[place].codes for place in places])
    codes = codes[~np.isnan(codes).any(axis=1)]
    if np.sort((codes != np.median(codes, axis=0)).sum(axis=0))[-2] < _MIN_VARYING_ROWS:
        return None
    limit = 4 * _TOLERANCE * (codes.std(axis=0) * np.abs(coefficients)).max()
    for digits in (1, 2, 3, 4, 6, 15):
        rounded = np.array([float(f"{size:.{digits}g}") for size in coefficients])
        sums = codes @ rounded
        if np.ptp(sums) <= limit:
            constant = float(f"{np.median(sums):.12g}") if np.abs(sums).max() > 2 * limit else 0.0
            is_one_hot = constant == 1 and (rounded == 1).all() and np.isin(codes, (0, 1)).all()
            names = tuple(columns[place].name for place in places)
            tolerance = 2 * float(np.abs(sums - constant).max())
            return Relation(names, places, rounded, constant, tolerance, bool(is_one_hot))
    return None
