import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from paribus import Explainer, ParibusError
from paribus.bulk import score_file
from paribus.explain_core.diagnostics.scoring import Batch, on_threads

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals, links and limits")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch, small_batches):
    monkeypatch.chdir(tmp_path)


def files():
    return sorted(path.name for path in Path().iterdir())


def save(rows, name):
    rows.to_csv(name, index=False) if name.endswith(".csv") else rows.to_parquet(name, index=False)


def load(name):
    if name.endswith(".parquet"):
        return pd.read_parquet(name)
    return pd.read_csv(name, dtype={"flat": str})


@pytest.mark.parametrize("source", ["rows.csv", "rows.parquet"])
@pytest.mark.parametrize("output", ["out.csv", "out.parquet"])
def test_a_file_gives_what_a_table_gives(explain, make_rows, source, output):
    ex, rows = explain(), make_rows(200)
    rows["flat"] = [f"{at:05}" for at in range(200, 0, -1)]
    rows["size"] = rows["size"].astype(str).mask(rows.index == 150, "large")
    save(rows, source)
    summary = score_file(ex, source, output, k=20, id_column="FLAT")

    expected, written = ex.score(rows, k=20), load(output)
    assert written.pop("flat").tolist() == rows["flat"].tolist()
    assert written.pop("problem").dropna().to_dict() == {150: "Column 'size' holds numbers, but got 'large'."}
    pd.testing.assert_frame_equal(written, expected.drop(columns="problem"), check_dtype=False, rtol=1e-12)
    assert (summary.rows, summary.unscored) == (200, 1)
    assert summary.warnings == {name: (expected[name] == "warn").sum() for name in summary.warnings}
    assert sum(summary.warnings.values()) > 0
    assert files() == [output, source]


def test_the_schema_does_not_depend_on_the_rows(explain, make_rows):
    for name, rows in {"good": make_rows(5), "bad": make_rows(5).assign(size="?!")}.items():
        save(rows, "rows.csv")
        score_file(explain(), "rows.csv", f"{name}.parquet")
    assert pq.read_schema("good.parquet") == pq.read_schema("bad.parquet")
    assert load("bad.parquet")["row"].tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([f"{at:04}" for at in range(300)]),
        pd.RangeIndex(1000, 1300),
        pd.Index(np.arange(300) // 2),
        pd.date_range("2020-01-01", periods=300),
    ],
)
def test_a_reference_row_has_its_id_and_its_values(explain, index):
    ex = explain(index=index)
    rows = ex.context.table.data.iloc[[9, 4, 20, 30]].reset_index(names="flat")
    rows.loc[2, "flat"] = index[100]
    rows.loc[3, "size"] += 1e-6
    save(rows, "rows.csv")
    score_file(ex, "rows.csv", "out.csv", k=1, id_column="flat")
    assert (load("out.csv")["support_distance"] < 1e-7).tolist() == [False, False, True, True]


def test_without_ids_a_reference_row_has_its_position_and_its_values(explain):
    ex = explain(index=np.arange(300)[::-1])
    save(ex.context.table.data.iloc[[1, 0, *range(2, 300), 299]], "rows.csv")
    score_file(ex, "rows.csv", "out.csv", k=1)
    assert load("out.csv").query("support_distance == 0")["row"].tolist() == [0, 1, 300]


def test_integer_ids_in_parquet_stay_integers(explain, make_rows):
    ids = pd.array([2**62 + 1, None, 5], dtype="Int64")
    save(make_rows(3).assign(flat=ids), "rows.parquet")
    score_file(explain(), "rows.parquet", "out.parquet", id_column="flat")
    assert pq.read_table("out.parquet")["flat"].to_pylist() == [2**62 + 1, None, 5]


def test_formulas_stay_text_in_csv(explain, make_rows):
    save(make_rows(3).assign(**{"=id": ["=1+1", "@a", "-3"]}), "rows.csv")
    score_file(explain(), "rows.csv", "out.csv", id_column="=id")
    assert load("out.csv")["'=id"].tolist() == ["'=1+1", "'@a", "-3"]


