"""What spreadsheets, exports and statistics programs do to a table."""

import datetime
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from pandas.testing import assert_frame_equal

from paribus.explain_core.utils.errors import ParibusError
from paribus.reading import delimited, numbers, read_table, sources


def column_of(read, cells, **options):
    return read("x;word\n" + "".join(f"{cell};w\n" for cell in cells), **options)["x"]


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["$1,889.50", "($20.00)", "-$3", "$ -"], [1889.5, -20, -3, 0], "$"),
        (["1.250,00 €", "980,- €", "-5,50 €"], [1250, 980, -5.5], "€"),
        (["CHF 1'250.50", "CHF 7"], [1250.5, 7], "CHF"),
        (["1 250,5 zł", "3 zł"], [1250.5, 3], "zł"),
        (["₹12,34,567", "₹500"], [1234567, 500], "₹"),
        (["8,90 %", "0", "12 %"], [8.9, 0, 12], "percentages"),
        (["72 kg", "80.5kg"], [72, 80.5], "kg"),
        (["1 year", "36 years"], [1, 36], "year"),
    ],
)
def test_numbers_with_a_unit_are_numbers(read, notes, cells, values, unit):
    assert column_of(read, cells).tolist() == values
    assert unit in notes[0].text


def test_a_percentage_may_be_a_fraction(read):
    assert column_of(read, ["8.5%", "50%"], percent="fraction").tolist() == [0.085, 0.5]


@pytest.mark.parametrize("cells", [["$5", "€6"], ["5 kg", "600 g"], ["8%", "0.09"]])
def test_numbers_in_several_units_stay_text(read, notes, cells):
    assert column_of(read, cells).tolist() == cells
    assert "more than one unit" in notes[0].text


@pytest.mark.parametrize("at", [1, 39])
@pytest.mark.parametrize(
    ("spelling", "word", "kind"),
    [("{},5", "k.A.", "f"), ("{}.25", "<0.1", "f"), ("2024-01-{:02}", "tbd", "M"), ("{} Jan 2024", "0", "M")],
)
def test_a_stray_word_is_missing_and_named(read, notes, spelling, word, kind, at):
    cells = [word if row == at else spelling.format(row % 28 + 1) for row in range(40)]
    column = column_of(read, cells)
    assert column.dtype.kind == kind and list(column.index[column.isna()]) == [at]
    assert notes[0].lines == {at + 2: word}


def test_values_may_begin_late(read):
    assert column_of(read, [""] * 30 + ["NA"] * 30 + ["1,5"]).dropna().to_dict() == {60: 1.5}
    assert column_of(read, [""] * 30 + ["7"]).isna().sum() == 30


