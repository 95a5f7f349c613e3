"""Follows each column through a pipeline, to the first step that recorded something about it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from paribus.explain_core.models.adapters.base import Adapter
from paribus.explain_core.models.adapters.estimator import ENCODERS
from paribus.explain_core.models.pipelines import branches, imputer_outputs, is_a, library_of, members, stages
from paribus.explain_core.models.recorded import NUMBER, Recorded

# Levels say most about a column, and that something took it as a number says least.
_RANK = {"number": 0, "text": 1, "levels": 2, "category": 3}


class _Source(NamedTuple):
    """An input column that has come this far with its values unchanged, except for missing ones."""

    position: int
    imputed: tuple[Any, ...] = ()
    fill: Any = None
    fill_is_chosen: bool = False


Sources = Sequence[_Source | None]


class Tracer:
    def __init__(self, adapt: Callable[[Any], Adapter]) -> None:
        self._adapt = adapt
        self._found: dict[int, Recorded] = {}

    def records(self, model: Any, width: int) -> dict[int, Recorded]:
        """What the model recorded about its input columns, by position."""
        self._follow(model, [_Source(at) for at in range(width)])
        return dict(sorted(self._found.items()))

    def _follow(self, step: Any, sources: Sources) -> Sources:
        """Take notes, and give the source of each output, or none if the step changes the values."""
        if not any(sources) or step == "passthrough" or (is_a(step, "FunctionTransformer") and not step.func):
            return sources
        if inner := stages(step):
            for stage in inner:
                sources = self._follow(stage, sources)
            return sources
        if getattr(step, "n_features_in_", None) not in (len(sources), None, 0):
            return []
        if inner := members(step) or [
            branch.step for branch in branches(step, len(sources)) if is_a(step, "FeatureUnion")
        ]:
            for member in inner:
                self._follow(member, sources)
        elif is_a(step, "ColumnTransformer") and hasattr(step, "transformers_"):
            return self._through_branches(step, sources)
        elif is_a(step, "SimpleImputer") and hasattr(step, "statistics_"):
            return self._through_imputer(step, sources)
        elif library_of(step) == "category_encoders" and hasattr(step, "feature_names_out_"):
            return self._through_category_encoder(step, sources)
        else:
            for at, record in self._own_records(step, len(sources)).items():
                self._note(sources[at], record)
        return []

    def _own_records(self, step: Any, width: int) -> dict[int, Recorded]:
        if is_a(step, *ENCODERS):
            return dict(enumerate(map(Recorded.of_levels, getattr(step, "categories_", ()))))
        if is_a(step, "CountVectorizer", "HashingVectorizer"):
            return {0: Recorded("text")}
        if hasattr(step, "predict"):
            return dict(self._adapt(step).recorded)
        does_arithmetic = library_of(step) == "sklearn" and not is_a(step, "FunctionTransformer")
        return dict.fromkeys(range(width), NUMBER) if does_arithmetic else {}

    def _through_branches(self, transformer: Any, sources: Sources) -> Sources:
        outputs: list[_Source | None] = []
        for name, step, positions in branches(transformer, len(sources)):
            place = transformer.output_indices_[name]
            made, width = self._follow(step, [sources[at] for at in positions]), place.stop - place.start
            outputs += made if len(made) == width else [None] * width
        return outputs

    def _through_category_encoder(self, encoder: Any, sources: Sources) -> Sources:
        """It encodes the columns in `cols`, and passes the others on under their own names."""
        by_name = dict(zip(encoder.feature_names_in_, sources, strict=True))
        levels = _levels_of(encoder)
        for name in encoder.cols:
            self._note(by_name.pop(name, None), Recorded.of_levels(levels.get(name, [])))
        return [by_name.get(name) for name in encoder.feature_names_out_]

    def _through_imputer(self, imputer: Any, sources: Sources) -> Sources:
        outputs: list[_Source | None] = []
        fills_missing = pd.isna(imputer.missing_values)
        for source, fill in zip(sources, imputer.statistics_.tolist(), strict=True):
            if imputer.strategy in ("mean", "median"):
                self._note(source, NUMBER)
            elif imputer.strategy == "most_frequent" and isinstance(fill, str):
                self._note(source, Recorded("text"))
            if source and fills_missing:
                source = _Source(
                    source.position, (imputer.missing_values,), fill, imputer.strategy == "constant"
                )
            outputs.append(source)
        kept, flagged = imputer_outputs(imputer)
        return [outputs[at] for at in kept] + [None] * len(flagged)

    def _note(self, source: _Source | None, record: Recorded) -> None:
        if source is None:
            return
        if record.levels and source.imputed:
            missing_values = source.imputed + record.missing_values
            record = replace(
                record, missing_values=missing_values, fill=source.fill, fill_is_chosen=source.fill_is_chosen
            )
        earlier = self._found.get(source.position)
        if earlier is None or _RANK[record.kind] > _RANK[earlier.kind]:
            self._found[source.position] = record
        elif earlier.kind == record.kind == "levels":
            # The members of a calibrated model each saw a part of the rows.
            levels = tuple(dict.fromkeys(earlier.levels + record.levels))
            self._found[source.position] = replace(
                earlier, levels=levels, missing_values=earlier.missing_values or record.missing_values
            )


def _levels_of(encoder: Any) -> dict[Any, list[Any]]:
    """The levels that one of category_encoders' encoders saw, by column. A hashing encoder keeps none."""
    mapping = getattr(getattr(encoder, "ordinal_encoder", None) or encoder, "mapping", None) or []
    tables = mapping if isinstance(mapping, dict) else {entry["col"]: entry["mapping"] for entry in mapping}
    return {
        name: list(pd.Series(table).index if isinstance(table, dict) else table.index)
        for name, table in tables.items()
    }
