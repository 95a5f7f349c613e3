"""A run that can't give a result stops early, and keeps the earlier one."""

import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from paribus import ParibusError
from paribus.bulk import score_file


@pytest.fixture(autouse=True)
def earlier_output(make_rows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_rows(1000).assign(rooms=[2] * 700 + [9] * 300).to_csv("rows.csv", index=False)
    Path("out.csv").write_text("earlier")
    yield
    assert Path("out.csv").read_text() == "earlier"
    assert sorted(path.name for path in Path().iterdir()) == ["out.csv", "rows.csv"]


@pytest.mark.parametrize("raises", [True, False])
def test_a_model_that_goes_down_midway(explain, small_batches, raises):
    failed = []

    def model(rows):
        if not failed and not (rows["rooms"] == 9).any():
            return rows["size"]
        failed.append(1)
        if raises:
            raise ConnectionError("no route to the model")
        return np.full(len(rows), np.nan)

    with pytest.raises(ParibusError, match="no route to the model" if raises else "NaN"):
        score_file(explain(model), "rows.csv", "out.csv")
    assert len(failed) < 10


def test_a_lost_connection_is_no_rows_fault(explain):
    def model(rows):
        if (rows["rooms"] == 9).any():
            raise ConnectionError("no route to the model")
        return rows["size"]

    with pytest.raises(ParibusError, match="no route to the model"):
        score_file(explain(model), "rows.csv", "out.csv")


def test_a_file_of_which_no_row_can_be_scored(explain, make_rows):
    make_rows(5).assign(size="big").to_csv("rows.csv", index=False)
    with pytest.raises(ParibusError, match=r"No row could be scored.*'big'"):
        score_file(explain(), "rows.csv", "out.csv")


STALLING = """
import sys, time, pandas as pd, paribus
from paribus.bulk import score_file

def model(rows):
    if (rows["rooms"] == 9).any():
        print("stalled", flush=True)
        time.sleep(600)
    return rows["size"]

rows = pd.read_csv("rows.csv").head(100)
explainer = paribus.Explainer(model, rows, rows["size"], reference="held-out")
explainer.context.predictor.adapter.thread_safe = sys.argv[1] == "True"
score_file(explainer, "rows.csv", "out.csv")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
@pytest.mark.parametrize("thread_safe", [True, False])
def test_ctrl_c_does_not_wait_for_the_model(thread_safe):
    # A shell starts background jobs with this signal ignored.
    script = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler){STALLING}"
    command = [sys.executable, "-c", script, str(thread_safe)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            assert process.stdout.readline() == b"stalled\n"
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == -signal.SIGINT
        finally:
            process.kill()
