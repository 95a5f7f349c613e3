"""Rows of the same person, site or policy: given by the user, or found in the table."""

from paribus.explain_core.data.groups.candidates import candidate_groupings
from paribus.explain_core.data.groups.correlation import best_supported
from paribus.explain_core.data.groups.grouping import Grouping

__all__ = ["Grouping", "best_supported", "candidate_groupings"]
