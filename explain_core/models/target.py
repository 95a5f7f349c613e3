"""Which of the model's outputs is explained, and what it is called."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from paribus.explain_core.models.adapters import Output
from paribus.explain_core.models.decision import Decision
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ModelError, ParibusError, listing
from paribus.explain_core.utils.formatting import exact_text
from paribus.explain_core.utils.names import folded

Task = Literal["regression", "classification"]


@dataclass(frozen=True)
class Target:
    """The one number per row that Paribus explains."""

    output: Output
    #: The outcome's name, if it has one.
    name: str | None = None
    classes: tuple[Any, ...] = ()
    target_class: Any = None
    #: The class that each of the model's outputs stands for. One output may serve two classes.
    output_classes: tuple[Any, ...] = ()
    #: The model's own label for each class, which may be a code where the outcomes have a word.
    model_classes: tuple[Any, ...] = ()
    #: Whether the scores are just 1 for the class that the model names, and 0 for the others.
    labels_only: bool = False
    #: What the number is, such as "risk score", if it is not on the outcome's scale.
    score_name: str | None = None
    #: The user's words for the outcome, and for what it is measured in.
    given_label: str | None = None
    unit: str = ""
    #: Whether it is a count or an amount per unit of exposure.
    per_unit: bool = False
    decision: Decision | None = None

    @property
    def label(self) -> str | None:
        return self.given_label or self.name

    @property
    def threshold(self) -> float | None:
        return None if self.decision is None else self.decision.threshold

    @property
    def task(self) -> Task:
        return "regression" if self.output == "value" else "classification"

    @property
    def is_probability(self) -> bool:
        return self.output == "probability"

    @property
    def output_unit(self) -> str:
        """Probabilities and scores are not in the outcome's unit."""
        return self.unit if self.output == "value" and not self.score_name else ""

    @property
    def title(self) -> str:
        """What the number is, in the user's words: 'predicted price', 'chance of Churn = "Yes"'."""
        if self.score_name:
            return self.score_name
        if self.output == "value":
            what = f"predicted {self.label}" if self.label else "prediction"
            return f"{what} per unit of exposure" if self.per_unit and not self.unit else what
        label = f'"{exact_text(self.target_class)}"'
        event = f"{self.label} = {label}" if self.label else label
        if self.given_label and len(self.classes) == 2 and label.casefold() in ('"1"', '"true"', '"yes"'):
            event = self.given_label
        if self.labels_only:
            return f"whether it predicts {event} (1) or not (0)"
        return f"chance of {event}" if self.is_probability else f"decision score for {event}"

    @property
    def why_no_residuals(self) -> str | None:
        """Why this output can't be compared with the outcomes, or None if it can."""
        if self.score_name:
            return f"The model's {self.score_name} is not on the outcome's scale, so it has no residuals."
        if self.output != "score":
            return None
        gives = "only labels" if self.labels_only else "decision scores"
        why = f"The model gives {gives}, not probabilities, so it has no residuals."
        numbered = self.labels_only and len(self.classes) > 2 and not isinstance(self.classes[0], str)
        return f'{why} If they are amounts, pass task="regression".' if numbered else why

    @property
    def column(self) -> int:
        """Which of the model's outputs to read."""
        return self.output_classes.index(self.target_class) if len(self.output_classes) > 1 else 0

    def orient(self, values: Floats) -> Floats:
        """Turn values of that output into values for the target class."""
        if self.is_probability and ((values < -1e-6) | (values > 1 + 1e-6)).any():
            raise ModelError(
                f"A classifier must give probabilities from 0 to 1, but this one gave {np.nanmin(values):g} "
                f'to {np.nanmax(values):g}. If it predicts a number, pass task="regression".'
            )
        if self.output == "value" or self.target_class in self.output_classes:
            return values
        return 1 - values if self.is_probability or self.labels_only else -values

    def pick(self, matrix: Floats) -> Floats:
        return self.orient(matrix[:, self.column])

    def stamp(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Note on a result's table which class it is about."""
        if self.output != "value":
            frame.attrs["target_class"] = self.target_class
        return frame

    @property
    def choices(self) -> tuple[Any, ...]:
        """The classes that can be explained."""
        return self.classes if len(self.classes) == 2 else self.output_classes

    def for_class(self, wanted: Any) -> Self:
        if self.output == "value":
            raise ParibusError(f"target_class={wanted!r} makes no sense for a regression model.")
        if (chosen := find_class(self.choices, wanted)) == self.target_class:
            return self
        # A threshold is about one class. With two, it implies the other's.
        decision = self.decision if len(self.classes) == 2 else None
        is_score = not (self.is_probability or self.labels_only)
        return replace(self, target_class=chosen, decision=decision and decision.for_other_class(is_score))

    def observed(self, y: pd.Series) -> Floats:
        """The outcomes as numbers, NaN where there is none. For a classifier, 1 is the target class."""
        if self.output != "value":
            return np.where(y.isna(), np.nan, y.isin([self.target_class]))
        numbers = pd.to_numeric(y, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
        if (bad := ~np.isfinite(numbers) & y.notna().to_numpy()).any():
            raise ParibusError(f"The model predicts a number, but the outcomes include {y[bad].iloc[0]!r}.")
        return numbers

    def as_fitted(self, y: pd.Series) -> pd.Series:
        """The outcomes as the model was fitted on them: numbers, or its own labels."""
        if self.output == "value":
            return pd.Series(self.observed(y), name=y.name)
        which, seen = y.factorize()
        labels = [self.model_classes[self.classes.index(label)] for label in seen.tolist()]
        return pd.Series(np.array([*labels, None], dtype=object)[which], name=y.name, dtype=object)


def find_class(classes: tuple[Any, ...], wanted: Any) -> Any:
    """The class that is `wanted`, or else the only one typed that way."""
    if wanted in classes:
        return classes[classes.index(wanted)]
    typed = folded(exact_text(wanted))
    alike = [label for label in classes if folded(exact_text(label)) == typed]
    if len(alike) != 1:
        raise ParibusError(f"There is no class {wanted!r}. Choose from {listing(classes)}.")
    return alike[0]
