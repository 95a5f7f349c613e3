"""Finding the reference rows most like an observation."""

from paribus.explain_core.neighbours.result import Neighbours
from paribus.explain_core.neighbours.search import Metric, NeighbourSearch

__all__ = ["Metric", "NeighbourSearch", "Neighbours"]
