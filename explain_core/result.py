"""What all results share."""

from dataclasses import dataclass
from typing import Any

from paribus.explain_core.outcomes import Target


@dataclass(frozen=True, eq=False)
class Result:
    """Every result says which model and which output it is about."""

    model: str
    target: Target

    @property
    def target_class(self) -> Any:
        return self.target.target_class

    @property
    def heading(self) -> str:
        return f"{self.model}, {self.target.title}"
