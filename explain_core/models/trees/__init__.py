"""Exact profiles of tree models, from one walk of each tree instead of one prediction per grid point."""

from paribus.explain_core.models.trees.build import tree_walk
from paribus.explain_core.models.trees.walk import TreeWalk

__all__ = ["TreeWalk", "tree_walk"]
