"""What a scored file holds, in counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from paribus.explain_core.diagnostics.checks import METHODS
from paribus.explain_core.utils.formatting import count


@dataclass(frozen=True)
class Summary:
    rows: int = 0
    unscored: int = 0
    #: For each check, the number of rows that it warns of.
    warnings: Mapping[str, int] = field(default_factory=lambda: dict.fromkeys(METHODS, 0))

    def including(self, scores: pd.DataFrame) -> "Summary":
        warnings = {
            name: so_far + int(scores[name].eq("warn").sum()) for name, so_far in self.warnings.items()
        }
        return Summary(self.rows + len(scores), self.unscored + int(scores["problem"].count()), warnings)

    def __str__(self) -> str:
        """
        >>> print(Summary(1200, 3, {"bias": 61, "error": 0}))
        Scored 1,197 of 1,200 rows. Warnings: bias 61, error 0.
        3 rows could not be scored: the column 'problem' says why.
        """
        warnings = ", ".join(f"{name} {amount:,}" for name, amount in self.warnings.items())
        if not self.unscored:
            return f"Scored {count(self.rows, 'row')}. Warnings: {warnings}."
        return (
            f"Scored {self.rows - self.unscored:,} of {count(self.rows, 'row')}. Warnings: {warnings}.\n"
            f"{count(self.unscored, 'row')} could not be scored: the column 'problem' says why."
        )
