"""Finds a model's columns in a table, and hands them over as the model saw them."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.data.frames import (
    array_of,
    assemble,
    is_one_loose_row,
    is_sparse,
    name_index,
    select,
    with_columns,
)
from paribus.explain_core.models.adapters.sparse import SparseLayout
from paribus.explain_core.models.recorded import Recorded
from paribus.explain_core.utils.arrays import Positions
from paribus.explain_core.utils.errors import ParibusError, listing


class ModelInputs:
    """The part of an adapter that deals with columns."""

    #: The names of all the columns that the model was fitted on, if it records them.
    inputs: list[Hashable] | None = None
    #: How many there were, if it records that.
    width: int | None = None
    #: The positions of those that it demands but never reads.
    unused: frozenset[int] = frozenset()
    #: What it recorded about each, by position.
    recorded: Mapping[int, Recorded] = {}
    #: Whether a zero that a sparse matrix stores differs from one that it leaves out.
    tells_stored_zeros = False

    def __init__(self, model: Any) -> None:
        self.model = model
        #: The data's names for the model's inputs, once `bind` has found them.
        self.bound: list[Hashable] | None = None
        self._from_array = False
        self._sparse: SparseLayout | None = None

    @property
    def name(self) -> str:
        name = str(getattr(self.model, "__name__", type(self.model).__name__))
        return "model" if name == "<lambda>" else name

    @property
    def columns(self) -> list[Hashable] | None:
        """The columns that the model reads, in its order, if it records them."""
        names = self.bound or self.inputs
        return None if names is None else [name for at, name in enumerate(names) if at not in self.unused]

    @property
    def text_columns(self) -> list[Hashable]:
        """The columns that the model is known to have been fitted on as text, under the file's names."""
        return [name for name, record in self._records() if record.is_text and self._is_users_name(name)]

    def _is_users_name(self, name: Hashable) -> bool:
        """A library that writes "a b" as "a_b" leaves it open which of the two the file has."""
        return self.bound is not None or "_" not in str(name) or self.spell("a b") == "a b"

    def reads(self, name: Hashable) -> bool:
        """Whether the model is known to read this column, however its library spells the name."""
        return not {name, self.spell(name)}.isdisjoint(self.columns or ())

    @property
    def level_columns(self) -> list[Hashable]:
        """The columns that the model takes as levels, even if they hold numbers."""
        return [name for name, record in self._records() if record.kind in ("levels", "category")]

    @property
    def sources(self) -> Positions:
        """For each column of what `prepare` gives, its position among `columns`, or -1 if it is unused."""
        used = np.array([at not in self.unused for at in range(len(self.bound or self.inputs or ()))])
        return np.where(used, np.cumsum(used) - 1, -1)

    @property
    def is_numbered(self) -> bool:
        """Whether the names that it records are only "0", "1", "2" ..., as made up for an array."""
        return self.inputs == [str(at) for at in range(self.width or 0)]

    def _records(self) -> list[tuple[Hashable, Recorded]]:
        names = self.bound or self.inputs
        return [(names[at], record) for at, record in self.recorded.items()] if names else []

    def spell(self, name: Hashable) -> str:
        """A column's name as the model's library records it."""
        return str(name)

    def expect_like(self, data: Any) -> None:
        """Note the user's own container before `bind`. If it is sparse, the model is handed sparse rows."""
        self._sparse = SparseLayout.of(data, self.tells_stored_zeros) if is_sparse(data) else None

    @property
    def takes_sparse(self) -> bool:
        return self._sparse is not None

    def bind(self, data: pd.DataFrame, from_array: bool = False) -> pd.DataFrame:
        """The model's columns of the reference rows, aligned. `columns` then has the data's own names."""
        self.bound, self._from_array = self._find(list(data.columns)), from_array
        rows = select(data, self.columns or [], "the data")
        self.recorded = {
            at: record.against(rows[self.bound[at]]) if record.levels else record
            for at, record in self.records_for(rows).items()
        }
        rows = self.align(rows)
        self.check_rows(rows)
        return rows

    def check_rows(self, rows: pd.DataFrame) -> None:
        """Refuse aligned reference rows that the model would read otherwise than it did in fitting."""

    def records_for(self, rows: pd.DataFrame) -> Mapping[int, Recorded]:
        """`recorded`, with whatever can only be worked out beside the reference rows."""
        return self.recorded

    def _find(self, names: list[Hashable]) -> list[Hashable]:
        if self.inputs is not None:
            spelt = {self.spell(name): name for name in names} | {name: name for name in names}
            if not self.is_numbered or all(name in spelt for name in self.inputs):
                return [spelt.get(name, name) for name in self.inputs]
        if self.width is not None and len(names) != self.width:
            raise ParibusError(
                f"{self.name} was fitted on {self.width:,} columns without names, but the data has "
                f"{len(names):,}: {listing(names)}. Give exactly the model's columns, in its order."
            )
        return names

    def align(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A user's table, changed to agree with whatever the model recorded about its columns."""
        if is_one_loose_row(rows):
            return self._align_cells(rows)
        dtypes = dict(zip(rows.columns, rows.dtypes, strict=True))
        changed: dict[Hashable, Any] = {}
        for name, record in self._records():
            if name in dtypes and not (record.kind == "number" and dtypes[name].kind in "biuf"):
                values = rows[name]
                if (aligned := record.align(values)) is not values:
                    changed[name] = array_of(aligned)
        return with_columns(rows, changed)

    def _align_cells(self, row: pd.DataFrame) -> pd.DataFrame:
        """One row of loose values needs only its levels respelt: the table gives it its dtypes."""
        cells = dict(zip(row.columns, row.to_numpy()[0], strict=True))
        for name, record in self._records():
            if record.kind != "number" and name in cells:
                cells[name] = record.respell(cells[name], name)
        values = np.fromiter(cells.values(), dtype=object, count=len(cells))
        return pd.DataFrame(values[None, :], row.index, row.columns, dtype=object)

    def prepare(self, rows: pd.DataFrame) -> Any:
        """What the model's own methods are handed."""
        # A level that a booster doesn't know counts as missing, as it would in the fitted dtype.
        known: dict[Hashable, Any] = {
            name: rows[name].astype("category").cat.set_categories(record.dtype.categories).array
            for name, record in self._records()
            if record.kind == "category" and not record.has_codes_of(rows[name].dtype)
        }
        rows = with_columns(rows, known)
        if self.unused:
            arrays = [array_of(values) for _, values in rows.items()]
            arrays.append(np.broadcast_to(np.nan, len(rows)))  # takes no memory
            like = pd.DataFrame(columns=name_index(self.bound or self.inputs or ()))
            rows = assemble([arrays[at] for at in self.sources], like, rows.index)
        if self._sparse:
            return self._sparse.matrix(rows)
        if self.inputs is not None:
            return rows if self.bound in (None, self.inputs) else rows.set_axis(self.inputs, axis="columns")
        return _as_array(rows) if self.width is not None and self._saw_an_array(rows) else rows

    def _saw_an_array(self, rows: pd.DataFrame) -> bool:
        """A model that recorded no names saw an array, or else a frame whose names are not text."""
        return self._from_array or any(isinstance(name, str) for name in rows.columns)


def _as_array(rows: pd.DataFrame) -> Any:
    dtypes = set(rows.dtypes)
    nullable = any(not isinstance(dtype, np.dtype) for dtype in dtypes)
    if len(dtypes) + nullable > 1 and all(dtype.kind in "biuf" for dtype in dtypes):
        return rows.to_numpy(dtype=float, na_value=np.nan) if nullable else rows.to_numpy(dtype=float)
    return rows.to_numpy()
