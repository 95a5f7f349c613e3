"""The former home of what is now in `models.pipelines`."""

from paribus.explain_core.models.pipelines import is_a, library_of, line_up, members, stages

__all__ = ["is_a", "library_of", "line_up", "members", "stages"]
