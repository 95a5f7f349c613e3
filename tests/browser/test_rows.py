"""The table of rows: filters, order, pages and columns."""

import numpy as np
import pandas as pd
import pytest

import paribus
from paribus.callbacks.review import Review


@pytest.fixture
def forest(titanic):
    return titanic.explainers[0]


def listed(board):
    return [int(text) for text in board.page.locator("#rows td button").all_inner_texts()]


def test_next_keeps_to_the_filter_and_the_sort(visit, titanic_url, forest):
    board = visit(f"{titanic_url}?tab=rows")
    board.type("filter:.gender", "female")
    board.type("filter:.class", "1st")
    board.press("error")
    rows = listed(board)
    assert set(forest.context.table.data["gender"].iloc[rows]) == {"female"}
    board.page.locator("#rows tbody tr").nth(1).click()
    board.settle().press("Next row")
    assert board.link["row"] == [str(rows[2])]
    assert "3 of 144 rows" in board.text("#order-controls")
    board.page.get_by_label("Previous row").dblclick()
    assert board.settle().link["row"] == [str(rows[0])]


def test_a_filter_is_in_the_shown_unit_or_is_refused_at_its_field(visit, titanic_url, forest):
    errors = np.abs(forest.context.residuals.values)
    board = visit(f"{titanic_url}?tab=rows&where:error=<0.5")
    assert board.page.get_by_label("Filter error").input_value() == "<50%"
    assert f"{(errors < 0.5).sum():,} rows" in board.text("#rows .paging")
    board.type("filter:error", "<1")
    assert f"{(errors < 0.01).sum():,} rows" in board.text("#rows .paging")
    assert "where:error" not in board.link
    board.type("filter:.age", "><30")
    assert "can't be filtered by '><30'" in board.text("th:has([aria-invalid=true])")
    assert len(listed(board)) == 25


def test_quick_clicks_on_next_page_all_count(visit, titanic_url):
    board = visit(f"{titanic_url}?tab=rows")
    board.page.get_by_label("Next page").click(click_count=3)
    assert listed(board.settle())[0] == 75


def test_every_column_can_be_reached_and_stays_in_sight(visit, serve):
    table = pd.DataFrame(np.random.default_rng(0).random((60, 130))).add_prefix("x")
    board = visit(serve(Review([paribus.Explainer(lambda rows: rows["x0"], table)])) + "?tab=rows")
    board.press("x60")
    board.type("filter:.x60", ">0.5")
    assert listed(board) == table.query("x60 > 0.5").sort_values("x60", ascending=False).index[:25].tolist()
    heading, region = (board.page.locator(part).bounding_box() for part in ("[aria-sort]", "#rows .table"))
    assert region["x"] <= heading["x"] <= region["x"] + region["width"] - heading["width"]
    board.page.get_by_label("100 of 130 columns").click()
    board.page.keyboard.type("x129\n")
    assert board.settle().page.locator("#rows th button").all_inner_texts()[2:] == ["x60 ↓", "x129"]


def test_another_model_keeps_the_chosen_variables(visit, titanic, titanic_url):
    board = visit(f"{titanic_url}?row=7&var=age&var=parch&by=fare&x=sibsp&y=age")
    board.choose("model", titanic.labels[1])
    assert set(board.panels) == {"age", "parch"}
    assert [board.link[key] for key in ("by", "x", "y")] == [["fare"], ["sibsp"], ["age"]]
