"""Fitted statsmodels results, from a formula or from arrays."""

import re
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.models.adapters.base import Adapter
from paribus.explain_core.models.adapters.wrappers import is_a
from paribus.explain_core.models.recorded import NUMBER, Recorded
from paribus.explain_core.utils.errors import ModelError, ParibusError, listing

# A quoted name, any other string, or an identifier that is no function, module, attribute or keyword.
_NAME = re.compile(
    r"""Q\(\s*(['"])(.*?)\1\s*\)|`(.*?)`|'.*?'|".*?"|(?<![\w.])([^\W\d]\w*)\b(?!\s*(?:\(|=[^=]))"""
)
_LEVEL = re.compile(r".*?\[(.*)\]")


def _names_in(formula: str) -> list[str]:
    return [
        name for _, quoted, ticked, plain in _NAME.findall(formula) if (name := quoted or ticked or plain)
    ]


class StatsmodelsAdapter(Adapter):
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        fitted = model.model
        if any(getattr(fitted, extra, None) is not None for extra in ("offset", "exposure")):
            raise ModelError(
                f"{self.name} was fitted with an offset or exposure, which its predictions would leave out. "
                "Pass a predict_function that gives it to model.predict."
            )
        self._formula = str(getattr(fitted, "formula", None) or "")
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
            self.classes = levels or np.unique(outcome).tolist()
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
        used = {*_names_in(terms), *getattr(spec, "required_variables", ())}
        levelled = {name for call in re.findall(r"\bC\(([^,)]*\)?)", terms) for name in _names_in(call)[:1]}
        self.inputs = [name for name in frame.columns if name in used]
        self.recorded = {at: _record(frame[name], name in levelled) for at, name in enumerate(self.inputs)}

    def _read_design(self, fitted: Any) -> None:
        names = list(fitted.exog_names)[: fitted.data.orig_exog.shape[1]]
        self._constant = names.index("const") if "const" in names else None
        self.width = len(names) - ("const" in names)
        if isinstance(fitted.data.orig_exog, pd.DataFrame):
            self.inputs = [name for name in names if name != "const"]
        self.recorded = dict.fromkeys(range(self.width), NUMBER)

    def bind(self, data: pd.DataFrame, from_array: bool = False) -> pd.DataFrame:
        rows = super().bind(data, from_array)
        if gappy := self._with_gaps(rows):
            raise ParibusError(
                f"{self.name} predicts NaN for rows with gaps, and {rows[gappy].isna().any(axis=1).sum():,} "
                f"rows have one in {listing(gappy)}. Leave them out, as fitting did: dropna(subset={gappy})."
            )
        return rows

    def _with_gaps(self, rows: pd.DataFrame) -> list[Hashable]:
        """The columns whose gaps leave the model without an answer. A formula may fill them itself."""
        gappy = [name for name, values in rows.items() if values.hasnans]
        return [name for name in gappy if not self._answers(rows[rows[name].isna()].iloc[:1])]

    def _answers(self, rows: pd.DataFrame) -> bool:
        try:
            answer = np.asarray(self._predict(rows), dtype=float)
        except Exception:
            return False
        return len(answer) == len(rows) and bool(np.isfinite(answer).all())

    def check_outcomes(self, y: pd.Series) -> None:
        left, fitted_on = self._formula.partition("~")[0].strip(), self.model.model.endog
        if self.classes or "(" not in left or fitted_on is None or y.dtype.kind not in "iuf":
            return
        # The formula transforms its outcome. Which of the two scales are these on?
        raw = [self._frame[name].median() for name in _names_in(left) if name in self._frame]
        if raw and abs(y.median() - raw[0]) < abs(y.median() - np.median(fitted_on)):
            raise ParibusError(
                f"{self.name} predicts {left}, but the outcomes are not on that scale. "
                "Transform y likewise, or pass a predict_function that transforms the predictions back."
            )

    def _predict(self, rows: pd.DataFrame) -> Any:
        table = self.prepare(rows.reset_index(drop=True))
        if not self._formula:
            table = np.asarray(table, dtype=float)
            table = table if self._constant is None else np.insert(table, self._constant, 1.0, axis=1)
        answer = self.model.predict(exog=table)
        answer = np.asarray(answer.predicted_values if self.score_name else answer)
        return np.column_stack([answer, 1 - answer]) if self._gives_first_class else answer


def _record(values: pd.Series, levelled: bool) -> Recorded:
    if isinstance(values.dtype, pd.CategoricalDtype):
        record = Recorded.of_levels(values.dtype.categories, "category")
        return replace(record, ordered=bool(values.dtype.ordered))
    if values.dtype.kind in "iuf" and not levelled:
        return NUMBER
    return Recorded.of_levels(values.unique().tolist()) if values.dtype.kind in "biufO" else NUMBER