def test_a_file_as_a_spreadsheet_saves_it(explain, make_rows):
    rows = make_rows(20)
    save(rows, "clean.csv")
    rows.rename(columns=str.title).to_csv(
        "saved.csv", sep=";", decimal=",", index=False, encoding="utf-8-sig"
    )
    for name in ("clean", "saved"):
        score_file(explain(), f"{name}.csv", f"{name}-out.csv")
    pd.testing.assert_frame_equal(load("saved-out.csv"), load("clean-out.csv"))


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        ("rows.csv", {}, "one of the inputs"),
        ("out.xlsx", {}, "must end in .csv or .parquet"),
        ("nowhere/out.csv", {}, "Can't write nowhere"),
        ("out.csv", {"id_column": "name"}, "no column 'name'"),
        ("out.csv", {"k": 0}, "k must be"),
        ("out.csv", {}, "needs 'lift', which is not in rows.csv"),
    ],
)
def test_a_mistake_leaves_nothing_behind(explain, make_rows, output, options, message):
    save(make_rows(3).drop(columns="lift"), "rows.csv")
    with pytest.raises(ParibusError, match=message):
        score_file(explain(), "rows.csv", output, **options)
    assert files() == ["rows.csv"]


@posix_only
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_to_an_input_is_refused(explain, make_rows, link):
    for name in ("rows.csv", "data.csv"):
        save(make_rows(3), name)
    link("data.csv", "out.csv")
    with pytest.raises(ParibusError, match="one of the inputs"):
        score_file(explain(), "rows.csv", "out.csv", inputs=["data.csv"])


@posix_only
def test_a_private_output_stays_private(explain, make_rows, tmp_path):
    save(make_rows(3), "rows.csv")
    (tmp_path / "out.csv").touch(0o600)
    score_file(explain(), "rows.csv", "out.csv")
    assert (tmp_path / "out.csv").stat().st_mode & 0o777 == 0o600
    assert len(load("out.csv")) == 3


JOB = """
import os, resource, signal, sys, time
import pandas as pd, paribus
from paribus.bulk import score_file

def model(rows):
    if rows.index[0] > 10_000 and sys.argv[2] != "full":
        os.kill(os.getpid(), int(sys.argv[2]))
        time.sleep(0.3)
    return rows["size"]

signal.signal(signal.SIGINT, signal.default_int_handler)
data = pd.read_csv("rows.csv", nrows=100)
ex = paribus.Explainer(model, data, data["rooms"], task="regression", reference="held-out")
if sys.argv[2] == "full":
    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))
score_file(ex, "rows.csv", sys.argv[1])
"""


@posix_only
@pytest.mark.parametrize(
    ("output", "mishap", "code", "message"),
    [
        ("out.csv", int(signal.SIGINT), -signal.SIGINT, "KeyboardInterrupt"),
        ("out.parquet", int(signal.SIGTERM), 143, ""),
        ("out.csv", "full", 1, "ParibusError: Can't write out.csv: File too large."),
        ("out.parquet", "full", 1, "ParibusError: Can't write out.parquet: File too large."),
    ],
)
def test_a_job_cut_short_leaves_the_old_output(make_rows, tmp_path, output, mishap, code, message):
    save(make_rows(20_000), "rows.csv")
    (tmp_path / output).write_text("old")
    run = subprocess.run([sys.executable, "-c", JOB, output, str(mishap)], capture_output=True, text=True)
    assert run.returncode == code
    assert message in run.stderr
    assert "Exception ignored" not in run.stderr
    assert files() == [output, "rows.csv"]
    assert (tmp_path / output).read_text() == "old"


@pytest.mark.parametrize("thread_safe", [True, False])
def test_few_batches_are_read_ahead(thread_safe):
    def scorer(batch):
        return batch.rows

    scorer.thread_safe, scorer.predict, scorer.finish = thread_safe, scorer, int
    given = []
    results = on_threads(scorer, (given.append(at) or Batch(at) for at in range(1000)))
    for done, result in enumerate(results):
        assert result == done
        assert len(given) <= done + os.cpu_count() + 1
    assert len(given) == 1000


def test_a_cell_of_spaces_is_a_gap_as_in_the_reference_rows(explain, make_rows):
    explainer = explain(lambda rows: 100.0 * rows["zone"].isna())
    save(make_rows(3).assign(zone=[" ", None, "7"]), "rows.csv")
    score_file(explainer, "rows.csv", "out.csv")
    assert load("out.csv")["prediction"].tolist() == [100, 100, 0]


def test_levels_in_another_case_spacing_or_unicode_form_are_the_reference_rows_own():
    cities = pd.DataFrame({"city": ["Köln", " Paris", "ab", "AB"] * 10})
    explainer = Explainer(lambda rows: rows["city"].str.len(), cities, range(40), reference="held-out")
    save(pd.DataFrame({"city": ["KO\u0308LN ", "paris", "Ab ", "Rio"]}), "rows.csv")
    score_file(explainer, "rows.csv", "out.csv")
    assert load("out.csv")[["prediction", "support_unseen"]].values.tolist() == [
        [4, 0],
        [6, 0],
        [3, 1],
        [3, 1],
    ]
