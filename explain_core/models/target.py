"""The observed outcomes, and which of the model's outputs is explained."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from paribus.explain_core.data.row_values import align
from paribus.explain_core.models.adapters import Adapter, Output
from paribus.explain_core.models.decision import Decision
from paribus.explain_core.models.labels import (
    Sample,
    as_predicted,
    distinct,
    for_unnamed_outputs,
    in_users_words,
)
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ModelError, ParibusError, listing
from paribus.explain_core.utils.formatting import exact_text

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
    typed = exact_text(wanted).strip().casefold()
    alike = [label for label in classes if exact_text(label).strip().casefold() == typed]
    if len(alike) != 1:
        raise ParibusError(f"There is no class {wanted!r}. Choose from {listing(classes)}.")
    return alike[0]


def as_outcomes(y: Any, index: pd.Index) -> pd.Series:
    y = align(y, index, "y")
    if np.ndim(y) == 2 and np.shape(y)[1] == 1:
        y = y.iloc[:, 0] if isinstance(y, pd.DataFrame) else np.ravel(y)
    if np.ndim(y) != 1:
        raise ParibusError(f"y must hold one outcome per row, but its shape is {np.shape(y)}.")
    outcomes: pd.Series = pd.Series(y).reset_index(drop=True)
    return outcomes


def choose_target(
    adapter: Adapter, outputs: int, y: pd.Series | None, task: str | None, wanted: Any, sample: Sample
) -> Target:
    """Work out what the model predicts, from what it records, what it gives, and the outcomes."""
    if task not in (None, "regression", "classification"):
        raise ParibusError(f'task must be "regression" or "classification", not {task!r}.')
    name = None if y is None or y.name is None else str(y.name)
    seen = () if y is None else distinct(y)
    output = _output(adapter, outputs, seen, task, wanted)
    if output == "value":
        if outputs > 1:
            raise ModelError(f"The model gives {outputs} values per row. Pick one with a predict_function.")
        target = Target(output, name, score_name=adapter.score_name)
        return target if wanted is None else target.for_class(wanted)
    own = tuple(adapter.classes or _unnamed_classes(outputs, y, seen, wanted, sample))
    if outputs not in (1, len(own)):
        raise ModelError(f"The model gives {outputs} values per row, but the classes are {listing(own)}.")
    classes = in_users_words(own, seen, sample, headings=adapter.output is None and outputs > 1)
    # A user's function with one output gives the probability of the class that the user names.
    by_name = outputs == 1 and adapter.output is None
    if by_name and wanted is None and len(classes) > 2:
        raise ParibusError(f"The model gives one chance per row. Name its target_class: {listing(classes)}.")
    chosen = classes[-1] if wanted is None else _chosen(classes, own, wanted)
    of_outputs = classes if outputs > 1 else (chosen if by_name else classes[-1],)
    if by_name and len(seen) == len(classes) == 2:
        of_outputs = (_class_of_output(classes, chosen, wanted is not None, sample),)
    return Target(output, name, classes, chosen, of_outputs, own, adapter.labels_only)


def _class_of_output(classes: tuple[Any, ...], chosen: Any, named: bool, sample: Sample) -> Any:
    """The class whose probability a function gives: the chosen one, unless its answers show otherwise."""
    shown = (as_predicted(classes, sample) or (chosen,))[-1]
    if shown != chosen and not named:
        if not isinstance(chosen, str):
            return chosen  # with 0 and 1 there is no ambiguity, so the model is just worse than random
        raise ParibusError(
            f"The model's answers are highest where the outcome is {shown!r}, not {chosen!r}. "
            f"Say which class to explain, such as target_class={shown!r}."
        )
    return shown


def _output(adapter: Adapter, outputs: int, seen: tuple[Any, ...], task: str | None, wanted: Any) -> Output:
    if adapter.score_name:
        return "value"
    if task is not None:
        return "value" if task == "regression" else "score" if adapter.output == "score" else "probability"
    # Logistic models are also fitted on shares.
    if outputs == 1 and len(seen) > 2 and all(isinstance(y, float) and 0 <= y <= 1 for y in seen):
        return "value"
    looks_like_classes = len(seen) == 2 or outputs > 1 or wanted is not None or adapter.classes
    return adapter.output or ("probability" if looks_like_classes else "value")


def _unnamed_classes(
    outputs: int, y: pd.Series | None, seen: tuple[Any, ...], wanted: Any, sample: Sample
) -> tuple[Any, ...]:
    """The classes of a model that records none."""
    if y is None and outputs == 1 and isinstance(wanted, str) and wanted not in ("0", "1"):
        return f"not {wanted}", wanted
    if y is None or len(seen) < max(outputs, 2):
        return tuple(range(max(outputs, 2)))
    if outputs not in (1, len(seen)) or (outputs == 1 and (wanted is not None or len(seen) > 2)):
        return seen
    if (classes := for_unnamed_outputs(y, seen, sample)) is None:
        raise ParibusError(
            f"The model's answers don't show which of {listing(seen)} they stand for. Give a frame with the "
            "classes as its column names, or one chance per row and its target_class."
        )
    return classes


def _chosen(classes: tuple[Any, ...], own: tuple[Any, ...], wanted: Any) -> Any:
    """The user's word for a class comes first, but the model's own label names it too."""
    by_code = wanted not in classes and wanted in own
    return classes[own.index(wanted)] if by_code else find_class(classes, wanted)
