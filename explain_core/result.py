"""What all results share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import pandas as pd

from paribus.explain_core.models.target import Target


@dataclass(frozen=True, eq=False, repr=False)
class Result(ABC):
    """Every result says which model and which output it is about."""

    model: str
    target: Target

    def __repr__(self) -> str:
        return f"{type(self).__name__} of {self.heading}\n{self.frame()}"

    @abstractmethod
    def frame(self) -> pd.DataFrame: ...

    @property
    def target_class(self) -> Any:
        return self.target.target_class

    @property
    def heading(self) -> str:
        return f"{self.model}, {self.target.title}"
