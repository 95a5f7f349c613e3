"""The results of a check, and what a check's module must provide."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, Self

import numpy as np

from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.statistics.mean_test import MIN_NEIGHBOURS
from paribus.explain_core.utils.arrays import Floats, Mask, Objects

Status = Literal["ok", "warn", "unknown"]
_STATUSES = np.array(["ok", "warn", "unknown"], dtype=object)


@dataclass(frozen=True)
class Check:
    """One question about one prediction, and its answer.

    Attributes
    ----------
    question : str
        What the check asks.
    status : {"ok", "warn", "unknown"}
    message : str
        The answer with an analyst's figures, or the reason why there is none.
    figures : dict of str to float
        The numbers behind it, in the outcome's units. NaN where they could not be had.
    title : str
        What the check tests, as a heading.
    summary : str
        The answer in one plain sentence.
    concern : str
        For a warning, a clause such as "predictions run too low". Otherwise empty.

    Examples
    --------
    >>> import pandas as pd, paribus
    >>> explainer = paribus.Explainer(lambda rows: 2 * rows["x"], pd.DataFrame({"x": range(200)}))
    >>> check = explainer.diagnose({"x": 500}).verdict.checks["support"]
    >>> check.status, check.summary
    ('warn', 'No case in the data has this value of x.')
    """

    question: str
    status: Status
    message: str
    figures: dict[str, float]
    title: str
    summary: str
    concern: str


class Description(NamedTuple):
    """A check's texts for one observation, as `Check` describes them."""

    summary: str
    message: str
    concern: str = ""


@dataclass(frozen=True, eq=False)
class Findings:
    """One check's results, with a value per observation."""

    statuses: Objects
    figures: Mapping[str, Floats]
    #: Why the check could be made for none of them.
    obstacle: str | None = None

    @classmethod
    def of(cls, warn: Mask, figures: Mapping[str, Floats], unknown: Mask | bool = False) -> Self:
        return cls(_STATUSES[np.where(warn, 1, 2 * unknown)], figures)

    @classmethod
    def blocked(cls, neighbourhoods: Neighbourhoods, names: tuple[str, ...], obstacle: str) -> Self:
        figures = {name: np.full(len(neighbourhoods), np.nan) for name in names}
        return cls(_STATUSES[np.full(len(neighbourhoods), 2)], figures, obstacle)


class Method(Protocol):
    """A check's module."""

    TITLE: str
    QUESTION: str

    def measure(self, neighbourhoods: Neighbourhoods) -> Findings:
        """For any number of observations. A row's result must not depend on the other rows."""

    def describe(
        self, neighbourhoods: Neighbourhoods, status: Status, figures: Mapping[str, float]
    ) -> Description:
        """For one observation, unless `measure` met an obstacle."""


def why_too_little_evidence(neighbourhoods: Neighbourhoods) -> str | None:
    """Why the neighbours' residuals can't be judged, or None if they can."""
    if why := neighbourhoods.context.why_no_evidence:
        return why
    near = neighbourhoods.independent
    if near.size >= MIN_NEIGHBOURS:
        return None
    needed = "neighbours" if near is neighbourhoods else "neighbours from different groups"
    return f"Too few similar cases to tell: this takes {MIN_NEIGHBOURS} {needed}, not {near.size}."
