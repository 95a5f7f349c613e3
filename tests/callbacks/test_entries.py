"""Values, ids and whole cases, as people type or paste them."""

import numpy as np
import pandas as pd
import pytest

import paribus
from paribus.callbacks.pasted import read_pasted
from paribus.callbacks.review import Review
from paribus.callbacks.typed_values import read_value
from paribus.explain_core.data.columns import describe

TABLE = pd.DataFrame({"pay": [900.5, 20_000, 50], "job": ["a, b", "c", "c"]}, index=[7, 2, 100])
EXPLAINER = paribus.Explainer(
    lambda rows: rows["pay"], TABLE, pd.Series([1, 2, 3], TABLE.index, name="y"), labels={"pay": "Salary"}
)
REVIEW = Review([EXPLAINER], columns=["Id", "job", "y", "pay"])


@pytest.mark.parametrize(
    ("values", "decimal_comma", "meant"),
    [
        (
            [0.5, 20_000],
            False,
            {"12,000": 12_000, "10,5": 10.5, "1.234": 1.234, "−1 200,5": -1200.5, "£7": 7},
        ),
        ([0.5, 20_000], True, {"12,000": 12_000, "12.500": 12_500, "1,234": 1.234, "1.234": 1.234}),
        ([0.5, 20.0], True, {"12,000": 12, "1.200": 1.2}),
        ([0, 20_000], True, {"1.234": 1234, "1,234": 1234}),
        ([0.01, 0.3], False, {"8.9%": 0.089}),
        ([1.0, 30.0], False, {"8,9 %": 8.9}),
    ],
)
def test_numbers_as_the_page_or_the_file_writes_them(values, decimal_comma, meant):
    column = describe("x", pd.Series(values))
    assert {text: read_value(column, text, decimal_comma) for text in meant} == meant


def test_dates_as_a_file_writes_them_unless_they_could_mean_two_days():
    column = describe("x", pd.Series(pd.to_datetime(["2020-01-01"])))
    days = {read_value(column, text) for text in ("31/01/2024", "1/31/2024", "31 Jan 2024", "2024-01-31")}
    assert days == {pd.Timestamp("2024-01-31")}
    with pytest.raises(paribus.ParibusError, match="such as 2024-01-31"):
        read_value(column, "01/02/2024")


@pytest.mark.parametrize("text", ["1,2,3", "12k", "5 kg", "1.2.3", "%", "$", "1 2"])
def test_what_is_no_number_is_refused(text):
    with pytest.raises(paribus.ParibusError):
        read_value(describe("x", pd.Series([0.5, 9])), text)


@pytest.mark.parametrize(
    "text",
    [
        '10.5,"a, b"',
        "a, b\t10.5",
        "9;a, b;10.5",
        "9\ta, b\t1\t10.5\r\n",
        '\ufeffJOB,Id, salary\n"a, b",9,10.5\n\n',
        '{"pay": 10.5, "job": "a, b", "y": 1}',
        '[{"Salary": "10.5", "job": "a, b", "Id": [1]}]',
        '["a, b", 10.5]',
    ],
)
def test_a_case_is_pasted_in_any_form(text):
    review = Review([EXPLAINER]) if text.startswith("10.5") else REVIEW
    assert read_pasted(review, text) == ({"pay": "10.5", "job": "a, b"}, [])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("1,2,3,4,5", "5 values. Without a header, give 2 in the order 'job', 'pay', or all 4"),
        ("pay,job", "only names"),
        ("pay,job\n1", "2 names, but 1 value"),
        ("pay,job\n1,c\n2,c", "3 lines"),
        ("pay,Salary\n1,2", "twice"),
        ('{"pay": 1', "not valid JSON"),
        ('{"wage": 1}', "It names 'wage'"),
        ('{"pay": [1]}', "single value"),
        ('[{"pay": 1}, {"pay": 2}]', "2 cases"),
        ("[" * 50_000, "not valid JSON"),
        (" \n", "empty"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_case_is_refused(text, said):
    with pytest.raises(paribus.ParibusError, match=said):
        read_pasted(REVIEW, text)


def test_a_misspelt_name_is_pointed_out():
    remark = read_pasted(REVIEW, '{"pay": 1, "jbo": "c"}').remark(REVIEW)
    assert remark == "Read 1 value, and filled in 1 typical one. The model has no variable 'jbo'."


def test_a_number_that_is_no_id_is_a_position_only_in_a_saved_link(page_of):
    assert [REVIEW.find(typed) for typed in ("100", " 2 ", "#1")] == [2, 1, 1]
    with pytest.raises(paribus.ParibusError, match=r"no id '1'\. For the row at that position, give #1"):
        REVIEW.find("1")
    page = page_of(paribus.create_app(REVIEW)).open("find=1")
    assert "id 2" in page.content["prediction"] and "There is no id '1'" in page.content["notice"]


def test_a_kept_total_follows_its_parts_whatever_was_typed_for_it(page_of):
    parts = pd.DataFrame(np.random.default_rng(0).integers(0, 99, (80, 2)), columns=["a", "b"])
    page = page_of(paribus.create_app(paribus.Explainer(lambda rows: rows["sum"], parts.eval("sum = a + b"))))
    assert "Keep sum = a + b" in page.open("").content["relations"]
    page.open("keep=sum&set.sum=5&set.a=500&var=sum")
    total = 500 + parts["b"][0]
    assert f'"{total}.0"' in page.content["prediction"] and f'"{total}"' in page.content["observation"]
    assert "set.sum" not in page.content["observation"] and "no " not in page.content["notice"]
    assert "no total 'a'" in page.open("keep=a").content["notice"]
