"""Every row's prediction, range and checks, a batch at a time."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from multiprocessing.pool import ThreadPool
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context
from paribus.explain_core.contributions.top_reasons import rows_per_second, top_reasons
from paribus.explain_core.data.frames import as_frame, select
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.diagnostics.checks import METHODS
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.diagnostics.unscorable import UnscorableRows
from paribus.explain_core.diagnostics.verdict import score_columns
from paribus.explain_core.neighbours import Metric
from paribus.explain_core.utils.arrays import Objects, Positions
from paribus.explain_core.utils.errors import ModelChangedError, ParibusError
from paribus.explain_core.utils.progress import track
from paribus.explain_core.utils.threads import read_ahead

if TYPE_CHECKING:
    from collections.abc import Generator


_BATCH_ROWS = 8192
_BATCH_CELLS = 500_000
_BATCH_NEIGHBOURS = 500_000
_BATCH_COMPARISONS = 20_000_000_000  # about a second's work, so that progress shows and Ctrl-C is prompt

#: Positions in a batch, those rows as the model took them, and the columns of their top reasons.
_Group: TypeAlias = tuple[Positions, Observations, dict[str, Any]]


class Batch(NamedTuple):
    """Rows with the model's columns, as they were given."""

    rows: pd.DataFrame
    #: The reference row that each one is if its values agree, or -1. None goes by the index labels.
    claims: Positions | None = None


class Predicted(NamedTuple):
    """A batch whose rows the model has answered or refused."""

    groups: list[_Group]
    #: Why each row can't be scored, or None for a row that can. None if all can.
    problems: Objects | None


