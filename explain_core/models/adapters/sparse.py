"""Hands rows to a model as a sparse matrix again. To XGBoost, a cell that is left out is missing, not 0."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from paribus.explain_core.utils.arrays import Mask
from paribus.explain_core.utils.errors import ParibusError, listing


@dataclass(frozen=True, eq=False)
class SparseLayout:
    #: The columns whose zeros the user's matrix stores.
    stores_zeros: Mask
    #: The user's CSR class, a matrix or an array.
    container: type

    @classmethod
    def of(cls, matrix: Any, tells_stored_zeros: bool) -> Self:
        rows = matrix.tocsr()
        stored = np.bincount(rows.indices, minlength=rows.shape[1])
        zeros = np.bincount(rows.indices[rows.data == 0], minlength=rows.shape[1]) > 0
        if tells_stored_zeros and (mixed := np.flatnonzero(zeros & (stored < rows.shape[0]))).size:
            raise ParibusError(
                f"The sparse matrix stores some zeros and leaves others out in the columns "
                f"{listing(mixed.tolist())}, and XGBoost takes only the latter as missing. "
                "Pass an array with NaN for the cells left out."
            )
        return cls(zeros & tells_stored_zeros, type(rows))

    def matrix(self, rows: pd.DataFrame) -> Any:
        dense = rows.to_numpy(dtype=np.float32 if set(rows.dtypes) == {np.dtype(np.float32)} else np.float64)
        # scikit-learn's trees take only 32-bit positions.
        row, column = (at.astype(np.int32) for at in np.nonzero((dense != 0) | self.stores_zeros))
        return self.container((dense[row, column], (row, column)), shape=dense.shape)
