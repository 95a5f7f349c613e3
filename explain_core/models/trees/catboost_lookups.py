"""What CatBoost's splits ask about: numbers, single levels, and statistics of combinations of levels."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from paribus.explain_core.models.trees.anatomy import UnsupportedError
from paribus.explain_core.models.trees.symmetric_arrays import (
    ABOVE,
    ELEMENT,
    EQUALS,
    LEVEL,
    LOOKUP,
    MULTIPLIER,
    Symmetric,
)
from paribus.explain_core.utils.arrays import Floats, Mask, Objects, Positions


class Question(NamedTuple):
    quantity: int
    border: float


class _Lookup(NamedTuple):
    """As `LOOKUP` describes it, with a table for each of its quantities."""

    feature: int
    elements: list[tuple[float, int, int, int]]
    keys: Positions
    tables: list[Floats]


class Lookups:
    """Numbers the quantities of an exported model. `levels` has those of each categorical feature."""

    def __init__(self, document: Any, levels: dict[int, pd.Index]) -> None:
        info, self.levels = document["features_info"], levels
        numbers, categories = (info.get(kind) or [] for kind in ("float_features", "categorical_features"))
        self.width = len(numbers) + len(categories)
        self._numbers, self._categories = (
            [one["flat_feature_index"] for one in some] for some in (numbers, categories)
        )
        large = [one["flat_feature_index"] for one in numbers if one["nan_value_treatment"] == "AsTrue"]
        self.missing_is_large = np.isin(np.arange(self.width), large)
        hash_of = {one["value"]: one["hash"] for one in info.get("cat_features_hash") or ()}
        hashes = [hash_of[str(level)] for known in levels.values() for level in known]
        self._hashes = np.array(hashes, np.uint32).view(np.int32).astype(np.int64)
        self._first_hash = dict(
            zip(levels, np.cumsum([0, *map(len, levels.values())]).tolist(), strict=False)
        )

        self._lookups: list[_Lookup] = []
        #: By quantity, its lookup and its place among that one's tables.
        self._owners: list[tuple[_Lookup, int]] = []
        #: By CatBoost's own numbering of splits: numbers first, then single levels, then statistics.
        self._questions: list[Question] = []
        for feature, number in zip(self._numbers, numbers, strict=True):
            (quantity,) = self._add(_Lookup(feature, [], np.zeros(0, np.uint64), [np.zeros(0)]))
            self._questions += [Question(quantity, border) for border in number["borders"] or ()]
        for at, category in enumerate(categories):
            for value in category.get("values") or ():
                element = {
                    "combination_element": "cat_feature_exact_value",
                    "cat_feature_index": at,
                    "value": value,
                }
                (quantity,) = self._add(
                    _Lookup(-1, [self._element(element)], _keys_of([1]), [np.array([1.0, 0.0])])
                )
                self._questions.append(Question(quantity, 0.5))
        self._add_statistics(info.get("ctrs") or [], document.get("ctr_data"))

    @property
    def quantities(self) -> int:
        return len(self._owners)

    def question(self, split: Any) -> Question:
        question: Question = self._questions[split["split_index"]]
        if split.get("border", 0.5) != question.border:
            raise UnsupportedError("splits are numbered in an unknown way")
        return question

    def feature_of(self, question: Question) -> int | None:
        """None if it is about several."""
        lookup, _ = self._owners[question.quantity]
        return (
            None if len(lookup.elements) > 1 else lookup.elements[0][1] if lookup.elements else lookup.feature
        )

    def answers(self, question: Question) -> Mask:
        """For each level of the one feature that it is about."""
        lookup, place = self._owners[question.quantity]
        ((operand, feature, kind, first),) = lookup.elements
        hashes = self._hashes[first : first + len(self.levels[feature])]
        buckets = pd.Index(lookup.keys).get_indexer(
            pd.Index(_keys_of(hashes if kind == LEVEL else hashes == operand))
        )
        return np.asarray(lookup.tables[place][buckets] > question.border)

    def arrays(self, questions: Objects, starts: Positions) -> Symmetric:
        all_ = self._lookups
        sizes = [
            (len(one.tables), len(one.elements), len(one.keys), sum(map(len, one.tables))) for one in all_
        ]
        edges = np.cumsum([(0, 0, 0, 0), *sizes], axis=0).tolist()
        records = [
            (one.feature, start[0], end[0], start[1], end[1], start[2], end[2], start[3])
            for one, start, end in zip(all_, edges, edges[1:], strict=False)
        ]
        return Symmetric(
            questions,
            starts,
            np.array(records, LOOKUP),
            np.array([element for one in all_ for element in one.elements], ELEMENT),
            self._hashes,
            np.concatenate([one.keys for one in all_]),
            np.concatenate([table for one in all_ for table in one.tables]),
        )

    def _add(self, lookup: _Lookup) -> range:
        """Gives the numbers of its quantities."""
        self._lookups.append(lookup)
        self._owners += [(lookup, place) for place in range(len(lookup.tables))]
        return range(self.quantities - len(lookup.tables), self.quantities)

    def _element(self, element: Any) -> tuple[float, int, int, int]:
        if element["combination_element"] == "float_feature":
            return element["border"], self._numbers[element["float_feature_index"]], ABOVE, 0
        feature = self._categories[element["cat_feature_index"]]
        kind = {"cat_feature_value": LEVEL, "cat_feature_exact_value": EQUALS}[element["combination_element"]]
        return element.get("value", 0), feature, kind, self._first_hash[feature]

    def _add_statistics(self, statistics: list[Any], counted: Any) -> None:
        """Those that differ only in their priors share their counts, and so one lookup."""
        sharing: dict[str, list[int]] = {}
        for at, statistic in enumerate(statistics):
            sharing.setdefault(statistic["identifier"], []).append(at)
        quantities: dict[int, int] = {}
        for identifier, places in sharing.items():
            data = counted[identifier]
            entries = np.array(data["hash_map"], dtype=object).reshape(-1, data["hash_stride"])
            keys = np.array(list(map(int, entries[:, 0])), np.uint64)
            keys, first = np.unique(keys, return_index=True)
            counts = np.vstack([entries[first, 1:], np.zeros(entries.shape[1] - 1)]).astype(float)
            tables = [_statistic(statistics[at], counts, data["counter_denominator"]) for at in places]
            elements = list(map(self._element, statistics[places[0]]["elements"]))
            quantities |= zip(places, self._add(_Lookup(-1, elements, keys, tables)), strict=True)
        for at, statistic in enumerate(statistics):
            self._questions += [Question(quantities[at], border) for border in statistic["borders"]]


def _keys_of(parts: Any) -> Positions:
    """Of keys that have one element."""
    return np.asarray(np.asarray(parts, np.int64).view(np.uint64) * MULTIPLIER * MULTIPLIER)


def _statistic(statistic: Any, counts: Floats, denominator: int) -> Floats:
    """Its value for each row of counts, in single precision as CatBoost computes it."""
    kind, border = statistic["ctr_type"], statistic["target_border_idx"]
    if kind in ("Counter", "FeatureFreq"):
        good, total = counts[:, 0], np.full(len(counts), denominator)
    elif kind in ("BinarizedTargetMeanValue", "FloatTargetMeanValue"):
        good, total = counts.T
    else:
        good = {"Borders": counts[:, border + 1 :].sum(axis=1), "Buckets": counts[:, border]}[kind]
        total = counts.sum(axis=1)
    above, below, shift, scale = np.array(
        [statistic[name] for name in ("prior_numerator", "prior_denomerator", "shift", "scale")], np.float32
    )
    share = (good.astype(np.float32) + above) / (total.astype(np.float32) + below)
    return np.asarray((share + shift) * scale, np.float64)
