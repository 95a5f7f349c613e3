"""What runs on a Dask worker. Importing this module loads Dask."""

from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd
from distributed import WorkerPlugin, get_worker

from paribus.explain_core.diagnostics.scoring import Batch, Scorer
from paribus.explain_core.utils.arrays import Positions
from paribus.explain_core.utils.errors import ModelChangedError, ModelError


class Resident(WorkerPlugin):  # type: ignore[misc]
    """The scheduler gives a plugin to each worker once, also to one that joins later."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer

    def setup(self, worker: object) -> None:
        """A model that can't run here, or answers otherwise than on the client, must stop the job."""
        with _comparing_with_client():
            self.scorer.context.predictor.watch.check()
            self.scorer.warm_up()


def score(name: str, rows: pd.DataFrame, claims: Positions | None) -> pd.DataFrame:
    scorer: Scorer = get_worker().plugins[name].scorer
    # Dask keeps a late worker whose setup failed, but every call of the model is compared again.
    with _comparing_with_client():
        return scorer(Batch(rows, claims))


@contextmanager
def _comparing_with_client() -> Iterator[None]:
    try:
        yield
    except ModelChangedError as error:
        raise ModelError(
            "The model gives other answers on a Dask worker than it gave here. Every machine needs the same "
            "package versions, and the same code and files behind the model."
        ) from error
