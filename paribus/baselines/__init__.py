"""A forest and a linear model, for a table that comes without a model.

`choices` decides what to predict from which columns, `slips` points out doubtful cells, and `models` fits.
"""

from paribus.baselines.choices import baselines_for
from paribus.baselines.models import fit_baselines, forest, linear

__all__ = ["baselines_for", "fit_baselines", "forest", "linear"]
