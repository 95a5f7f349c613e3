"""Regions of the reference rows where a model is biased, or its error is large."""

from paribus.explain_core.whole_model.scan.result import Scan, Spot
from paribus.explain_core.whole_model.scan.spots import find_spots

__all__ = ["Scan", "Spot", "find_spots"]
