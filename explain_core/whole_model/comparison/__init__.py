"""Which model does better, around one observation or on all rows: paired comparisons of their losses."""

from paribus.explain_core.whole_model.comparison.comparable import require_comparable
from paribus.explain_core.whole_model.comparison.regions import compare_overall
from paribus.explain_core.whole_model.comparison.result import Advantage, Comparison, Standing
from paribus.explain_core.whole_model.comparison.standings import compare_near, compare_on

__all__ = [
    "Advantage",
    "Comparison",
    "Standing",
    "compare_near",
    "compare_on",
    "compare_overall",
    "require_comparable",
]
