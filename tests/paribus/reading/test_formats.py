import datetime
import decimal
import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import paribus
from paribus.explain_core.utils.errors import ParibusError

TABLE = pd.DataFrame(
    {
        "id": ["007", "012", "130"],
        "age": [34, 51, 28],
        "rate": [1.234, np.nan, 2.345],
        "wall": ["None", " Brick", "NA"],
        "member": [True, False, True],
        "joined": pd.to_datetime(["2024-01-02 00:00", "2023-12-03 08:30", None]).as_unit("us"),
    }
)


@pytest.fixture
def workbook(saved):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        return saved(book.save)

    return workbook


def test_every_format_gives_the_same_table(read, saved):
    lines = saved(TABLE.to_json, orient="records", lines=True, date_format="iso")
    for content in (
        saved(TABLE.to_csv, index=False),
        saved(TABLE.to_excel, index=False),
        saved(TABLE.to_excel, index=False, startrow=3, startcol=2),
        saved(TABLE.to_parquet),
        saved(TABLE.set_index("id").to_parquet),
        saved(TABLE.set_axis([7, 3, 5]).to_parquet),
        saved(TABLE.to_json, orient="records", indent=2, date_format="iso"),
        lines,
        gzip.compress(b"\xef\xbb\xbf" + lines.replace(b"\n", b"\r\n\r\n")),
    ):
        assert_frame_equal(read(content), TABLE)


def test_a_sheet_may_have_a_title_gaps_and_numbers_stored_as_text(read, workbook):
    rows = [["Prices"], [], ["stored", "typed", "n"], [1.234, "1,5", 1], [], ["n/a", "2", "2"]]
    table = read(workbook(data=rows, notes=[["From the shop"], ["in May"]]))
    assert_frame_equal(table, pd.DataFrame({"stored": [1.234, np.nan], "typed": [1.5, 2], "n": [1, 2]}))


def test_one_of_several_sheets_must_be_chosen(read, workbook):
    content = workbook(Train=[["a", "b"], [1, 2]], Test=[["a", "b"], [3, 4]])
    with pytest.raises(ParibusError, match=r"'Train', 'Test'.*--sheet"):
        read(content)
    with pytest.raises(ParibusError, match=r"no sheet 'All'.*'Train', 'Test'"):
        read(content, sheet="All")
    assert read(content, sheet="test")["a"].tolist() == [3]


def test_messages_give_the_row_of_the_sheet(read, workbook):
    with pytest.raises(ParibusError, match="row 4"):
        read(workbook(data=[[], [], ["day", "n"], ["01/02/2024", 1]]))


def test_json_rows_may_have_different_keys(read):
    table = read('{"a": 1, "tags": ["x"]}\n{"b": "y", "a": null}\n')
    assert table.astype(object).fillna("gap").to_dict("list") == {
        "a": [1, "gap"],
        "tags": ['["x"]', "gap"],
        "b": ["gap", "y"],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": 1}\n\n{"a": \n', "Line 3 is not valid JSON"),
        ('{"a": 1}\n[1]\n', "Line 2 is not an object"),
        ('{"a": ' + "[" * 100_000, "Line 1 is nested too deeply"),
        ('{"a": "\\ud83d"}', "half of a character"),
        ('{"a": {"0": 1, "1": 2}, "b": {"0": 3, "1": 4}}', "orient"),
        (b"PAR1 and nothing more", "damaged"),
        (b"PK\x03\x04 and nothing more", "damaged"),
        (b"\xd0\xcf\x11\xe0 and nothing more", "workbook can't be opened"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_broken_file_is_named(read, content, message):
    with pytest.raises(ParibusError, match=message):
        read(content)


def test_parquet_keeps_its_types(read, saved):
    table = pd.DataFrame(
        {
            "size": pd.Categorical(["low", "high", "low"], ["low", "mid", "high"], ordered=True),
            "count": pd.array([1, None, 3], "Int16"),
            "share": np.array([0.1, 0.2, 0.3], "float32"),
            "code": ["1", "2", " "],
        }
    )
    assert_frame_equal(read(saved(table.to_parquet)), table)


def test_parquet_dates_and_decimals_become_datetimes_and_floats(read, saved):
    table = pd.DataFrame({"day": [datetime.date(2024, 1, 31)], "price": [decimal.Decimal("19.99")]})
    assert read(saved(table.to_parquet)).iloc[0].tolist() == [pd.Timestamp("2024-01-31"), 19.99]


def test_parquet_columns_take_the_given_kinds(read, saved):
    content = saved(pd.DataFrame({"id": [1, 2, 3], "x": ["1.5", "2", "abc"]}).to_parquet)
    table = read(content, text=["ID"], kinds={"x": "number"})
    assert table.to_dict("list") == {"id": ["1", "2", "3"], "x": [1.5, 2, "abc"]}


def test_json_fractions_keep_their_spelling_as_text(read):
    content = '{"a": 1.10, "b": [1.5], "c": 1.234}\n{"a": 2, "b": "x", "c": "2"}\n'
    assert read(content, text=["a"]).to_dict("list") == {
        "a": ["1.10", "2"],
        "b": ["[1.5]", "x"],
        "c": [1.234, 2],
    }


def test_a_table_from_parquet_can_be_edited(tmp_path):
    pd.DataFrame({"a.b": [1.5, 2.5], "a": [1, 2]}).to_parquet(tmp_path / "table.parquet")
    table = paribus.read_table(tmp_path / "table.parquet")
    table.loc[0, "a.b"] = 7
    assert table.to_dict("list") == {"a.b": [7, 2.5], "a": [1, 2]}
