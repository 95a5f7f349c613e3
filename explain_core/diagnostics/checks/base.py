"""What the checks share: their results, and their way with numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Protocol, Self

import numpy as np

from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.utils.arrays import Floats, Mask, Objects
from paribus.explain_core.utils.formatting import number

Status = Literal["ok", "warn", "unknown"]
_STATUSES = np.array(["ok", "warn", "unknown"], dtype=object)


@dataclass(frozen=True)
class Check:
    """One question about one prediction, and its answer."""

    question: str
    status: Status
    message: str
    #: The numbers behind it, in the outcome's units. NaN where they could not be had.
    figures: dict[str, float]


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
    def blocked(cls, here: Neighbourhoods, names: tuple[str, ...], obstacle: str) -> Self:
        figures = {name: np.full(len(here), np.nan) for name in names}
        return cls(_STATUSES[np.full(len(here), 2)], figures, obstacle)


class Method(Protocol):
    QUESTION: str

    def measure(self, here: Neighbourhoods) -> Findings: ...

    def describe(self, here: Neighbourhoods, status: Status, figures: Mapping[str, float]) -> str: ...


def amounts(here: Neighbourhoods, *values: float, signed: bool = False) -> list[str]:
    """Differences of predictions as text: probabilities in percentage points, the rest as they are."""
    if here.context.target.is_probability:
        return [number(100 * value, signed=signed, digits=2) for value in values]
    return [number(value, signed=signed) for value in values]


def unit(here: Neighbourhoods) -> str:
    """What follows one of those amounts."""
    return " percentage points" if here.context.target.is_probability else ""


def similar(amount: float) -> str:
    return f"{amount:,.0f} similar cases"


def is_high(value: float, usual: float) -> bool:
    """So far above the usual figure that calling it "not unusual" would mislead, whatever its rank."""
    return value > 2 * usual


def share(rank: float) -> str:
    """
    >>> share(0.88)
    '12% of cases'
    """
    return f"{1 - rank:.0%} of cases"


def above(rank: float) -> str:
    """A rank from a sample never shows that something exceeds all others.

    >>> above(0.968), above(1.0)
    ('(more than 96% of cases)', '(more than 99% of cases)')
    """
    return f"(more than {min(int(100 * rank + 1e-9), 99)}% of cases)"
