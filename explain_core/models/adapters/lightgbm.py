"""LightGBM's scikit-learn wrappers and its native booster."""

import re
from collections.abc import Hashable, Mapping
from copy import copy
from dataclasses import replace
from typing import Any

import pandas as pd

from paribus.explain_core.data.columns.spelling import meaning
from paribus.explain_core.models.adapters.base import Adapter
from paribus.explain_core.models.adapters.estimator import EstimatorAdapter, unfitted
from paribus.explain_core.models.adapters.refits import rate_weights
from paribus.explain_core.models.adapters.traits import weighs_classes
from paribus.explain_core.models.recorded import NUMBER, Recorded
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ParibusError, listing

# LightGBM has many names for each of these settings.
_ROUNDS = re.compile(r"(num|n)_?(iter|tree|round|boost_round|estimator)(ation)?s?|max_iter")
_EARLY_STOPPING = re.compile(r"early_stopping.*|n_iter_no_change")
# A refit runs on this machine alone, wherever the model was trained.
_CLUSTER = re.compile(
    r"(num_)?machines?(_list.*)?|workers|nodes|mlist|(local_(listen_)?)?port|tree(_learner|_type)?(_type)?"
)
_CATEGORIES = re.compile(r"cat(egorical)?_(feature|column)s?")


class LightGBMBoosterAdapter(Adapter):
    """Like `Booster.predict`, this stops at the best iteration."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        header, _, rest = model.model_to_string(num_iteration=1).partition("\nTree=")
        facts = dict(line.split("=", 1) for line in header.splitlines() if "=" in line)
        objective = facts.get("objective", "custom").split()[0]
        if objective in ("binary", "multiclass", "multiclassova", "cross_entropy"):
            self.output, self.classes = "probability", list(range(max(2, int(facts["num_class"]))))
        else:
            self.output = "value"
        self.score_name = "ranking score" if objective in ("lambdarank", "rank_xendcg") else None
        self.can_refit = objective != "custom" and self.score_name is None
        settings = dict(re.findall(r"^\[(\w+): (.+)\]$", rest, re.MULTILINE))
        self.quantile = {"quantile": float(settings.get("alpha", 0.9)), "regression_l1": 0.5}.get(objective)
        self.rebalanced = "class weights" if self.classes and weighs_classes(settings) else None
        # The first tree holds the outcomes' mean and has a shrinkage of 1, unless there was an init_score.
        self.omits_offset = (
            objective in ("poisson", "gamma", "tweedie")
            and (settings.get("boosting"), settings.get("boost_from_average")) == ("gbdt", "1")
            and "\nshrinkage=1\n" not in rest
        )
        names, self.width = model.feature_name(), model.num_feature()
        self.inputs = None if names == [f"Column_{at}" for at in range(len(names))] else names
        declared = re.search(r"\[categorical_feature: ([\d,]+)\]", rest)
        #: The positions of the columns that it splits as levels.
        self.categorical = [int(at) for at in declared[1].split(",")] if declared else []
        self._levels: list[list[Any]] = model.pandas_categorical or []
        certain = len(self.categorical) == len(self._levels)
        self.recorded = self._records_with(self.categorical if certain else [])

    @property
    def name(self) -> str:
        return "LightGBM"

    def spell(self, name: Hashable) -> str:
        return str(name).replace(" ", "_")

    def _records_with(self, categories: list[int]) -> dict[int, Recorded]:
        records = dict.fromkeys(range(self.width or 0), NUMBER)
        records |= dict.fromkeys(self.categorical, Recorded("levels"))
        for at, levels in zip(categories, self._levels, strict=False):
            # An ordered category is split as a number.
            records[at] = replace(Recorded.of_levels(levels, "category"), ordered=at not in self.categorical)
        return records

    def records_for(self, rows: pd.DataFrame) -> Mapping[int, Recorded]:
        """LightGBM records the levels of its category columns, but not which columns those were."""
        if not self._levels:
            return self._records_with([])
        typed = [at for at, dtype in enumerate(rows.dtypes) if isinstance(dtype, pd.CategoricalDtype)]
        worded = [at for at, dtype in enumerate(rows.dtypes) if dtype.kind == "O"]
        for guess in (typed, self.categorical, sorted({*self.categorical, *worded}), worded):
            if len(guess) == len(self._levels) and all(
                _could_be(rows.iloc[:, at], levels) for at, levels in zip(guess, self._levels, strict=True)
            ):
                return self._records_with(guess)
        raise ParibusError(
            f"LightGBM was fitted on categories with the levels {listing(ls[:3] for ls in self._levels)}, "
            "which the data doesn't show. Give those columns the category dtype that it was fitted on."
        )

    def _predict(self, rows: pd.DataFrame) -> Any:
        return self.model.predict(self.prepare(rows))

    def leaves_of(self, prepared: Any) -> Any:
        return self.model.predict(prepared, pred_leaf=True)

    @property
    def rounds(self) -> int:
        """How many iterations it predicts with."""
        return int(
            self.model.best_iteration if self.model.best_iteration > 0 else self.model.current_iteration()
        )

    def refit(
        self, rows: pd.DataFrame, y: pd.Series, weights: Floats | None = None, exposure: Floats | None = None
    ) -> Adapter:
        import lightgbm

        # Up to version 4.6, a booster that was loaded from a string has no params.
        settings = _lasting(self.model.params or self.model._get_loaded_param()) | {"verbosity": -1}
        data = lightgbm.Dataset(
            self.prepare(rows),
            y.to_numpy(dtype=float),
            weight=rate_weights(weights, exposure),
            categorical_feature=self.categorical,
        )
        twin = copy(self)
        twin.model = lightgbm.train(settings, data, self.rounds)
        return twin


class LightGBMAdapter(EstimatorAdapter):
    def __init__(self, model: Any) -> None:
        if not model.__sklearn_is_fitted__():
            raise unfitted(model)
        self._booster = LightGBMBoosterAdapter(model.booster_)
        super().__init__(model)

    def _read_outputs(self) -> None:
        super()._read_outputs()
        self.output = self.output or "value"
        self.score_name, self.quantile = self._booster.score_name, self._booster.quantile
        self.omits_offset = self._booster.omits_offset

    def _read_inputs(self) -> None:
        booster = self._booster
        self.inputs, self.width, self.recorded = booster.inputs, booster.width, booster.recorded

    def spell(self, name: Hashable) -> str:
        return self._booster.spell(name)

    def records_for(self, rows: pd.DataFrame) -> Mapping[int, Recorded]:
        return self._booster.records_for(rows)

    def unfitted_clone(self) -> Any:
        """Grows as many trees as the model uses, since a fold has no rows to stop early on."""
        settings = _lasting(super().unfitted_clone().get_params()) | {"n_estimators": self._booster.rounds}
        # Its log would go to standard output, among the results.
        return type(self.model)(**settings | {"verbosity": -1})

    def fit_options(self) -> Mapping[str, Any]:
        return {"categorical_feature": self._booster.categorical} if self._booster.categorical else {}

    def leaves_of(self, prepared: Any) -> Any:
        return self._booster.leaves_of(prepared)


def _lasting(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that hold for a refit as they are."""
    replaced = (_ROUNDS, _EARLY_STOPPING, _CLUSTER, _CATEGORIES, re.compile("verbos(e|ity)"))
    return {
        key: value for key, value in settings.items() if not any(kind.fullmatch(key) for kind in replaced)
    }


def _could_be(values: pd.Series, levels: list[Any]) -> bool:
    given = {meaning(value) for value in values.unique().tolist()} - {None}
    return not given or not given.isdisjoint(map(meaning, levels))
