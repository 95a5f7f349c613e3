import io

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from paribus.explain_core.utils.errors import ParibusError
from paribus.reading import delimited


@pytest.fixture
def column(read):
    """Read some cells as column x. The other column is wide, so that each row is a block of its own."""

    def column(*cells, separator=",", other="pad", **options):
        rows = [f'"{cell}"{separator}"{other}"{separator}{"w" * 30}\n' for cell in cells]
        return read(separator.join(["x", "other", "wide\n"]) + "".join(rows), **options)["x"]

    return column


@pytest.mark.parametrize("gap", ["", "  ", "NA", "None", "n/a", "NULL", "?", "-", "#DIV/0!"])
def test_gaps_among_numbers(column, gap):
    np.testing.assert_array_equal(column(1, gap, 3), [1.0, np.nan, 3.0], strict=True)


@pytest.mark.parametrize(
    "cells",
    [
        ["None", "NA", "null", " Brick"],
        ["None", "NA"],
        ["nan", "None"],
        ["12", "007", "130"],
        ["00", "10"],
        ["1", "9007199254740993"],
        ["1", "123456789012345678901234567890"],
        ["1", "2", "5+"],
        ["1", "2-", "3"],
        ["(1)", "(2)"],
        ["2024-01-31", "soon"],
        ["2024-02-30", "2024-02-01"],
        ["Mayor 12", "Mayor 13"],
        ["1"] * 40 + ["0x1F"],
    ],
)
def test_text_stays_as_written(column, cells):
    assert column(*cells).tolist() == cells


def test_ids_with_gaps_keep_their_zeros(column):
    assert column("007", "", "12").fillna("gap").tolist() == ["007", "gap", "12"]


@pytest.mark.parametrize(
    ("cells", "separator", "other", "numbers"),
    [
        (["1,234.5", "−7", "12,34,567"], ",", "pad", [1234.5, -7, 1234567]),
        (["1.234", "1.234,5", "1\u202f000", "1,5e2"], ";", "pad", [1234, 1234.5, 1000, 150]),
        (["(1,234.50)", "0.5-", "2"], ",", "pad", [-1234.5, -0.5, 2]),
        (["(1,5)", "1.234,50-"], ";", "pad", [-1.5, -1234.5]),
        (["1'234.5"], ";", "pad", [1234.5]),
        (["1.234", "5"], ";", "0,5", [1234, 5]),
        (["1,234", "5"], ";", "0,5", [1.234, 5]),
        (["1.234", "5"], ";", "0.5", [1.234, 5]),
        (["1,234", "5"], ",", "0.5", [1234, 5]),
        (["1.234", "5"], ",", "pad", [1.234, 5]),
        (["1.234", "5"], "\t", "pad", [1.234, 5]),
        (["0,123", "1,234"], ",", "pad", [0.123, 1.234]),
        (["01", "02.5"], ",", "pad", [1, 2.5]),
        (["0", "1e20"], ",", "pad", [0, 1e20]),
    ],
)
def test_numbers(column, cells, separator, other, numbers):
    assert column(*cells, separator=separator, other=other).tolist() == numbers


@pytest.mark.parametrize(
    ("cell", "separator", "other"), [("1,234", ",", "pad"), ("1.234", ";", "pad"), ("1.234", ",", "1,5")]
)
def test_an_unclear_decimal_mark_is_asked_for(column, cell, separator, other):
    with pytest.raises(ParibusError, match=f"'{cell}' in column 'x', line 3.*--decimal"):
        column(5, cell, separator=separator, other=other)
    assert column(5, cell, separator=separator, decimal=cell[1]).tolist() == [5, 1.234]
    assert column(5, cell, separator=separator, decimal=".,".replace(cell[1], "")).tolist() == [5, 1234]


@pytest.mark.parametrize(
    "spelling",
    [
        *["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y", "%m/%d/%y", "%d-%b-%y"],
        *["%d %B %Y", "%b %d, %Y", "%A, %B %d, %Y", "%d%b%Y", " %Y-%m-%d", "%B %dth %Y", "%Y-%b-%d"],
        *["%Y-%m-%dT%H:%M:%S.%f", "%m/%d/%Y %I:%M:%S %p", "%d.%m.%Y %H:%M"],
    ],
)
def test_dates(column, spelling):
    dates = pd.to_datetime(["2024-02-01 00:30", "1999-09-05 12:05", "2023-12-25 17:45"])
    dates = dates if "%M" in spelling else dates.normalize()
    result = column(*dates.strftime(spelling), "NA")
    assert result.dtype == "datetime64[us]"
    assert result.tolist() == [*dates, pd.NaT]


