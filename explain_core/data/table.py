"""The reference rows, as the model reads them."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.data.columns import Column, describe
from paribus.explain_core.data.columns.numbers import as_codes
from paribus.explain_core.data.frames import COPY_ON_WRITE, array_of, assemble, is_one_loose_row
from paribus.explain_core.data.shuffling import content_order
from paribus.explain_core.utils.arrays import Floats, Positions, same
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import ParibusError, listing

_SAMPLE_ROWS = 50_000


class ReferenceTable:
    """The model's columns of the reference rows, in the model's order."""

    def __init__(
        self,
        data: pd.DataFrame,
        categorical: Iterable[Hashable] = (),
        inputs: list[Hashable] | None = None,
        outcomes: pd.Series | None = None,
    ) -> None:
        self.data = data.copy(deep=not COPY_ON_WRITE)
        #: All the columns that the model was fitted on, with those that it drops.
        self.inputs = inputs
        self.names: list[Hashable] = list(data.columns)
        #: The formula of each column that the model reads, but that follows from the variables.
        self.derived: dict[Hashable, str] = {}
        self._outcomes = outcomes
        levelled = set(categorical)
        self.columns: dict[Hashable, Column] = {
            name: describe(name, values, name in levelled) for name, values in self.data.items()
        }

    def __len__(self) -> int:
        return len(self.data)

    @lazy
    def shuffled(self) -> Positions:
        """The row positions in a random order, the same however the rows were sorted.

        It breaks ties, and its first rows are a random sample.
        """
        return content_order((column.codes for column in self.columns.values()), len(self), self._outcomes)

    def sample_codes(self, name: Hashable) -> Floats:
        """A column's codes, of a fair sample if the table is big. Every column has the same rows."""
        codes = self.columns[name].codes
        return codes if len(self) <= _SAMPLE_ROWS else codes[self.shuffled[:_SAMPLE_ROWS]]

    def sample_known(self, name: Hashable) -> Floats:
        """As `sample_codes`, without missing values."""
        codes = self.sample_codes(name)
        return codes[~np.isnan(codes)]

    @property
    def labels(self) -> dict[Hashable, str]:
        """What the user calls each variable."""
        return {name: column.label for name, column in self.columns.items()}

    def pick(self, variables: Any) -> list[Hashable]:
        """Checked variable names, from one name or several. None stands for all."""
        if variables is None:
            return self.names
        if isinstance(variables, Mapping):
            raise ParibusError(
                f"variables must be names, such as {list(variables)!r}, not a dict. To choose their values, "
                "use grid= for profiles, and limits= for flips and recourse."
            )
        names = as_names(variables)
        self.refuse_derived(names)
        unknown = [name for name in names if name not in self.columns]
        if unknown or not names:
            problem = f"The model has no variable {listing(unknown)}" if unknown else "No variable was given"
            raise ParibusError(f"{problem}. Choose from {listing(self.names)}.")
        return names

    def refuse_derived(self, names: Iterable[Hashable]) -> None:
        for name in names:
            if name in self.derived:
                raise ParibusError(f"{name!r} is derived ({self.derived[name]}), so use its parts instead.")

    @lazy
    def all_floats(self) -> bool:
        """Such a table's rows can be handled whole, which spares pandas' cost per column."""
        return all(one.kind == "number" and one.dtype == np.float64 for one in self.columns.values())

    def conform(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Other rows, which have the model's columns, in the model's dtypes."""
        columns = self.columns.values()
        if is_one_loose_row(rows):
            if self.all_floats and all(isinstance(value, float) for value in rows.to_numpy()[0]):
                return pd.DataFrame(rows.to_numpy(float), rows.index, self.data.columns)
            cells = [column.cell(value) for column, value in zip(columns, rows.to_numpy()[0], strict=True)]
            return assemble(cells, like=self.data, index=rows.index)
        if all(column.holds(dtype) for column, dtype in zip(columns, rows.dtypes, strict=True)):
            return rows
        arrays = [array_of(self.columns[name].conform(values)) for name, values in rows.items()]
        return assemble(arrays, like=self.data, index=rows.index)

    def encode(self, rows: pd.DataFrame) -> Floats:
        """The codes of conformed rows: one row each, one column per variable."""
        if self.all_floats:
            return as_codes(rows.to_numpy(float))
        return np.column_stack([self.columns[name].encode(values) for name, values in rows.items()])

    def codes_at(self, positions: Positions) -> Floats:
        """The codes of some reference rows, laid out as `encode` does."""
        return np.column_stack([column.codes[positions] for column in self.columns.values()])

    def locate(self, labels: pd.Index, codes: Floats) -> Positions:
        """The position of the reference row with each label and those values, or -1."""
        index = self.data.index
        if index.is_unique:
            found = self._labels.get_indexer(labels.to_flat_index())
        else:
            known, positions = self._fingerprints
            at = known.get_indexer(pd.Index(_fingerprint(labels, codes)))
            found = np.where(at < 0, -1, positions[at])
        return self.confirmed(found, codes)

    def confirmed(self, positions: Positions, codes: Floats) -> Positions:
        """Each position if the reference row there has those codes, and otherwise -1."""
        return np.where(same(self.codes_at(positions), codes).all(axis=1), positions, -1)

    @lazy
    def _labels(self) -> pd.Index:
        return self.data.index.to_flat_index()

    @lazy
    def _fingerprints(self) -> tuple[pd.Index, Positions]:
        """Repeated labels can't be looked up on their own, so they are hashed with their row's values."""
        prints = _fingerprint(self.data.index, self.codes_at(np.arange(len(self))))
        distinct, positions = np.unique(prints, return_index=True)
        return pd.Index(distinct), positions


def as_names(given: Any) -> list[Hashable]:
    """One name, several or None, as a list without repeats."""
    one = isinstance(given, str) or not isinstance(given, Iterable)
    return [] if given is None else [given] if one else list(dict.fromkeys(given))


def _fingerprint(labels: pd.Index, codes: Floats) -> Any:
    labelled = pd.DataFrame(codes, index=labels.to_flat_index().astype(str))
    return pd.util.hash_pandas_object(labelled).to_numpy()
