"""Finding the reference rows most like an observation."""

from paribus.explain_core.neighbours.metric import Metric
from paribus.explain_core.neighbours.result import Neighbours
from paribus.explain_core.neighbours.search import NeighbourSearch

__all__ = ["Metric", "NeighbourSearch", "Neighbours"]
