"""The observed outcomes, and which of the model's outputs is explained."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from paribus.explain_core.arrays import Floats
from paribus.explain_core.errors import ModelError, ParibusError, listing
from paribus.explain_core.models.adapters import Adapter, Output
from paribus.explain_core.wording import exact_text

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

    @property
    def task(self) -> Task:
        return "regression" if self.output == "value" else "classification"

    @property
    def is_probability(self) -> bool:
        return self.output == "probability"

    @property
    def title(self) -> str:
        """What the number is, in the user's words: 'predicted price', 'chance of Churn = "Yes"'."""
        if self.output == "value":
            return f"predicted {self.name}" if self.name else "prediction"
        label = f'"{exact_text(self.target_class)}"'
        event = f"{self.name} = {label}" if self.name else label
        return f"chance of {event}" if self.is_probability else f"decision score for {event}"

    @property
    def column(self) -> int:
        """Which of the model's outputs to read."""
        return self.output_classes.index(self.target_class) if len(self.output_classes) > 1 else 0

    def orient(self, values: Floats) -> Floats:
        """Turn values of that output into values for the target class."""
        if self.is_probability and values.size and not -1e-6 <= values.min() <= values.max() <= 1 + 1e-6:
            raise ModelError(
                f"A classifier must give probabilities from 0 to 1, but this one gave {values.min():g} to "
                f'{values.max():g}. If it predicts a number, pass task="regression".'
            )
        if self.output == "value" or self.target_class in self.output_classes:
            return values
        return 1 - values if self.is_probability else -values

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
        return replace(self, target_class=find_class(self.choices, wanted))

    def observed(self, y: pd.Series) -> Floats:
        """The outcomes as numbers, NaN where there is none. For a classifier, 1 is the target class."""
        if self.output != "value":
            return np.where(y.isna(), np.nan, y.isin([self.target_class]))
        numbers = pd.to_numeric(y, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
        if (bad := ~np.isfinite(numbers) & y.notna().to_numpy()).any():
            raise ParibusError(f"The model predicts a number, but the outcomes include {y[bad].iloc[0]!r}.")
        return numbers


def find_class(classes: tuple[Any, ...], wanted: Any) -> Any:
    """The class that is `wanted`, or else the only one typed that way."""
    if wanted in classes:
        return classes[classes.index(wanted)]
    typed = exact_text(wanted).strip().casefold()
    alike = [label for label in classes if exact_text(label).strip().casefold() == typed]
    if len(alike) != 1:
        raise ParibusError(f"There is no class {wanted!r}. Choose from {listing(classes)}.")
    return alike[0]


def align(values: Any, index: pd.Index, what: str) -> Any:
    """Outcomes or predictions in the order of the data's rows."""
    if hasattr(values, "to_pandas"):
        values = values.to_pandas().to_numpy()
    if len(values) != len(index):
        raise ParibusError(f"{what} has {len(values):,} values, but the data has {len(index):,} rows.")
    if not isinstance(values, pd.Series | pd.DataFrame) or values.index.equals(index):
        return values
    if values.index.is_unique and index.is_unique and values.index.isin(index).all():
        return values.reindex(index)
    raise ParibusError(
        f"The index of {what} differs from the data's, so rows can't be matched. "
        f"If they are in the same order, pass {what}.to_numpy()."
    )


def as_outcomes(y: Any, index: pd.Index) -> pd.Series:
    y = align(y, index, "y")
    if np.ndim(y) == 2 and np.shape(y)[1] == 1:
        y = y.iloc[:, 0] if isinstance(y, pd.DataFrame) else np.ravel(y)
    if np.ndim(y) != 1:
        raise ParibusError(f"y must hold one outcome per row, but its shape is {np.shape(y)}.")
    outcomes: pd.Series = pd.Series(y).reset_index(drop=True)
    return outcomes


def choose_target(
    adapter: Adapter, outputs: int, y: pd.Series | None, task: str | None, wanted: Any
) -> Target:
    """Work out what the model predicts, from what it records, what it gives, and the outcomes."""
    if task not in (None, "regression", "classification"):
        raise ParibusError(f'task must be "regression" or "classification", not {task!r}.')
    name = None if y is None or y.name is None else str(y.name)
    seen = () if y is None else tuple(y.dropna().drop_duplicates().sort_values().tolist()[:1001])
    output = adapter.output
    if output is None:
        looks_like_classes = len(seen) == 2 or outputs > 1 or wanted is not None
        output = "probability" if task == "classification" or (not task and looks_like_classes) else "value"
    if output == "value":
        if outputs > 1:
            raise ModelError(f"The model gives {outputs} values per row. Pick one with a predict_function.")
        target = Target(output, name)
        return target if wanted is None else target.for_class(wanted)
    classes = tuple(adapter.classes or (seen if len(seen) >= max(outputs, 2) else range(max(outputs, 2))))
    if strangers := [label for label in seen if label not in classes]:
        raise ParibusError(
            f"The outcomes include {listing(strangers)}, but the classes are {listing(classes)}."
        )
    chosen = classes[-1] if wanted is None else find_class(classes, wanted)
    # A user's function with one output gives the chance of the class that the user names.
    single = chosen if adapter.output is None else classes[-1]
    return Target(output, name, classes, chosen, classes if outputs > 1 else (single,))
