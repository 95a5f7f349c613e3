"""The four checks. Each is a module with the names that `Method` lists."""

from paribus.explain_core.diagnostics.checks import bias, error, stability, support
from paribus.explain_core.diagnostics.checks.base import Check, Findings, Method, Status

METHODS: dict[str, Method] = {"bias": bias, "error": error, "stability": stability, "support": support}

__all__ = ["METHODS", "Check", "Findings", "Status"]
