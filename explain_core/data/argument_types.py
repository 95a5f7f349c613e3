"""The types that public calls take."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias

import pandas as pd
from numpy.typing import ArrayLike, NDArray

from paribus.explain_core.data.observations import Observations


class PandasConvertible(Protocol):
    """A table or a column from polars or Arrow."""

    def to_pandas(self) -> pd.DataFrame | pd.Series: ...


class SparseMatrix(Protocol):
    """One of SciPy's sparse matrices or arrays."""

    def toarray(self) -> NDArray[Any]: ...


Table: TypeAlias = pd.DataFrame | PandasConvertible | NDArray[Any] | SparseMatrix | Mapping[Any, ArrayLike]
"""Rows and columns. A mapping holds a list of values for each column."""

RowValues: TypeAlias = pd.Series | PandasConvertible | ArrayLike | Sequence[object]
"""A value for each reference row. A Series is matched by its index, and anything else by position."""

Observation: TypeAlias = pd.Series | Mapping[Any, object] | Sequence[object] | Table | Observations
"""One case: `Explainer.row(position)`, a dict, a Series, or a table of one row."""

Rows: TypeAlias = Observation | Sequence[Observation]
"""One or several cases: also a list of them, or a table."""

Variables: TypeAlias = Hashable | Iterable[Hashable]
"""The name of a variable, or several names."""

GridChoice: TypeAlias = Literal["uniform", "quantile"] | Mapping[Any, Iterable[object]]
"""Even steps, quantiles, or `{name: values}`, which sets those variables' grids and selects none."""

Distance: TypeAlias = str | Callable[[pd.DataFrame, pd.DataFrame], ArrayLike]
"""One of "auto", "gower", "weighted" and "proximity", or a function that gives each row's distance."""

Reference: TypeAlias = Literal["held-out", "training"]
"""Whether the model never saw the reference rows, or was fitted on any of them."""