class Scorer:
    """Scores batches. Threads can share it, and it can be pickled with what it has computed."""

    def __init__(self, context: Context, k: int, metric: Metric, reasons: int = 0) -> None:
        context.require_honest_residuals("Scoring")
        self.context, self._k, self._metric, self._reasons = context, k, metric, reasons
        self._unscorable = UnscorableRows(context)
        self.thread_safe = context.predictor.adapter.thread_safe
        #: A result with no rows.
        self.template = self.warm_up().iloc[:0]

    @property
    def batch_rows(self) -> int:
        rows, variables = self.context.table.data.shape
        by_memory = min(_BATCH_ROWS, _BATCH_CELLS // variables, _BATCH_NEIGHBOURS // min(self._k, rows))
        by_time = 0 if callable(self._metric.kind) else _BATCH_COMPARISONS // (rows * variables)
        by_reasons = rows_per_second(self.context) if self._reasons else _BATCH_ROWS
        return max(1, min(by_memory, max(by_time, 256), by_reasons))

    def warm_up(self) -> pd.DataFrame:
        """Score a reference row, which computes all that batches share and raises what is no row's fault."""
        return self.score(Observations.at(self.context.table, self.context.outcome_search.candidates[:1]))

    def __call__(self, batch: Batch) -> pd.DataFrame:
        """A row of results for each row, by position."""
        return self.finish(self.predict(batch))

    def predict(self, batch: Batch) -> Predicted:
        """The part of the work that calls the model."""
        try:
            return Predicted(self._predict_some(batch, np.arange(len(batch.rows))), None)
        except ModelChangedError:
            raise
        except ParibusError:
            problems = self._unscorable.problems(batch.rows)
        fine = np.flatnonzero(pd.isna(problems))
        return Predicted(self._predict_some(batch, fine) if len(fine) else [], problems)

    def finish(self, predicted: Predicted) -> pd.DataFrame:
        """The neighbours, ranges and checks."""
        parts = [self.score(seen, reasons).set_axis(which) for which, seen, reasons in predicted.groups]
        scores = pd.concat(parts or [self.template]).sort_index()
        if (problems := predicted.problems) is None:
            return scores
        scores = scores.reindex(pd.RangeIndex(len(problems))).fillna(dict.fromkeys(METHODS, "unknown"))
        return scores.assign(problem=pd.array(problems, dtype="string"))

    def score(self, observations: Observations, reasons: dict[str, Any] | None = None) -> pd.DataFrame:
        columns = score_columns(Neighbourhoods(self.context, observations, self._k, self._metric))
        columns |= self._reasons_of(observations) if reasons is None else reasons
        return pd.DataFrame(columns).assign(problem=pd.Series(dtype="string"))

    def _reasons_of(self, observations: Observations) -> dict[str, Any]:
        return top_reasons(self.context, observations, self._reasons) if self._reasons else {}

    def _predict_some(self, batch: Batch, which: Positions) -> list[_Group]:
        seen = self._observe(batch, which)
        odd = _widen_a_dtype(seen)
        groups = [(which, seen)]
        if odd.any() and not odd.all():
            # One row's missing value must not turn the other rows' whole numbers into floats.
            groups = [(some, self._observe(batch, some)) for some in (which[odd], which[~odd])]
        for _, observations in groups:
            self.context.predict(observations)  # they keep the answer
        return [(some, observations, self._reasons_of(observations)) for some, observations in groups]

    def _observe(self, batch: Batch, which: Positions) -> Observations:
        seen = self.context.observe(batch.rows if len(which) == len(batch.rows) else batch.rows.take(which))
        if batch.claims is None:
            return seen
        return Observations(seen.table, seen.rows, seen.table.confirmed(batch.claims[which], seen.codes))


def _widen_a_dtype(seen: Observations) -> Any:
    """The rows that change a column's dtype: those with a missing value, a fraction or a new level."""
    columns = seen.table.columns.values()
    widened = [dtype != column.dtype for dtype, column in zip(seen.rows.dtypes, columns, strict=True)]
    levelled = np.array([column.is_category for column in columns])[widened]
    codes = seen.codes[:, widened]
    return ((np.floor(codes) != codes) | (levelled & (codes < 0))).any(axis=1)


def score_table(context: Context, table: Any, k: int, metric: Metric, reasons: int = 0) -> pd.DataFrame:
    """A row of results for each row of the table, under its index."""
    context.require_honest_residuals("Scoring")
    one_row = isinstance(table, Mapping) and not any(map(pd.api.types.is_list_like, table.values()))
    if one_row or isinstance(table, pd.Series | list | tuple):
        seen = context.observe(table)
        return context.target.stamp(Scorer(context, k, metric, reasons).score(seen).set_axis(seen.rows.index))
    rows = select(as_frame(table, context.table.names), context.table.names, "the table")
    scorer = Scorer(context, k, metric, reasons)
    step, labelled = scorer.batch_rows, isinstance(table, pd.DataFrame)
    starts = range(0, len(rows), step)
    parts = (rows.iloc[start : start + step] for start in starts)
    batches = (Batch(part, None if labelled else np.full(len(part), -1)) for part in parts)
    with closing(on_threads(scorer, batches)) as results:
        scores = [next(results) for _ in track(starts, "Scoring")]
    return context.target.stamp(pd.concat(scores or [scorer.template]).set_axis(rows.index))


def on_threads(scorer: Scorer, batches: Iterable[Batch]) -> "Generator[pd.DataFrame]":
    """The batches' results, in order, from all cores."""
    from joblib import cpu_count

    cores = cpu_count()
    # This pool's threads are daemons, so that the process need not wait for them after Ctrl-C.
    with ThreadPool(cores) as pool:
        if scorer.thread_safe:
            jobs = (pool.apply_async(scorer, (batch,)) for batch in batches)
        else:
            # Some models work only in the thread that made them, where Ctrl-C also reaches them.
            jobs = (pool.apply_async(scorer.finish, (scorer.predict(batch),)) for batch in batches)
        for job in read_ahead(jobs, lambda: cores + 1):
            while not job.ready():
                job.wait(0.2)  # on Windows, Ctrl-C does not interrupt a wait
            yield job.get()
