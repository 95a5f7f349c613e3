"""How much a model uses each variable, over all rows."""

from typing import TYPE_CHECKING

import numpy as np

from paribus.explain_core.arrays import Floats
from paribus.explain_core.importance import oscillations

if TYPE_CHECKING:
    from paribus.explain_core.explainer import Explainer


def variable_usage(explainer: "Explainer") -> Floats:
    """One weight per variable, for the weighted metric: its mean oscillation over a seeded sample."""
    table = explainer.table
    sizes = oscillations(
        explainer.profiler, explainer.target, table.data.take(table.shuffled[:20]), table.names
    )
    return sizes if sizes.any() else np.ones(len(sizes))
