"""Regions of the reference rows where a model is biased, or its error is large."""

from paribus.explain_core.scan.result import Scan, Spot
from paribus.explain_core.scan.spots import find_spots

__all__ = ["Scan", "Spot", "find_spots"]
