"""Refuses a model whose answer for a row is not decided by that row alone."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from paribus.explain_core.models.adapters import Adapter
from paribus.explain_core.models.adapters.traits import all_parts
from paribus.explain_core.models.caller import Caller
from paribus.explain_core.models.pipelines import is_a
from paribus.explain_core.models.probes import Probes
from paribus.explain_core.utils.arrays import Floats, Positions, magnitude
from paribus.explain_core.utils.errors import ModelError

#: A difference matters if it exceeds rounding by this share of the answers' standard deviation.
_MATERIAL = 0.01
#: Many operations in single precision may differ by this share of the largest answer.
_ROUNDING = 2e-6
_ROWS_ASKED_ALONE = 4

_RANDOM = (
    "The model's answer changes from call to call: it gave {} and then {} for the same row. "
    "Fix its random seed, switch off dropout (model.eval() in PyTorch), or average many draws."
)
_DEPENDENT = (
    "The model's answer for a row depends on the other rows: it gave {} in a batch, but {} {}. "
    "The likely cause is a step that is computed from the rows it is handed, such as get_dummies, a mean "
    "or a rank. Fit that step once on the training rows, as OneHotEncoder or StandardScaler do."
)


def spread(answers: Floats) -> float:
    """The standard deviation of the output that varies most, without overflow."""
    size = magnitude(answers)
    return size * float((answers / size).std(axis=0).max())


def require_consistent(caller: Caller, probes: Probes) -> float:
    """Ask again, and in other batches. Returns the largest difference that rounding or noise explains."""
    rounding = _ROUNDING * float(np.abs(probes.answers).max())
    allowed = rounding + _MATERIAL * spread(probes.answers)

    def difference(which: Positions, found: Floats, message: str, where: str = "") -> float:
        expected = probes.answers[which]
        if found.shape != expected.shape:
            return 0.0  # the model can't take this batch, which it will show again if it matters
        distances = np.nan_to_num(np.abs(found - expected))
        worst = np.unravel_index(distances.argmax(), distances.shape)
        if distances[worst] > allowed:
            raise ModelError(message.format(f"{expected[worst]:.7g}", f"{found[worst]:.7g}", where))
        return float(distances[worst])

    noise = difference(np.arange(len(probes.rows)), caller.ask(probes.rows), _RANDOM)
    for which, found, where in _in_other_batches(caller, probes):
        noise = max(noise, difference(which, found, _DEPENDENT, where))
    return rounding + 5 * noise + 1e-5 * spread(probes.answers)


def _in_other_batches(caller: Caller, probes: Probes) -> Iterator[tuple[Positions, Floats, str]]:
    """Some rows alone, and then the rows with the highest answers, whose statistics differ most."""
    count = len(probes.positions)
    if count < 2 or _breaks_ties_by_rounding(caller.adapter):
        return
    highest_first = np.argsort(-probes.answers[:count, -1], kind="stable")
    for row in dict.fromkeys([*range(min(count, _ROWS_ASKED_ALONE)), highest_first[0]]):
        with suppress(ModelError):
            yield np.array([row]), _ask_alone(caller, probes.rows.take([row])), "alone"
    for which in np.array_split(highest_first, 2):
        with suppress(ModelError):
            yield which, caller.ask(probes.rows.take(which)), "in another"


def _breaks_ties_by_rounding(adapter: Adapter) -> bool:
    """Which of two equally near neighbours counts can turn on the last bit, and so on the batch's size.

    Either answer is the model's own. The exception holds only for a model with none of the user's code.
    """
    searches = ("NeighborsBase", "KNNImputer")
    return adapter.thread_safe and any(is_a(part, *searches) for part in all_parts(adapter.model))


def _ask_alone(caller: Caller, row: pd.DataFrame) -> Floats:
    """A model that can't take a single row gets two copies of it, from now on."""
    try:
        return caller.ask(row)
    except ModelError:
        answer = caller.ask(row.take([0, 0]))[:1]
        caller.needs_two_rows = True
        return answer
