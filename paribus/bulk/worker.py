"""What runs on a Dask worker. Importing this module loads Dask."""

import pandas as pd
from distributed import WorkerPlugin, get_worker

from paribus.explain_core.diagnostics.scoring import Batch, Scorer
from paribus.explain_core.utils.arrays import Positions


class Resident(WorkerPlugin):  # type: ignore[misc]
    """The scheduler gives a plugin to each worker once, also to one that joins later."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer

    def setup(self, worker: object) -> None:
        self.scorer.warm_up()  # a model that can't run here must stop the job, not fail every row


def score(name: str, rows: pd.DataFrame, claims: Positions | None) -> pd.DataFrame:
    scorer: Scorer = get_worker().plugins[name].scorer
    return scorer(Batch(rows, claims))
