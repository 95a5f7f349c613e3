"""A few rows on which a model's behaviour is tested."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from paribus.explain_core.data.frames import array_of, assemble
from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.models.caller import Caller
from paribus.explain_core.models.refusals import answer_where_possible
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.errors import ModelError

_TYPICAL_ROWS, _MAX_UNUSUAL_ROWS, _MIXED_ROWS = 32, 16, 16
_SEARCHED_ROWS, _MAX_SEARCHED_COLUMNS = 2_000, 50


@dataclass(frozen=True)
class Probes:
    """Rows and the model's answers for them: unusual reference rows, typical ones, and then mixtures."""

    rows: pd.DataFrame
    answers: Floats
    #: The positions of the reference rows among them.
    positions: Positions


def sample_positions(table: ReferenceTable) -> Positions:
    """A seeded sample that, unlike `table.shuffled`, costs nothing on a huge table."""
    return np.random.default_rng(0).choice(len(table), min(len(table), _SEARCHED_ROWS), replace=False)


def probe_positions(table: ReferenceTable) -> Positions:
    """Rows with a missing value, then with a column's last or first level or value, then a fair sample."""
    searched = sample_positions(table)
    columns = sorted(table.columns.values(), key=lambda column: not column.is_category)
    missing: list[int] = []
    extreme: list[int] = []
    for column in columns[:_MAX_SEARCHED_COLUMNS]:
        codes = column.encode(column.values.take(searched))
        missing += np.flatnonzero(np.isnan(codes))[:1].tolist()
        if not np.isnan(codes).all():
            extreme += [int(np.nanargmax(codes)), int(np.nanargmin(codes))]
    unusual = list(dict.fromkeys([*missing[:2], *extreme[:4], *missing, *extreme]))[:_MAX_UNUSUAL_ROWS]
    return np.asarray(pd.unique(np.concatenate([searched[unusual], searched[:_TYPICAL_ROWS]])))


def take_probes(caller: Caller, table: ReferenceTable, positions: Positions) -> Probes:
    """These reference rows, and mixtures of them: two fits may agree on every row that they both saw."""
    own = table.data.take(positions)
    picks = np.random.default_rng(0).integers(len(own), size=(own.shape[1], min(_MIXED_ROWS, len(own) - 1)))
    columns = [
        array_of(values).take(np.append(np.arange(len(own)), pick))
        for (_, values), pick in zip(own.items(), picks, strict=True)
    ]
    rows = assemble(columns, like=own)
    try:
        answers = caller.ask(rows)
        if np.isfinite(answers).all():
            return Probes(rows, answers, positions)
    except ModelError:
        pass  # a model may refuse values that never occur together

    def require_working() -> None:
        """Tries two pairs of typical rows, since one pair may hold a refused row."""
        try:
            caller.ask(own.tail(2))
        except ModelError:
            caller.ask(own.tail(4).head(2))

    answers, _ = answer_where_possible(caller.ask, own, min(len(table), 10 * len(own)), require_working)
    answered = ~np.isnan(answers[:, 0])
    return Probes(own[answered], answers[answered], positions[answered])
