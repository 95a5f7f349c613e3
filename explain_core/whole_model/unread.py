"""The data's columns that the model doesn't read, without ids, free text and copies of the outcome."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.data.columns import Column, describe
from paribus.explain_core.data.ids import is_id_name
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.errors import ParibusError

_SAMPLE_ROWS = 50_000
#: A column with fewer values is a category, whatever its name.
_MIN_IDS = 20
#: A level with fewer rows is more like one person than like a category.
_MIN_LEVEL_ROWS = 10
_MAX_CLASSES = 20
_MIN_COPY_CORRELATION = 0.995
#: Sorted by a copy, the outcome changes from row to row at most this share as often as in a random order.
_MAX_COPY_CHANGES = 0.1


@dataclass(frozen=True, eq=False)
class UnreadColumns:
    #: Those that can be scanned, grouped by and shown, in the data's order. A `time` that is no column of
    #: the data comes last.
    usable: dict[Hashable, Column]
    #: The others, each with what it is, such as "an id".
    left_out: dict[Hashable, str]


@once_per_context
def unread_columns(context: Context) -> UnreadColumns:
    """Sorts the unread columns by a sample of rows. It takes no residuals, and so no refit."""
    sample, given = context.table.shuffled[:_SAMPLE_ROWS], context.given_sampling
    outcomes = [values[sample] for values in _outcomes(context)]
    found = UnreadColumns({}, {})
    for name, values in context.unread.items():
        names_groups = given.grouping is not None and name in given.grouping.names
        try:
            reason = _why_left_out(describe(name, values.iloc[sample]), outcomes, names_groups)
        except ParibusError:
            reason = "lists"
        if reason:
            found.left_out[name] = reason
        else:
            found.usable[name] = column = describe(name, values)
            column.label, column.unit = context.labels.get(name, column.label), context.units.get(name, "")
    if (time := given.time_column) is not None and _with_codes(time.codes, context, found) is None:
        name = "time"
        while name in context.table.columns or name in context.unread:
            name += "_"
        found.usable[name] = describe(name, time.values)
    return found


def time_column(context: Context) -> Column | None:
    """The variable or the usable column that holds the rows' `time`, if that was given."""
    time = context.given_sampling.time
    return None if time is None else _with_codes(time, context, unread_columns(context))


def _with_codes(codes: Floats, context: Context, unread: UnreadColumns) -> Column | None:
    columns = (context.table.columns | unread.usable).values()
    return next((one for one in columns if np.array_equal(one.codes, codes, equal_nan=True)), None)


def _outcomes(context: Context) -> Iterator[Floats]:
    if context.y is not None and not context.target.score_name:
        yield (observed := context.target.observed(context.y))
        if (exposure := context.given_sampling.exposure) is not None:
            yield (observed * exposure).astype(np.float32).astype(float)  # the totals, without rounding noise


def _why_left_out(column: Column, outcomes: list[Floats], names_groups: bool) -> str | None:
    if column.dtype.kind == "c":
        return "complex numbers"
    values, sizes = np.unique(column.codes[~np.isnan(column.codes)], return_counts=True)
    if len(values) + column.has_missing < 2:
        return "constant"
    if column.is_category and _are_too_many(sizes):
        has_spaces = column.values.dropna().iloc[:1000].astype(str).str.contains(r"\w\W*\s\w").mean() > 0.5
        return "free text" if has_spaces else "an id"
    if len(values) >= _MIN_IDS and is_id_name(column.name) and (column.is_category or _are_whole(column)):
        return "an id"
    if any(_is_copy(column, outcome) for outcome in outcomes):
        return "a copy of the outcome"
    if _are_whole(column) and (_are_serial(values, sizes) or (names_groups and _are_too_many(sizes))):
        return "an id"
    return None


def _are_whole(column: Column) -> bool:
    return column.kind == "number" and not (column.codes % 1 > 0).any()


def _are_too_many(sizes: Positions) -> bool:
    """Whether levels with these numbers of rows could tell one person from another."""
    if len(sizes) < _MIN_IDS:
        return bool(2 * len(sizes) > sizes.sum())
    return bool(np.mean(sizes == 1) > 0.5 or 2 * sizes[sizes < _MIN_LEVEL_ROWS].sum() > sizes.sum())


def _are_serial(values: Floats, sizes: Positions) -> bool:
    """Whole numbers that never repeat, though a measure of their range would, or that all have 7+ digits."""
    if len(values) < _MIN_IDS or sizes.max() > 1:
        return False
    repeats_by_chance = len(values) ** 2 / (2 * (values[-1] - values[0]))
    same_length = values[0] >= 1e6 and int(np.log10(values[0])) == int(np.log10(values[-1]))
    return bool(repeats_by_chance >= 5 or same_length)


def _is_copy(column: Column, outcome: Floats) -> bool:
    """The outcome under other labels, on another scale or in bands, perhaps with a few mistakes."""
    known = ~np.isnan(outcome)
    if len(np.unique(outcome[known])) < 2:
        return False
    rows = pd.DataFrame({"code": column.codes[known], "outcome": outcome[known]})
    rows["outcome rank"] = rows["outcome"].rank()
    if column.is_category:
        rows["code"] = rows["outcome rank"].groupby(rows["code"], dropna=False).transform("mean")
    elif _ranks_agree(rows[["code", "outcome"]].dropna(), len(rows)):
        return True
    # Whether a value is there at all can give the outcome away, so missing is a value too.
    rows["code"] = rows["code"].fillna(-np.inf)
    if _follows(rows["outcome"], rows["code"]):
        return True
    return _follows(rows["code"], rows["outcome"]) and not _lie_apart(rows)


def _ranks_agree(pairs: pd.DataFrame, rows: int) -> bool:
    return 2 * len(pairs) > rows and bool(abs(pairs.rank().corr().to_numpy()[0, 1]) >= _MIN_COPY_CORRELATION)


def _follows(classes: pd.Series, key: pd.Series) -> bool:
    """Whether the few `classes` come in runs once the rows are sorted by `key`."""
    shares = classes.value_counts(normalize=True).to_numpy()
    by_chance = len(classes) * (1 - shares @ shares)
    if not 2 <= len(shares) <= _MAX_CLASSES or by_chance < 5 * len(shares):
        return False
    changes = np.count_nonzero(np.diff(classes.rank().to_numpy()[np.argsort(key.to_numpy(), kind="stable")]))
    return bool(changes - (len(shares) - 1) <= _MAX_COPY_CHANGES * by_chance)


def _lie_apart(rows: pd.DataFrame) -> bool:
    """Whether the levels' outcomes lie apart. That is a strong effect, since bands of it would touch."""
    levels = rows.groupby("code")["outcome"].agg(["min", "max", "nunique"]).sort_values("min")
    lows, highs = levels["min"].to_numpy(), levels["max"].to_numpy()
    widths = highs - lows
    is_wide = lows[1:] - highs[:-1] > 0.05 * np.maximum(widths[1:], widths[:-1])
    return bool(levels["nunique"].min() > _MAX_CLASSES and is_wide.any())
