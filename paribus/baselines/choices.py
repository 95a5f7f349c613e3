"""What to predict and from which columns, with a note for each choice."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_bool_dtype, is_numeric_dtype, is_scalar

from paribus.baselines.models import fit_baselines, fitting_rows
from paribus.baselines.slips import slips, words_among_numbers
from paribus.explain_core.data.ids import is_id_name
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.models.target import Task, find_class
from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.explain_core.utils.formatting import count, exact_text
from paribus.reading.notes import Fix, ReadError

_MIN_OUTCOMES = 10
_MAX_CLASSES = 100
_MAX_DOUBTS = 10
#: Whole numbers with no more values than this are taken for codes of classes.
_MAX_CODES = 5


def baselines_for(
    rows: pd.DataFrame,
    y: pd.Series,
    task: Task | None,
    target_class: Any,
    *,
    challenger: bool,
    use: Mapping[str, bool] | None = None,
    **settings: Any,
) -> tuple[list[Explainer], list[str]]:
    """The fitted baselines, and what their user should know. `use` overrules the choice of some columns."""
    y = _plain(y)
    task, outcome_note = _choose_task(
        y, task or ("regression" if settings.keys() & {"exposure", "transform"} else None), target_class
    )
    if task == "classification":
        if is_numeric_dtype(y) and not is_bool_dtype(y) and (y.dropna() % 1).any():
            y = y.map(exact_text, na_action="ignore")  # scikit-learn refuses fractions as classes
        if target_class is not None:
            find_class(tuple(y.dropna().unique().tolist()), target_class)  # fails before the slow fit
    doubts = [note for values in (y, *(values for _, values in rows.items())) for note in slips(values)]
    data, about_rows = rows, [settings.get(what) for what in ("groups", "weights", "exposure")]
    rows, column_notes = _choose_columns(data.loc[:, ~data.columns.isin(about_rows)], use or {})
    unread = data[[name for name in data if str(name) not in rows]]
    fitted, known = len(fitting_rows(rows, y, task)), y.count()
    models = "a random forest and a linear model" if challenger else "a random forest"
    sample = f", on a sample of {count(fitted, 'row')}" if fitted < known else ""
    notes = [
        f"No model was given, so Paribus fitted {models}{sample}.",
        outcome_note,
        *column_notes,
        *doubts[:_MAX_DOUBTS],
    ]
    return fit_baselines(rows, y, task, target_class, challenger=challenger, unread=unread, **settings), notes


def _choose_task(y: pd.Series, task: Task | None, target_class: Any) -> tuple[Task, str]:
    values, name = y.dropna().drop_duplicates(), repr(y.name)
    if y.count() < _MIN_OUTCOMES:
        raise ParibusError(
            f"Fitting a model needs {_MIN_OUTCOMES} rows with an outcome, but {name} has {y.count()}."
        )
    if len(values) < 2:
        raise ParibusError(f"{name} is always {listing(values)}, so there is nothing to predict.")
    if y.dtype.kind in "mM":
        raise ParibusError(f"{name} holds dates or durations. The outcome must be a number or a class.")
    if is_numeric_dtype(y) and not is_bool_dtype(y):
        codes = len(values) == 2 or (len(values) <= _MAX_CODES and not (values % 1).any())
        if task == "regression" or not (task or codes or target_class is not None):
            return "regression", f"{name} is predicted as a number."
    elif task != "classification" or len(values) > _MAX_CLASSES:
        _refuse_stray_text(y, as_numbers=task == "regression")
    if len(values) > min(_MAX_CLASSES, y.count() / 2):
        raise ParibusError(
            f"{name} has {len(values):,} different values in {count(y.count(), 'row')}: too many classes. "
            f"The outcome must be a number, or have at most {_MAX_CLASSES} classes that repeat."
        )
    return "classification", f"{name} is predicted as one of {len(values)} classes."


def _refuse_stray_text(y: pd.Series, *, as_numbers: bool) -> None:
    """A word among prices must not turn every price into a class."""
    if words := words_among_numbers(y, however_many=as_numbers):
        raise ReadError(
            f"{y.name!r} can't be predicted as a number, as it holds {listing(words, most=3)}. "
            "Correct or empty those cells.",
            Fix("task", "classification", "predict it as classes"),
        )


def _choose_columns(rows: pd.DataFrame, use: Mapping[str, bool]) -> tuple[pd.DataFrame, list[str]]:
    kept, left_out = {}, defaultdict(list)
    for name, values in rows.items():
        if use.get(str(name)) is False:
            left_out["you chose"].append(name)
        elif holds_lists(values):
            left_out["they hold lists"].append(name)
        elif (reason := _why_useless(plain := _plain(values))) and not use.get(str(name)):
            left_out[reason].append(name)
        else:
            kept[str(name)] = plain
    notes = [f"Left out, as {reason}: {listing(names)}." for reason, names in left_out.items()]
    if not kept:
        raise ParibusError(" ".join(["There is no column to predict the outcome from.", *notes]))
    return pd.DataFrame(kept, copy=False), notes


def holds_lists(values: pd.Series) -> bool:
    return values.dtype == object and infer_dtype(values) == "mixed" and not values.map(is_scalar).all()


def why_left_out(values: pd.Series) -> str | None:
    """Why the baselines would not read a column, in words about its values, such as "they never vary"."""
    return "they hold lists" if holds_lists(values) else _why_useless(_plain(values))


def _why_useless(values: pd.Series) -> str | None:
    known = values.count()
    # The head settles it for most columns, which spares counting the values of a huge one.
    if 1 < values.iloc[:1000].nunique() < values.iloc[:1000].count() / 2:
        return None
    distinct = values.nunique()
    if distinct + (known < len(values)) < 2:
        return "they never vary"
    if values.dtype.kind in "mMb" or known < _MIN_OUTCOMES or distinct < 0.95 * known:
        return None
    if is_numeric_dtype(values):
        counts_rows = values.min() in (0, 1) and values.max() - values.min() + 1 == distinct == len(values)
        if (values.dropna() % 1).any() or not (counts_rows or is_id_name(values.name)):
            return None
    elif values.dropna().iloc[:1000].astype(str).str.contains(r"\w\s\w|[$€£¥%]").mean() > 0.5:
        return "they are text that hardly ever repeats"
    return "they look like ids"


def _plain(values: pd.Series) -> pd.Series:
    """The column in a dtype that scikit-learn's steps take, with NaN or NaT for missing values."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values if infer_dtype(values.cat.categories) == "string" else _as_text(values)
    if values.dtype.kind in "mM" or (values.dtype.kind in "iub" and isinstance(values.dtype, np.dtype)):
        return values
    match infer_dtype(values):
        case "integer" | "floating" | "mixed-integer-float" | "decimal":
            numbers = pd.Series(values.to_numpy(dtype=float, na_value=np.nan), values.index, name=values.name)
            return numbers.where(numbers.abs() <= np.finfo(np.float32).max)
        case "date" | "datetime":
            return pd.to_datetime(values, utc=any(getattr(one, "tzinfo", None) for one in values))
        case "string" if getattr(values.dtype, "na_value", None) is np.nan:
            return values
        case "string" | "boolean":
            return values.astype(object).where(values.notna(), np.nan)
    return _as_text(values)


def _as_text(values: pd.Series) -> pd.Series:
    return values.astype(object).map(exact_text).where(values.notna(), np.nan)
