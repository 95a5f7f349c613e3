"""A real scheduler and two worker processes, all on the loopback address."""

import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client

from paribus import ParibusError
from paribus.bulk import cluster, score_file

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def dask(folder, *arguments):
    process = subprocess.Popen(
        [sys.executable, "-m", "dask", *arguments, *LOOPBACK],
        cwd=folder,
        env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)},
        stderr=subprocess.DEVNULL,
    )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def eventually(find):
    deadline = time.monotonic() + 60
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scheduler")
    file = folder / "scheduler.json"
    with dask(folder, "scheduler", "--port", "0", "--scheduler-file", str(file)):
        yield json.loads(eventually(lambda: file.exists() and file.read_text()))["address"]


@pytest.fixture
def workers(scheduler, tmp_path):
    with ExitStack() as stack, Client(scheduler, set_as_default=False) as client:
        start = ["worker", scheduler, "--no-nanny", "--nthreads", "1"]
        processes = [stack.enter_context(dask(tmp_path, *start)) for _ in range(2)]
        client.wait_for_workers(2, timeout=60)
        yield {process.pid: process for process in processes}


@pytest.fixture(autouse=True)
def rows(make_rows, tmp_path, monkeypatch, small_batches):
    monkeypatch.chdir(tmp_path)
    table = make_rows(1500).astype({"size": object})
    table.loc[700, "size"] = "large"
    table.to_csv("rows.csv", index_label="flat")


def test_no_workers_is_an_error(scheduler, explain, monkeypatch):
    monkeypatch.setattr(cluster, "_WORKER_SECONDS", 0.2)
    with pytest.raises(ParibusError, match="no workers"):
        score_file(explain(), "rows.csv", "out.csv", scheduler=scheduler)
    assert list(Path().iterdir()) == [Path("rows.csv")]


def test_workers_give_the_same_reasons(scheduler, workers, explain, make_rows):
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder
    from sklearn.tree import DecisionTreeRegressor

    table, steps = (
        make_rows(200),
        make_column_transformer((OneHotEncoder(), ["zone"]), remainder="passthrough"),
    )
    explainer = explain(
        make_pipeline(steps, DecisionTreeRegressor()).fit(table, table["size"] * table["rooms"])
    )
    table.to_csv("few.csv", index=False)
    score_file(explainer, "few.csv", "here.csv", reasons=2)
    score_file(explainer, "few.csv", "there.csv", reasons=2, scheduler=scheduler)
    assert pd.read_csv("there.csv")["reason_2"].notna().all()
    assert Path("there.csv").read_text() == Path("here.csv").read_text()


def test_the_output_equals_the_local_one_even_if_a_worker_is_lost(scheduler, workers, explain, tmp_path):
    home, stalling = os.getpid(), float(pd.read_csv("rows.csv")["size"][1000])

    class Model:
        """Leaves a note whenever a worker unpickles it, and stalls once midway if asked to."""

        def __getstate__(self):
            return True

        def __setstate__(self, state):
            with (tmp_path / "arrivals").open("a") as file:
                print(os.getpid(), file=file)

        def __call__(self, rows):
            if os.getpid() != home and (tmp_path / "refuse").exists():
                raise ImportError("no such library")
            if (rows["size"] == stalling).any() and (tmp_path / "stall").exists():
                (tmp_path / "stall").rename(tmp_path / f"stalled-{os.getpid()}")
                time.sleep(60)
            return rows["size"] + (os.getpid() != home and (tmp_path / "differ").exists())

    def run(name, address=scheduler):
        summary = score_file(ex, "rows.csv", name, id_column="flat", scheduler=address)
        return summary, Path(name).read_bytes()

    ex = explain(Model())
    local = run("local.csv", None)
    assert run("both.csv") == local
    assert sorted(map(int, Path("arrivals").read_text().split())) == sorted(workers)

    Path("stall").touch()
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(run, "one.csv")
        (note,) = eventually(lambda: list(tmp_path.glob("stalled-*")))
        workers[int(note.name.removeprefix("stalled-"))].kill()
        assert job.result(timeout=60) == local

    Path("differ").touch()
    with pytest.raises(ParibusError, match="other answers on a Dask worker"):
        run("different.csv")

    Path("refuse").touch()
    with pytest.raises(ParibusError, match="no such library"):
        run("refused.csv")
    with Client(scheduler, set_as_default=False) as client:
        assert "paribus-" not in str(client.run(lambda dask_worker: list(dask_worker.plugins)))


def test_an_unreachable_scheduler_is_named(explain, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ParibusError, match=f"No Dask scheduler answers at {address}"):
            score_file(explain(), "rows.csv", "out.csv", scheduler=address)


def test_the_missing_extra_is_named(scheduler, explain, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ParibusError, match=r"paribus\[dask\]"):
        score_file(explain(), "rows.csv", "out.csv", scheduler=scheduler)
