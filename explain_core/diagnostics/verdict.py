"""The verdict on one prediction, and the same verdict on many as columns of a table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context
from paribus.explain_core.diagnostics.checks import METHODS, Check, Status
from paribus.explain_core.diagnostics.drift import drift
from paribus.explain_core.diagnostics.interval import intervals, mean_columns
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.result import Result
from paribus.explain_core.statistics.mean_test import WIDEST
from paribus.explain_core.utils.arrays import Floats, Objects
from paribus.explain_core.utils.caching import Cache

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class Checks(Mapping[str, Check]):
    """The four checks by name. Each is made when it is first read."""

    def __init__(self, neighbourhoods: Neighbourhoods) -> None:
        self._neighbourhoods = neighbourhoods
        self._made: Cache[Check] = Cache(len(METHODS))

    def __getitem__(self, name: str) -> Check:
        method = METHODS[name]

        def make() -> Check:
            found = method.measure(self._neighbourhoods)
            status = found.statuses[0]
            figures = {figure: float(values[0]) for figure, values in found.figures.items()}
            if found.obstacle:
                first_sentence = found.obstacle.partition(". ")[0].removesuffix(".")
                summary, message, concern = f"{first_sentence}.", found.obstacle, ""
            else:
                summary, message, concern = method.describe(self._neighbourhoods, status, figures)
            return Check(method.QUESTION, status, message, figures, method.TITLE, summary, concern)

        return self._made.get(name, make)

    def __contains__(self, name: object) -> bool:
        return name in METHODS

    def __iter__(self) -> Iterator[str]:
        return iter(METHODS)

    def __len__(self) -> int:
        return len(METHODS)

    def __repr__(self) -> str:
        return "\n".join(f"{name:<10} {check.status:<8} {check.message}" for name, check in self.items())


@dataclass(frozen=True, eq=False, repr=False)
class Verdict(Result):
    """Whether one prediction can be trusted.

    Attributes
    ----------
    checks : mapping of str to Check
        "bias", "error", "stability" and "support". Each is made when it is first read.
    status : {"ok", "warn", "unknown"}
    summary : str
        The verdict in one plain sentence.

    Examples
    --------
    >>> import pandas as pd, paribus
    >>> explainer = paribus.Explainer(lambda rows: 2 * rows["x"], pd.DataFrame({"x": range(200)}))
    >>> explainer.diagnose({"x": 100}).verdict.summary
    'No problem was found, but 2 of the 4 checks could not tell.'
    """

    checks: Mapping[str, Check]
    _context: Context

    @property
    def status(self) -> Status:
        """It is "warn" if a check warns or the errors drift, "ok" if all four pass, and else "unknown"."""
        if self._concerns:
            return "warn"
        return "ok" if all(check.status == "ok" for check in self.checks.values()) else "unknown"

    @property
    def summary(self) -> str:
        """The verdict in one plain sentence."""
        if concerns := self._concerns:
            *first, last = concerns
            return f"Take care with cases like this: {', '.join([*first, f'and {last}']) if first else last}."
        if unknown := sum(check.status == "unknown" for check in self.checks.values()):
            return f"No problem was found, but {unknown} of the {len(self.checks)} checks could not tell."
        return "The model is reliable for cases like this."

    @property
    def _concerns(self) -> list[str]:
        own = [check.concern for check in self.checks.values() if check.status == "warn"]
        return [*own, "the model's errors drift over time"] if drift(self._context) else own

    def __repr__(self) -> str:
        return f"{self.heading}\n{self.checks!r}"

    def frame(self) -> pd.DataFrame:
        """A row per check: check, status, question, message, title, summary."""
        fields = ["status", "question", "message", "title", "summary"]
        rows = [(name, *attrgetter(*fields)(check)) for name, check in self.checks.items()]
        return self.target.stamp(pd.DataFrame(rows, columns=["check", *fields]))

    def plot(self) -> "Figure":
        """The four checks, as a card."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.verdict import verdict_figure

        return as_figure(verdict_figure(self), self.heading)


def score_columns(neighbourhoods: Neighbourhoods) -> dict[str, Floats | Objects]:
    """Prediction, low, high, the four statuses, then each check's figures, as `bias_mean` and so on.

    A row's values don't depend on the other rows of the batch, of which there must be at least one.
    """
    for each in neighbourhoods, neighbourhoods.independent:
        fewer = each.available_to_each < each.available_to_each.max()
        if fewer.any() and each.available < max(neighbourhoods.k, WIDEST):
            # A reference row has one neighbour fewer to choose from than a new row, so they go separately.
            parts = np.flatnonzero(fewer), np.flatnonzero(~fewer)
            first, second = (score_columns(neighbourhoods.take(part)) for part in parts)
            order = np.argsort(np.concatenate(parts))
            return {name: np.concatenate([first[name], second[name]])[order] for name in first}
    low, high = intervals(neighbourhoods)
    found = {name: method.measure(neighbourhoods) for name, method in METHODS.items()}
    return {
        "prediction": neighbourhoods.predictions,
        "low": low,
        "high": high,
        **{name: findings.statuses for name, findings in found.items()},
        **{f"{name}_{figure}": values for name in found for figure, values in found[name].figures.items()},
        **mean_columns(neighbourhoods),
    }
