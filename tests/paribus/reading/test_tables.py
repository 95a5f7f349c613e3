import gzip
import io
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from paribus.explain_core.utils.errors import ParibusError
from paribus.reading import delimited, read_batches, read_table


def test_paths_and_uploads_are_named_in_messages(tmp_path):
    with pytest.raises(ParibusError, match=r"absent\.csv\. No such file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(ParibusError, match=r"upload\.csv\. It is empty"):
        read_table(io.BytesIO(), name="upload.csv")


@pytest.mark.parametrize("content", [b"a\n1\n", pa.compress(b"a\n1\n", "zstd", asbytes=True)])
def test_the_callers_file_stays_open(content):
    file = io.BytesIO(content)
    assert read_table(file).equals(read_table(file))
    assert not file.closed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sep": ";"}, "no option 'sep'.*'separator'"),
        ({"separator": ";;"}, "one character"),
        ({"decimal": ";"}, "decimal mark"),
        ({"encoding": "klingon"}, "no encoding 'klingon'"),
        ({"kinds": {"a": "float"}}, "'number'"),
        ({"text": "id"}, "no column 'id'"),
    ],
)
def test_a_wrong_option_is_named(read, options, message):
    with pytest.raises(ParibusError, match=message):
        read("a,b\n1,2\n", **options)


def test_batches_have_the_size_asked_for_and_one_dtype(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARS", 20)
    path = tmp_path / "rows.csv"
    path.write_text("n,x\n" + "".join(f"{n},1\n" for n in range(24)) + "24,\n")
    batches = list(read_batches(path, 10))
    assert [list(batch.index) for batch in batches] == [list(batch["n"]) for batch in batches]
    assert [(len(batch), batch["x"].dtype) for batch in batches] == [(10, float), (10, float), (5, float)]


def test_batches_do_not_hold_the_file_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARS", 100_000)
    path = tmp_path / "rows.csv.gz"
    path.write_bytes(gzip.compress(b"n,word\n" + (b"1," + b"w" * 997 + b"\n") * 40_000, 1))
    before, arrow = pa.total_allocated_bytes(), []
    tracemalloc.start()
    try:
        arrow = [pa.total_allocated_bytes() - before for _ in read_batches(path, 500)]
        _, python = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(arrow) == 80
    assert max(arrow) + python < 20e6  # The file has 40 MB.


def test_limits_hold_for_every_format(read, saved):
    table = pd.DataFrame({"a": range(2000), "b": "word"})
    for content in (
        saved(table.to_csv, index=False, compression="gzip"),
        saved(table.to_json, orient="records", lines=True),
        saved(table.to_excel, index=False),
        saved(table.to_parquet),
    ):
        assert len(read(content, rows=999, max_cells=4002, max_bytes=10**6)) == 2000
        with pytest.raises(ParibusError, match="3,999 cells"):
            read(content, max_cells=3999)
        with pytest.raises(ParibusError, match="9,000 bytes"):
            read(content, max_bytes=9000)


def test_a_stray_far_off_cell_is_refused_before_the_sheet_is_loaded(read, saved):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    with pytest.raises(ParibusError, match="1,048,576 rows and 16,384 columns"):
        read(saved(book.save))


def test_text_that_is_stored_once_counts_each_time_that_it_is_used(read, saved):
    words = pa.DictionaryArray.from_arrays(np.zeros(1000, "int32"), ["w" * 30_000])
    coded = saved(lambda file: pyarrow.parquet.write_table(pa.table({"a": words}), file, store_schema=False))
    book = io.BytesIO()
    with zipfile.ZipFile(book, "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'w' * 30_000}</t></si></sst>")
        archive.writestr("xl/worksheets/sheet1.xml", '<row><c t="s"><v>0</v></c></row>' * 1000)
    for content in (coded, book.getvalue()):
        with pytest.raises(ParibusError, match="1,000,000 bytes"):
            read(content, max_bytes=10**6)


@pytest.mark.parametrize(("cell", "message"), [("x", "characters long"), ("x,", "25,000 columns")])
def test_an_endless_line_is_refused(cell, message):
    with pytest.raises(ParibusError, match=message):
        read_table(io.BytesIO(cell.encode() * (20_000_000 if cell == "x" else 100_000)))
