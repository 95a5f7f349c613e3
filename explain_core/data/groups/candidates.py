"""Groupings that a table suggests: a repeating index or column, or rows that agree in several columns."""

from collections.abc import Hashable, Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from paribus.explain_core.data.groups.grouping import Grouping, Origin
from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.utils.arrays import Floats, Positions

#: A column with fewer values is a category such as a region, whose errors are the model's own bias.
MIN_GROUPS = 20
_MAX_SHARE_OF_ROWS = 0.2
#: A column is fine-grained if two random rows agree in it at most this often.
_MAX_AGREEMENT = 0.1
_MAX_FINE_COLUMNS = 16
_SAMPLE_ROWS = 20_000
#: How many times more often than by chance rows must agree in a set of columns.
_MIN_EXCESS = 10


def candidate_groupings(table: ReferenceTable, others: pd.DataFrame) -> list[Grouping]:
    """From the index, the `others` that are no variables of the model, and the variables themselves."""
    index = table.data.index
    found = [
        *(
            _by_label(pd.Series(index.get_level_values(level)), name, "index", table)
            for level, name in enumerate(index.names if index.nlevels > 1 or not index.is_unique else ())
        ),
        *(_by_label(values, name, "column", table) for name, values in others.items()),
        _by_agreement(table),
    ]
    return [grouping for grouping in found if grouping is not None]


def _by_label(labels: pd.Series, name: Hashable, origin: Origin, table: ReferenceTable) -> Grouping | None:
    if infer_dtype(labels.iloc[:1000]) in ("mixed", "unknown-array"):  # may hold lists, which have no hash
        labels = labels.astype(str).where(labels.notna())
    is_fractional = labels.dtype.kind == "f" and (labels.iloc[:1000] % 1 > 0).any()
    if is_fractional or not _are_group_sizes(labels.value_counts(sort=False).to_numpy(), len(labels)):
        return None
    ordered_by = (labels.rank().to_numpy(float),) if labels.dtype.kind in "iufmM" else ()
    return Grouping.of(labels, table.shuffled, origin, () if name is None else (name,), ordered_by)


def _are_group_sizes(sizes: Positions, rows: int) -> bool:
    return bool(np.count_nonzero(sizes > 1) >= MIN_GROUPS and sizes.max() <= _MAX_SHARE_OF_ROWS * rows)


def _by_agreement(table: ReferenceTable) -> Grouping | None:
    """A person's height and weight repeat on each of their rows, though no column names the person."""
    names = _columns_that_agree(dict(_fine_columns(table)))
    if not names:
        return None
    columns = [table.columns[name] for name in names]
    labels = pd.util.hash_pandas_object(
        pd.DataFrame({at: one.codes for at, one in enumerate(columns)}), False
    )
    if not _are_group_sizes(labels.value_counts(sort=False).to_numpy(), len(labels)):
        return None
    ordered_by = tuple(one.codes for one in columns if not one.is_category)
    return Grouping.of(labels, table.shuffled, "agreement", tuple(names), ordered_by)


def _fine_columns(table: ReferenceTable) -> Iterator[tuple[Hashable, Positions]]:
    """The finest columns that still repeat, with their values numbered, on a sample of rows."""
    sample = table.shuffled[:_SAMPLE_ROWS]
    pairs = {}
    for name, column in table.columns.items():
        agreeing = _agreeing_pairs(column.codes[sample])
        if MIN_GROUPS <= agreeing <= _MAX_AGREEMENT * _all_pairs(len(sample)):
            pairs[name] = agreeing
    for name in sorted(pairs, key=pairs.__getitem__)[:_MAX_FINE_COLUMNS]:
        yield name, pd.factorize(table.columns[name].codes[sample], use_na_sentinel=False)[0]


def _columns_that_agree(columns: dict[Hashable, Positions]) -> list[Hashable]:
    """Start from the pair that agrees most beyond chance, and add each column that keeps most such pairs."""
    if len(columns) < 2:
        return []
    rows = len(next(iter(columns.values())))
    shares = {name: _agreeing_pairs(values) / _all_pairs(rows) for name, values in columns.items()}

    def by_chance(names: list[Hashable]) -> float:
        return float(_all_pairs(rows) * np.prod([shares[name] for name in names]))

    def agreeing(names: list[Hashable]) -> float:
        key = columns[names[0]]
        for name in names[1:]:
            key = pd.factorize(key * rows + columns[name])[0]
        return _agreeing_pairs(key)

    def surprise(names: list[Hashable]) -> float:
        """The log-likelihood ratio of a Poisson count."""
        seen, expected = max(agreeing(names), 1.0), by_chance(names)
        return float(seen * np.log(seen / expected) - seen + expected) if seen > expected else 0.0

    chosen = max(map(list, combinations(columns, 2)), key=surprise)
    for name in [name for name in columns if name not in chosen]:
        beyond_chance = agreeing(chosen) - by_chance(chosen)
        if beyond_chance > 0 and agreeing([*chosen, name]) >= 0.8 * beyond_chance:
            chosen.append(name)
    return chosen if agreeing(chosen) >= _MIN_EXCESS * by_chance(chosen) else []


def _agreeing_pairs(values: Floats | Positions) -> float:
    sizes = np.bincount(pd.factorize(values, use_na_sentinel=False)[0]).astype(float)
    return float(sizes @ (sizes - 1) / 2)


def _all_pairs(rows: int) -> float:
    return rows * (rows - 1) / 2
