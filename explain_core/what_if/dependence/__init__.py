"""How the reference rows' columns go together, and which pairs of values hardly ever occur together."""

from paribus.explain_core.what_if.dependence.partners import Dependence
from paribus.explain_core.what_if.dependence.whole_rows import RowTest

__all__ = ["Dependence", "RowTest"]
