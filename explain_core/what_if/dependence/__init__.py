"""How the reference rows' columns go together, and which pairs of values they all but rule out."""

from paribus.explain_core.what_if.dependence.partners import Dependence

__all__ = ["Dependence"]
