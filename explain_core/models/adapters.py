"""One way to call any fitted model."""

from collections.abc import Callable, Hashable
from typing import Any, Literal

import numpy as np
import pandas as pd

from paribus.explain_core.arrays import Positions
from paribus.explain_core.errors import ModelError

PredictFunction = Callable[[Any, pd.DataFrame], Any]
Output = Literal["value", "probability", "score"]


class Adapter:
    """A model called as a function of a DataFrame. Subclasses know more about their kind of model."""

    #: The columns that the model reads, in its order, if it records them.
    columns: list[Hashable] | None = None
    #: The labels of its outputs, if it is a classifier that records them.
    classes: list[Any] | None = None
    #: What it gives, if that is known. Otherwise the outcomes decide.
    output: Output | None = None
    can_refit = False

    def __init__(self, model: Any, predict_function: PredictFunction | None = None) -> None:
        self.model = model
        self.predict_function = predict_function

    @property
    def name(self) -> str:
        name = str(getattr(self.model, "__name__", type(self.model).__name__))
        return "model" if name == "<lambda>" else name

    def align(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A user's table, changed to agree with whatever the model recorded about its columns."""
        return rows

    def prepare(self, rows: pd.DataFrame) -> Any:
        """What the model's own methods are handed."""
        return rows

    def call(self, rows: pd.DataFrame) -> Any:
        """The model's answer, in whatever container it likes."""
        return self.predict_function(self.model, rows) if self.predict_function else self._predict(rows)

    def _predict(self, rows: pd.DataFrame) -> Any:
        return self.model(rows)

    def refit(self, rows: pd.DataFrame, y: pd.Series) -> "Adapter":
        """A seeded copy of the model, fitted on these rows."""
        raise ModelError(f"{self.name} can't be refitted.")

    def leaves(self, rows: pd.DataFrame) -> Positions:
        """The leaf that each row reaches in each tree."""
        raise ModelError(f'Proximity needs a model made of trees, which {self.name} is not. Use "gower".')


class EstimatorAdapter(Adapter):
    """Anything with scikit-learn's interface."""

    def __init__(self, model: Any, predict_function: PredictFunction | None = None) -> None:
        super().__init__(model, predict_function)
        if predict_function is not None:
            return
        self.can_refit = hasattr(model, "get_params")
        if hasattr(model, "feature_names_in_"):
            self.columns = list(model.feature_names_in_)
        if hasattr(model, "classes_"):
            self.classes = np.asarray(model.classes_).tolist()
            self.output = "probability" if hasattr(model, "predict_proba") else "score"
        elif self.can_refit:
            self.output = "value"

    @property
    def _last_step(self) -> Any:
        return self.model.steps[-1][1] if hasattr(self.model, "steps") else self.model

    @property
    def name(self) -> str:
        return type(self._last_step).__name__

    def prepare(self, rows: pd.DataFrame) -> Any:
        return rows.to_numpy() if self.columns is None and hasattr(self.model, "n_features_in_") else rows

    def _predict(self, rows: pd.DataFrame) -> Any:
        method = {"probability": "predict_proba", "score": "decision_function"}.get(
            str(self.output), "predict"
        )
        return getattr(self.model, method)(self.prepare(rows))

    def refit(self, rows: pd.DataFrame, y: pd.Series) -> Adapter:
        from sklearn.base import clone

        copy = clone(self.model)
        unseeded = [k for k, v in copy.get_params().items() if k.endswith("random_state") and v is None]
        copy.set_params(**dict.fromkeys(unseeded, 0))
        return EstimatorAdapter(copy.fit(self.prepare(rows), y))

    def leaves(self, rows: pd.DataFrame) -> Positions:
        if not hasattr(self._last_step, "apply"):
            return super().leaves(rows)
        inputs = self.prepare(rows)
        if len(getattr(self.model, "steps", ())) > 1:
            inputs = self.model[:-1].transform(inputs)
        return np.asarray(self._last_step.apply(inputs), dtype=np.int32).reshape(len(rows), -1)


def adapt(model: Any, predict_function: PredictFunction | None = None) -> Adapter:
    """The adapter for this kind of model."""
    if hasattr(model, "predict"):
        return EstimatorAdapter(model, predict_function)
    if callable(model) or predict_function is not None:
        return Adapter(model, predict_function)
    raise ModelError(
        f"A {type(model).__name__} is not a model. Pass a fitted estimator, a function of a DataFrame, "
        "or a predict_function."
    )
