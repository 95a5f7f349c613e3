"""Fitted statsmodels results, from a formula or from arrays."""

import re
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.models.adapters.base import Adapter
from paribus.explain_core.models.adapters.formulas import names_in, names_taken_as_levels
from paribus.explain_core.models.adapters.offsets import needs_exposure
from paribus.explain_core.models.adapters.statsmodels_design import design, design_stand_in, inflation_columns
from paribus.explain_core.models.adapters.statsmodels_refit import (
    can_refit,
    has_offset,
    refitted_coefficients,
)
from paribus.explain_core.models.pipelines import is_a
from paribus.explain_core.models.recorded import NUMBER, Recorded
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ModelError, ParibusError, listing

_LEVEL = re.compile(r".*?\[(.*)\]")


class StatsmodelsAdapter(Adapter):
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        fitted = model.model
        #: The coefficients of a refit, which take the place of the model's own.
        self._coefficients: Floats | None = None
        self.can_refit = can_refit(model)
        self._formula = str(getattr(fitted, "formula", None) or "")
        self._constant: int | None = None
        self._inflation = inflation_columns(fitted)
        self._read_outputs(fitted)
        if self._formula:
            self._read_formula(fitted.data)
        else:
            self._read_design(fitted)

    @property
    def name(self) -> str:
        return type(self.model.model).__name__

    def _read_outputs(self, fitted: Any) -> None:
        outcome = fitted.data.orig_endog
        named = [_LEVEL.fullmatch(str(name)) for name in getattr(outcome, "columns", ())]
        levels = [match[1] for match in named if match] if len(named) > 1 else []
        self._gives_first_class = False
        if is_a(fitted, "MNLogit"):
            self.classes = levels or pd.Index(list(fitted._ynames_map.values())).tolist()
        elif is_a(fitted, "OrderedModel"):
            self.classes = np.asarray(fitted.labels).tolist()
        elif is_a(fitted, "BinaryModel") or is_a(getattr(fitted, "family", None), "Binomial"):
            # Of an outcome in words, a binomial model predicts the first level, not the last.
            self._gives_first_class = len(levels) == 2
            self.classes = levels if self._gives_first_class else [0, 1]
        self.output = "probability" if self.classes else "value"
        self.quantile = self.model.q if is_a(fitted, "QuantReg") else None
        self.score_name = "log hazard ratio" if is_a(fitted, "PHReg") else None

    def _read_formula(self, data: Any) -> None:
        self._frame = frame = pd.DataFrame(data.frame)
        terms = self._formula.partition("~")[2]
        spec = getattr(data, "model_spec", None)
        used = {*names_in(terms), *getattr(spec, "required_variables", ())}
        levelled = names_taken_as_levels(terms)
        self.inputs = [name for name in frame.columns if name in used]
        self.recorded = {at: _record(frame[name], name in levelled) for at, name in enumerate(self.inputs)}

    def _read_design(self, fitted: Any) -> None:
        """Its `exog_names` won't do: they may start with other parameters, and call any constant "const"."""
        given = fitted.data.orig_exog
        given = design_stand_in(fitted, len(self.model.params)) if given is None else given
        columns = pd.DataFrame(given)
        ones = np.flatnonzero((columns == 1).all()).tolist()
        if isinstance(given, pd.DataFrame):
            # A column of ones that is not called a constant may be one of the data's.
            ones = [
                at for at in ones if str(columns.columns[at]).lower() in ("const", "constant", "intercept")
            ]
            self.inputs = [name for at, name in enumerate(columns.columns) if at not in ones[:1]]
        self._constant = ones[0] if ones else None
        self.width = columns.shape[1] - bool(ones)
        self.recorded = dict.fromkeys(range(self.width), NUMBER)

    def bind(self, data: pd.DataFrame, from_array: bool = False) -> pd.DataFrame:
        one_more = self.inputs is None and data.shape[1] - 1 == self.width
        if one_more and self._constant is not None and (data.iloc[:, self._constant] == 1).all():
            # The data has the constant already.
            self._constant, self.width = None, data.shape[1]
        return super().bind(data, from_array)

    def check_rows(self, rows: pd.DataFrame) -> None:
        self._check_offset(self.model.model)
        # A formula may fill missing values itself.
        incomplete = [name for name, values in rows.items() if values.hasnans]
        if names := [name for name in incomplete if not self._answers(rows[rows[name].isna()].iloc[:1])]:
            raise ParibusError(
                f"{self.name} predicts NaN for rows with missing values, and "
                f"{rows[names].isna().any(axis=1).sum():,} rows have one in {listing(names)}. "
                f"Leave them out, as fitting did: dropna(subset={names})."
            )

    def _check_offset(self, fitted: Any) -> None:
        """Left out, an offset counts as 0. If it was the log of an exposure, that is one unit."""
        if not has_offset(fitted):
            return
        log_link = (
            is_a(fitted, "CountModel")
            or type(getattr(getattr(fitted, "family", 0), "link", 0)).__name__.lower() == "log"
        )
        if not log_link or all(getattr(fitted, name, None) is not None for name in ("offset", "exposure")):
            raise ModelError(
                f"{self.name} was fitted with an offset that is no exposure, which its predictions would "
                "leave out. Pass a predict_function that gives it to model.predict."
            )
        if not self.per_unit:
            raise needs_exposure(self.name, "an offset or exposure")

    def _answers(self, rows: pd.DataFrame) -> bool:
        try:
            answer = np.asarray(self._predict(rows), dtype=float)
        except Exception:
            return False
        return len(answer) == len(rows) and bool(np.isfinite(answer).all())

    def check_outcomes(self, y: pd.Series, exposure: Floats | None = None) -> None:
        left, fitted_on = self._formula.partition("~")[0].strip(), self.model.model.endog
        if self.classes or "(" not in left or fitted_on is None or y.dtype.kind not in "iuf":
            return
        # The formula transforms its outcome. Which of the two scales are these on?
        raw = [self._frame[name].median() for name in names_in(left) if name in self._frame]
        if raw and abs(y.median() - raw[0]) < abs(y.median() - np.median(fitted_on)):
            raise ParibusError(
                f"{self.name} predicts {left}, but the outcomes are not on that scale. "
                "Transform y likewise, or pass a predict_function that transforms the predictions back."
            )

    def _table(self, rows: pd.DataFrame) -> Any:
        table = self.prepare(rows.reset_index(drop=True))
        if self._formula:
            return table
        table = np.asarray(table, dtype=float)
        return table if self._constant is None else np.insert(table, self._constant, 1.0, axis=1)

    def _predict(self, rows: pd.DataFrame) -> Any:
        table = self._table(rows)
        if self._coefficients is not None:
            answer = self.model.model.predict(self._coefficients, design(self.model, table))
        elif self._inflation is not None:
            answer = self.model.predict(exog=table, exog_infl=design(self.model, table)[:, self._inflation])
        else:
            answer = self.model.predict(exog=table)
        answer = np.asarray(answer.predicted_values if self.score_name else answer)
        return np.column_stack([answer, 1 - answer]) if self._gives_first_class else answer

    def refit(
        self, rows: pd.DataFrame, y: pd.Series, weights: Floats | None = None, exposure: Floats | None = None
    ) -> Adapter:
        if not self.can_refit:
            return super().refit(rows, y)
        outcomes = y == self.classes[0] if self.classes and self._gives_first_class else y
        twin = copy(self)
        twin._coefficients = refitted_coefficients(
            self.model, self._table(rows), outcomes.to_numpy(dtype=float), weights, exposure
        )
        return twin


def _record(values: pd.Series, levelled: bool) -> Recorded:
    if isinstance(values.dtype, pd.CategoricalDtype):
        record = Recorded.of_levels(values.dtype.categories, "category")
        return replace(record, ordered=bool(values.dtype.ordered))
    if values.dtype.kind in "iuf" and not levelled:
        return NUMBER
    return Recorded.of_levels(values.unique().tolist()) if values.dtype.kind in "biufO" else NUMBER
