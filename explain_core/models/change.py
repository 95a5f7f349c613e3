"""Detects that a model has changed, such as by a new fit in a notebook, from its answers on a few rows."""

import hashlib
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.models.answers import finite
from paribus.explain_core.models.caller import Caller
from paribus.explain_core.models.consistency import require_consistent, spread
from paribus.explain_core.models.pipelines import line_up
from paribus.explain_core.models.probes import Probes
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ModelChangedError, ModelError

#: A model that answers the probes within this time is asked for them on every occasion.
_QUICK_SECONDS = 0.002
#: A slower one spends at most this share of the time on calls for the probes alone.
_MAX_SHARE_OF_TIME = 0.1
#: Beyond this many rows, another call costs less than copying them.
_MAX_JOINED_ROWS = 20_000

_question_began: ContextVar[float] = ContextVar("question_began", default=math.inf)


@contextmanager
def as_one_question(seconds_ago: float = 0.0) -> Iterator[None]:
    """Within it, a model that has shown itself unchanged since the question began is not probed again."""
    token = _question_began.set(perf_counter() - seconds_ago)
    try:
        yield
    finally:
        _question_began.reset(token)


class ChangeWatch:
    """Keeps the model's first answers for the probes, and compares later ones with them."""

    def __init__(self, caller: Caller, probes: Probes) -> None:
        self._caller = caller
        self._probes = probes
        self._tolerance = require_consistent(caller, probes)
        #: The shortest time that a call for the probes took.
        self._seconds = math.inf
        #: When the latest call began, if it gave the first answers.
        self._confirmed_at = -math.inf
        self._trusted_until = -math.inf
        self._attributes: list[object] = []
        self.check()

    def __getstate__(self) -> dict[str, Any]:
        """Times from this process mean nothing in another, so the copy checks again."""
        return vars(self) | {"_confirmed_at": -math.inf, "_trusted_until": -math.inf, "_attributes": []}

    @property
    def fingerprint(self) -> str:
        """A hash of the first answers, to about three digits of their spread."""
        answers = self._probes.answers
        scale = max(spread(answers), 1e-4 * float(np.abs(answers).max())) or 1.0
        power = round(math.log2(scale))
        # An irrational step keeps round answers, such as a forest's, away from where rounding flips.
        steps = np.round(answers / math.ldexp(math.pi / 1000, power)).astype("<i8")
        return hashlib.sha256(f"{power}".encode() + steps.tobytes()).hexdigest()[:16]

    def check(self) -> None:
        """Ask for the probes now."""
        with self._caller.turn():  # waiting for another thread is not the model's time
            start = perf_counter()
            answers = self._caller.ask(self._probes.rows)
            self._seconds = min(self._seconds, perf_counter() - start)
        if not self._confirms(answers, start):
            finite(answers, "The model")
            raise ModelChangedError(
                "The model's answers have changed since this explainer was made, as when it is fitted again. "
                "Make a new Explainer."
            )

    def check_if_due(self) -> None:
        """As `check`, unless the model has just been checked and shows no sign of another fit."""
        is_recent = self._confirmed_at >= _question_began.get() or perf_counter() <= self._trusted_until
        if not is_recent or list(map(id, self._current_attributes())) != list(map(id, self._attributes)):
            self.check()

    def ask(self, rows: pd.DataFrame) -> Floats:
        """Answers shown to come from the unchanged model. A slow one gets the probes in the same call."""
        probes, start = self._probes.rows, perf_counter()
        if self._is_slow and len(rows) <= _MAX_JOINED_ROWS and rows.dtypes.equals(probes.dtypes):
            # On an error, the two separate calls below show whether the rows or the model caused it.
            with suppress(ModelError):
                answers = self._caller.ask(pd.concat([rows, probes], ignore_index=True))
                if self._confirms(answers[len(rows) :], start):
                    return answers[: len(rows)]
        answers = self._caller.ask(rows)
        self.check()
        return answers

    @property
    def _is_slow(self) -> bool:
        return self._seconds > _QUICK_SECONDS

    def _confirms(self, answers: Floats, asked_at: float) -> bool:
        first = self._probes.answers
        same = answers.shape == first.shape and bool((np.abs(answers - first) <= self._tolerance).all())
        trusted = same and self._is_slow
        self._trusted_until = perf_counter() + self._seconds / _MAX_SHARE_OF_TIME if trusted else -math.inf
        self._attributes = self._current_attributes()
        self._confirmed_at = asked_at if same else -math.inf
        return same

    def _current_attributes(self) -> list[object]:
        """`fit` replaces most of an estimator's attributes, so a new one triggers a check."""
        parts = line_up(self._caller.adapter.model)
        return [value for part in parts for value in list(getattr(part, "__dict__", {}).values())]
