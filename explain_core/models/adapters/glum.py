"""glum's generalized linear models."""

from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.models.adapters.estimator import EstimatorAdapter, unfitted
from paribus.explain_core.models.adapters.formulas import names_in
from paribus.explain_core.models.pipelines import is_a
from paribus.explain_core.models.recorded import NUMBER, Recorded


class GlumAdapter(EstimatorAdapter):
    """Without an offset, glum predicts for one unit of exposure."""

    def __init__(self, model: Any) -> None:
        if not hasattr(model, "coef_"):
            raise unfitted(model)
        super().__init__(model)

    def _read_outputs(self) -> None:
        self.output = "probability" if is_a(self.model.family_instance, "BinomialDistribution") else "value"

    def _read_inputs(self) -> None:
        """Its `n_features_in_` counts a column for each level, so the terms tell what it was given."""
        if (spec := getattr(self.model, "X_model_spec_", None)) is not None:
            used = (name for term in spec.terms for name in names_in(str(term)))
            names = list(dict.fromkeys([*used, *sorted(spec.required_variables)]))
            names = [name for name in names if name in spec.required_variables]
            levels = {
                name: state["categories"]
                for factor, (_, state) in spec.encoder_state.items()
                if "categories" in state
                for name in names
                if factor in (name, f"C({name})", f"C(`{name}`)")
            }
            records = {name: _formula_record(known) for name, known in levels.items()}
        else:
            levels = getattr(self.model, "categorical_levels_", {})
            names = list(dict.fromkeys([*self.model.term_names_, *levels]))
            records = {name: Recorded.of_levels(known, "category") for name, known in levels.items()}
        self.width = len(names)
        self.inputs = None if names == [f"_col_{at}" for at in range(len(names))] else list(names)
        self.recorded = {at: records.get(name, NUMBER) for at, name in enumerate(names)}

    def _predict(self, rows: pd.DataFrame) -> Any:
        return np.asarray(self.model.predict(self.prepare(rows)))

    def unfitted_clone(self) -> Any:
        """A refit is given its outcomes, so the formula must not name them."""
        clone = super().unfitted_clone()
        formula = clone.formula
        return clone.set_params(formula=formula.split("~")[-1]) if isinstance(formula, str) else clone


def _formula_record(levels: Any) -> Recorded:
    """`C(...)` records plain numbers as text. Only those of a category column stay numbers."""
    record = Recorded.of_levels(levels)
    if not record.is_text:
        return Recorded.of_levels(levels, "category")
    return Recorded("levels") if all(map(str.isdecimal, record.levels)) else record
