"""How far lopsided noise stretches the t statistic."""

import numpy as np

from paribus.explain_core.arrays import Floats, Positions
from paribus.explain_core.residuals import Residuals


class Stretch:
    def __init__(self, residuals: Residuals) -> None:
        self._residuals = residuals

    def of(self, rows: Positions) -> Floats:
        return np.ones(len(rows))