def test_numbers_that_turn_out_to_be_text_keep_their_spelling(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARS", 50)
    cells = ["1.50"] * 30 + [f"word {letter}" for letter in "abcdefghij"] * 3
    assert column_of(lambda text: read_table(io.BytesIO(text.encode())), cells).tolist() == cells


@pytest.mark.parametrize(
    ("cells", "years"),
    [
        (["16-Mar-39", "02-Jul-72", "01-Jan-04"], [1939, 1972, 2004]),
        (["25/12/98", "13/01/15"], [1998, 2015]),
        (["31.01.55", "31.01.60"], [1955, 1960]),
    ],
)
def test_two_digit_years_stay_together(read, cells, years):
    assert column_of(read, cells).dt.year.tolist() == years
    assert column_of(read, cells, first_year=1800).dt.year.max() < 1900


@pytest.mark.parametrize("label", ["", "Total"])
def test_a_row_of_sums_is_left_out(read, notes, saved, label):
    table = pd.DataFrame({"name": list("abcdef"), "n": [3, 9, 4, 17, 8, 2], "x": np.arange(6) + 0.25})
    summed = pd.concat([table, pd.DataFrame({"name": [label], "n": [43], "x": [16.5]})])
    for content in (summed.to_csv(index=False, sep=";", decimal=","), saved(summed.to_excel, index=False)):
        assert_frame_equal(read(content), table)
        assert list(notes[-1].lines) == [8]


@pytest.mark.parametrize("separator", [",", ";", " ", "   "])
def test_a_file_without_a_header_loses_no_row(read, separator):
    rows = [["A11", 6, 0.5], ["A12", 48, 2.25], ["A14", 12, 1.75]]
    content = "".join(separator.join(map(str, row)) + "\n" for row in rows)
    assert read(content).to_numpy().tolist() == read(content, header=False).to_numpy().tolist() == rows


def test_a_code_for_missing_values_is_noted_and_can_be_named(read, notes):
    cells = ["2,6", "-200", "1,9", "-200,0", "3,1"]
    assert column_of(read, cells, rows=9).min() == -200
    assert notes[0].fixes[0].value == [-200]
    assert column_of(read, cells, missing=[-200]).dropna().tolist() == [2.6, 1.9, 3.1]
    assert column_of(read, ["1", "lost", "2"], missing={"X": "lost"}).dropna().tolist() == [1, 2]


def test_parquet_keeps_consecutive_ids_far_dates_and_repeated_names(read, saved):
    table = pd.DataFrame({"v": [0.5, 1.5, 2.5]}, index=pd.RangeIndex(10, 16, 2, name="id"))
    assert read(saved(table.to_parquet))["id"].tolist() == [10, 12, 14]
    table = pa.table([[datetime.datetime(9999, 12, 31)], [1], [2]], names=["until", "a", "a"])
    spark = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    row = read(saved(lambda file: pyarrow.parquet.write_table(table, file, **spark))).iloc[0]
    assert (row["until"].year, row["a"], row["a.1"]) == (9999, 1, 2)


def test_statistical_formats(read, saved, tmp_path):
    pyreadstat = pytest.importorskip("pyreadstat")
    table = pd.DataFrame({"x": [1.5, np.nan, 3.0], "word": ["a", "b", "a"]})
    pyreadstat.write_sav(table, tmp_path / "spss")
    pyreadstat.write_xport(table, tmp_path / "sas")
    arff = "@relation r\n@attribute x numeric\n@attribute word {a,b}\n@data\n1.5,a\n?,b\n3,a\n"
    files = [saved(table.to_feather), saved(table.to_stata, write_index=False), arff]
    for content in files + [path.read_bytes() for path in tmp_path.iterdir()]:
        assert_frame_equal(read(content), table)


def test_a_label_among_stored_numbers_is_missing_and_named(read, notes, saved):
    table = pd.DataFrame({"age": [*range(20, 50), 99]})
    ages = read(saved(table.to_stata, write_index=False, value_labels={"age": {99: "refused"}}))["age"]
    np.testing.assert_array_equal(ages, [*range(20, 50), np.nan])
    assert "'refused'" in notes[0].text


def test_floats_are_those_of_pandas_where_it_rounds_in_its_own_way(read, monkeypatch):
    monkeypatch.setattr(numbers, "_PANDAS_ROUNDS", True)
    content = pd.DataFrame({"x": [0.1 + 0.2, None, 1 / 3], "y": None, "n": 1}).to_csv(index=False)
    assert_frame_equal(read(content), pd.read_csv(io.StringIO(content)), check_exact=True)


def test_a_line_past_the_limit_is_refused_wherever_it_is(read, monkeypatch):
    monkeypatch.setattr(sources, "MAX_LINE", 1000)
    monkeypatch.setattr(delimited, "BLOCK_CHARS", 100)
    monkeypatch.setattr(delimited, "HEAD_CHARS", 100)
    with pytest.raises(ParibusError, match="characters long"):
        read("a,b\n" + "1,x\n" * 100 + "2," + "x" * 1500 + "\n3,x\n")


def test_a_stray_nul_does_not_make_a_file_binary(read):
    assert read("word,n\na\0,1\nb,2\n")["n"].tolist() == [1, 2]


def test_a_stray_quote_does_not_cut_a_later_cell_in_two(read):
    cells = ['5" pipe', *["one\ntwo\nthree"] * 20]
    content = 'n,word\n1,5" pipe\n' + '1,"one\ntwo\nthree"\n' * 20
    assert read(content)["word"].tolist() == cells
