"""Scoring on a Dask cluster."""

import secrets
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pandas as pd

from paribus.explain_core.diagnostics.scoring import Batch, Scorer
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.threads import read_ahead

_CONNECT_SECONDS = 3
#: How long a cluster may be without workers, which leaves time for one that is starting or restarting.
_WORKER_SECONDS = 30


@contextmanager
def connect(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError as error:
        raise ParibusError('A scheduler needs Dask. Install it with: pip install "paribus[dask]"') from error
    example = "such as tcp://127.0.0.1:8786"
    if not address.strip():
        raise ParibusError(f"The scheduler's address is empty. Give one {example}.")
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ParibusError(
            f"No Dask scheduler answers at {address}. Check that it runs, and give its address, {example}."
        ) from error
    with client:
        yield client


def on_cluster(client: Any, scorer: Scorer, batches: Iterable[Batch]) -> Generator[pd.DataFrame]:
    """The batches' results, in order. Dask hands a lost worker's batches to the others."""
    from paribus.bulk.worker import Resident, score

    name = f"paribus-{secrets.token_hex(8)}"
    try:
        _await_workers(client)
        client.register_plugin(Resident(scorer), name=name)
        futures = (client.submit(score, name, *batch, pure=False) for batch in batches)
        for future in read_ahead(futures, lambda: 2 * sum(client.nthreads().values()) + 1):
            yield _result(client, future)
    except ParibusError:
        raise
    except Exception as error:
        raise ParibusError(
            f"Scoring on the cluster failed with {type(error).__name__}: {str(error).rstrip('.')}. "
            "The scheduler must stay up, and all machines need the same packages, the model's included."
        ) from error
    finally:
        if client.status == "running":
            with suppress(Exception):  # it may never have been registered
                client.unregister_worker_plugin(name)


def _result(client: Any, future: Any) -> pd.DataFrame:
    while True:
        try:
            future.exception(timeout=5)
        except TimeoutError:
            _await_workers(client)
        else:
            scores: pd.DataFrame = future.result()
            return scores


def _await_workers(client: Any) -> None:
    """Dask itself would wait for ever."""
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
    except TimeoutError as error:
        raise ParibusError(
            f"The scheduler has had no workers for {_WORKER_SECONDS} seconds. Start one with `dask worker`."
        ) from error
