"""Run the steps before the trees. The model's own fitted transformers do all the arithmetic."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Transform:
    """What happens to rows on their way to the trees."""

    prepare: Callable[[pd.DataFrame], Any]
    steps: list[Any]

    def __call__(self, rows: pd.DataFrame) -> Any:
        return through(self.steps, self.prepare(rows))


def through(steps: list[Any], table: Any) -> Any:
    for step in steps:
        table = step.transform(table)
    return table
