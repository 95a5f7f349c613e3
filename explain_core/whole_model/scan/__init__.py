"""Regions of the reference rows where a model is biased, or its error is large."""

from paribus.explain_core.whole_model.scan.result import UNREAD_CAVEAT, Scan, Spot
from paribus.explain_core.whole_model.scan.spots import find_spots

__all__ = ["UNREAD_CAVEAT", "Scan", "Spot", "find_spots"]