def test_spellings_may_be_mixed(column):
    assert set(column("2024-01-31", "31 Jan 2024", "31/1/2024")) == {pd.Timestamp("2024-01-31")}


@pytest.mark.parametrize(
    ("zones", "hours"),
    [(["+01:00", "+0100"], [12, 12]), (["+01", "-02:00"], [11, 14]), (["Z", " UTC"], [12, 12])],
)
def test_times_keep_a_shared_offset_or_become_utc(column, zones, hours):
    cells = [f"2024-01-31 12:00:00{zone}" for zone in zones]
    times = column(*cells)
    assert times.dt.hour.tolist() == hours
    assert times.tolist() == [pd.Timestamp(cell) for cell in cells]


def test_an_unclear_date_order_is_asked_for(column):
    cells = "03/03/2024", "01/02/2024"
    with pytest.raises(ParibusError, match=r"'01/02/2024' in column 'x', line 3.*1 February.*--day-first"):
        column(*cells)
    assert column(*cells, day_first=True)[1].month == 2
    assert column(*cells, day_first=False)[1].month == 1
    assert column(*cells, other="12/31/2024")[1].month == 1
    assert column(*cells, text=["X "]).tolist() == list(cells)


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["31/01/2024", "01/31/2024"], {}, "'01/31/2024' on line 3 .* day first, and '31/01/2024' on line 2"),
        (["01/02/2024", "01/31/2024"], {"day_first": True}, "'01/31/2024' on line 3"),
        (["1.5", "2,5"], {}, "'2,5' on line 3 .* decimal point"),
    ],
)
def test_a_column_written_in_two_ways_is_named(column, cells, options, message):
    with pytest.raises(ParibusError, match=message):
        column(*cells, **options)


@pytest.mark.parametrize(
    ("kind", "cells", "values"),
    [
        ("number", ["abc", "1,5", "020", "2,5", "1.5"], ["abc", 1.5, 20, 2.5, "1.5"]),
        ("number", ["abc"], ["abc"]),
        ("boolean", ["True", "maybe", "false"], [True, "maybe", False]),
        (
            "date",
            ["1/2/2024", "soon", "13/2/2024"],
            [pd.Timestamp(2024, 2, 1), "soon", pd.Timestamp(2024, 2, 13)],
        ),
        ("text", ["1.50", "NA"], ["1.50", "NA"]),
    ],
)
def test_a_cell_that_is_not_of_the_given_kind_stays_as_written(column, kind, cells, values):
    assert column(*cells, kinds={"X": kind, "absent": "number"}).tolist() == values


def test_an_empty_column_takes_the_given_kind(column):
    assert column("", "", kinds={"x": "date"}).dtype == "datetime64[us]"


def test_long_columns_keep_every_digit(read):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"x": rng.normal(size=25_000), "n": range(25_000), "word": rng.choice(["a", "b"], 25_000)}
    )
    content = table.to_csv(index=False)
    assert_frame_equal(read(content, rows=10_000), table, check_exact=True)


@pytest.mark.parametrize("options", [{"text": ["charges"]}, {"kinds": {"charges": "text"}}])
def test_a_column_asked_for_as_text_tells_spaces_from_gaps_as_pandas_does(read, options):
    content = "charges,months\n29.85,1\n ,0\n,2\n108.50,3\n  ,4\n"
    table = read(content, **options)
    assert table["charges"].fillna("gap").tolist() == ["29.85", " ", "gap", "108.50", "  "]
    assert_frame_equal(table, pd.read_csv(io.StringIO(content)))


def test_elsewhere_spaces_are_a_gap_among_text_too(column):
    assert column("a", " ", "").isna().tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("early", "late", "values"),
    [
        ("1", "5+", ["1", "5+"]),
        ("1", "007", ["1", "007"]),
        ("1", "2.5", [1, 2.5]),
        ("007", "2.5", [7, 2.5]),
        ("1.234", "2,5", [1234, 2.5]),
        ("01/02/2024", "01/31/2024", [pd.Timestamp(2024, 1, 2), pd.Timestamp(2024, 1, 31)]),
    ],
)
def test_a_late_cell_decides_for_the_whole_column(column, monkeypatch, early, late, values):
    monkeypatch.setattr(delimited, "BLOCK_CHARS", 100)
    assert column(*[early] * 40, late).tolist() == [values[0]] * 40 + [values[1]]


def test_every_column_can_be_written_to(read):
    table = read("n,x,flag,day,word\n1,0.5,True,2024-01-31,a\n2,1.5,False,2024-02-01,b\n")
    for name in table:
        table.loc[0, name] = table.loc[1, name]
    assert table.iloc[0].tolist() == [2, 1.5, False, pd.Timestamp(2024, 2, 1), "b"]
