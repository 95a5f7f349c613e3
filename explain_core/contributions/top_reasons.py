"""Each row's largest contributions, as columns for a table of scores."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context
from paribus.explain_core.contributions.explain import explain
from paribus.explain_core.contributions.methods import calls_the_model
from paribus.explain_core.contributions.result import Contributions
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.utils.errors import ModelChangedError, ModelError
from paribus.explain_core.utils.progress import listening


def rows_per_second(context: Context) -> int:
    """How many rows get their reasons in about a second."""
    return 16 if calls_the_model(context) else 512


def top_reasons(context: Context, own: Observations, count: int) -> dict[str, Any]:
    """reason_1 (a variable), contribution_1, reason_2 and so on, against all rows and largest first.

    They are missing where fewer variables contribute, and for a row whose mixes the model refuses.
    """
    count = min(count, len(context.table.names))
    places, values = np.full((len(own), count), -1), np.full((len(own), count), np.nan)
    with listening(lambda *_: None):  # the scoring shows its own progress
        for some, found in _explained(context, own):
            top, contributes = found.order[:, :count], np.arange(count) < found.counts[:, None]
            places[some] = np.where(contributes, top, -1)
            values[some] = np.where(contributes, np.take_along_axis(found.values, top, axis=1), np.nan)
    names = pd.array(list(map(str, context.table.names)), dtype="string")
    columns: dict[str, Any] = {}
    for at in range(count):
        columns[f"reason_{at + 1}"] = names.take(places[:, at], allow_fill=True)
        columns[f"contribution_{at + 1}"] = values[:, at]
    return columns


def _explained(context: Context, own: Observations) -> Iterator[tuple[slice, Contributions]]:
    if not calls_the_model(context):
        yield slice(None), explain(context, own)
        return
    for at in range(len(own)):
        try:
            yield slice(at, at + 1), explain(context, own.part([at]))
        except ModelChangedError:
            raise
        except ModelError:
            continue
