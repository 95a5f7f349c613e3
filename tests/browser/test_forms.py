"""The sidebar never loses a click or a value, and never shows what is not in use."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

import paribus
from paribus.callbacks.review import Review

CLIPBOARD = ["clipboard-read", "clipboard-write"]


@pytest.fixture
def forest(titanic):
    return titanic.explainers[0]


@pytest.fixture
def board(visit, titanic_url):
    return visit(f"{titanic_url}?row=5", permissions=CLIPBOARD)


def field(board, name):
    return board.page.locator(f'[name="{name}"]')


def write(board, name, text):
    """Types over a field's value, and stays in the field."""
    field(board, name).click()
    board.page.keyboard.press("Control+a")
    board.page.keyboard.type(text)


def click_slowly(board, label):
    board.page.get_by_role("button", name=label, exact=True).click(delay=700)
    board.settle()


def report_of(board, visit, tmp_path):
    if not board.page.get_by_role("button", name="Download report").is_visible():
        board.unfold("Report")
    return visit(board.download("Download report").replace(tmp_path / "report.html").as_uri())


def test_back_restores_every_field(board, titanic):
    board.type("set.sibsp", "2.5")
    board.choose("model", titanic.labels[1])
    board.page.go_back()
    board.page.go_back()
    assert field(board.settle(), "model").input_value() == titanic.labels[0]
    assert field(board, "set.sibsp").input_value() == "0"


def test_a_click_right_after_typing_does_what_it_says(board):
    before = board.prediction
    write(board, "set.age", "8")
    click_slowly(board, "Reset edits")
    assert (board.link, board.prediction) == ({"row": ["5"]}, before)
    assert field(board, "set.age").input_value() == "25"
    write(board, "set.age", "8")
    click_slowly(board, "Pin to compare")
    assert board.link["pin.1"] == ["row=5&set.age=8"]
    write(board, "set.fare", "1,200")
    click_slowly(board, "Unpin row 5, age 8")  # the edit's "was" moves it
    assert "pin.1" not in board.link and field(board, "set.fare").input_value() == "1200"
    write(board, "find", "40")
    board.press("Pin to compare")
    board.page.wait_for_url("**pin.1=row%3D40")


def test_a_slip_in_find_keeps_the_edits(board):
    board.type("set.age", "8")
    edited = board.prediction
    write(board, "find", "6o\n")
    assert "There is no row '6o'" in board.settle().text("#find-controls")
    assert (board.link, board.prediction) == ({"row": ["5"], "set.age": ["8"]}, edited)
    write(board, "find", "60\n")
    assert board.settle().link == {"row": ["60"]}
    assert not board.page.locator("#find-controls .error").count()


def test_edits_stay_with_the_row_that_an_order_led_to(board, titanic, forest):
    board.choose("order", "error")
    worst = str(np.nanargmax(np.abs(forest.context.residuals.values)))
    board.type("set.age", "8")
    board.choose("model", titanic.labels[1])
    assert board.link["row"] == [worst] and field(board, "find").input_value() == worst


def test_a_note_stays_with_its_row(board, visit, titanic_url, tmp_path):
    board.unfold("Report")
    write(board, "note", "About five")
    board.press("Copy link")
    assert board.page.evaluate("navigator.clipboard.readText()") == f"{titanic_url}?row=5"
    board.press("Next row")
    assert not report_of(board, visit, tmp_path).page.locator("blockquote").count()
    board.press("Previous row")
    assert report_of(board, visit, tmp_path).text("blockquote") == "About five"

    board.page.goto(f"{titanic_url}?row=8&note=Saved")
    assert field(board.settle(), "note").input_value() == "Saved"
    board.press("Copy link")
    assert board.page.evaluate("navigator.clipboard.readText()") == f"{titanic_url}?row=8"
    board.press("Next row")
    assert field(board, "note").input_value() == ""


def test_a_new_case_is_entered_pasted_pinned_linked_and_reported(board, forest, visit, tmp_path):
    board.press("New case")
    board.type("new.age", "4")
    board.choose("new.gender", "female")
    assert board.prediction == pytest.approx(forest.predict(forest.new_case(age=4, gender="female"))[0])
    assert "New case" in board.text("#prediction") and "No observed outcome" in board.text("#interval")
    assert len(board.curves(board.panels[0])) == 1
    assert board.page.locator(".field.typical").count() == 5
    board.press("Pin to compare")

    field(board, "paste").click()
    board.page.evaluate("navigator.clipboard.writeText('Age\\tfare\\tclass\\n60\\t10,5\\t1ST\\n')")
    board.page.keyboard.press("Control+v")
    board.page.wait_for_url("**new.fare*")
    expected = forest.predict(forest.new_case({"age": 60, "fare": 10.5, "class": "1st"}))[0]
    assert board.settle().prediction == pytest.approx(expected)
    assert len(board.curves(board.panels[0])) == 2
    assert field(board, "name.1").input_value() == "New case, age 4, gender female"
    assert visit(board.page.url).prediction == board.prediction
    assert report_of(board, visit, tmp_path).text("#values").count("typical, not given") == 4

    write(board, "paste", "1,2\n")
    assert "It has 2 values" in board.settle().text("#paste-controls")
    board.press("Next row")
    assert not [key for key in board.link if key.startswith("new")]


def test_each_model_is_asked_about_its_own_training_rows(visit, serve):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.random(400), "b": rng.random(400)})
    y = table["a"] + rng.normal(size=400)
    models = {
        "line": LinearRegression().fit(table[200:], y[200:]),
        "memory": KNeighborsRegressor(1).fit(table, y),
    }
    url = serve(
        Review([paribus.Explainer(one, table[:200], y[:200], label=name) for name, one in models.items()])
    )
    board = visit(url)
    board.press("No, they are new to it")
    assert "Was memory fitted" in board.text("#reference") and "waits" in board.text("#comparison")
    board.press("Yes, refit it to check")
    assert board.link == {"reference.line": ["held-out"], "reference.memory": ["training"]}
    assert "line was not fitted" in board.text("#answer") and "memory was fitted" in board.text("#answer")

    board = visit(f"{url}?reference=held-out")
    assert board.text("#reference").count("was not fitted") == 2
    board.press("Change the answer for memory")
    assert "Was memory fitted" in board.text("#reference") and "line was not" in board.text("#reference")


def test_an_edit_among_many_fields_stays_listed(visit, serve):
    table = pd.DataFrame(np.random.default_rng(0).random((30, 45))).add_prefix("x")
    board = visit(serve(Review([paribus.Explainer(lambda rows: rows["x0"], table)])) + "?tab=rows")
    assert not field(board, "set.x44").count()
    board.page.get_by_label("Search 45 values").fill("x44")
    board.type("set.x44", "5")
    board.page.get_by_label("Search 45 values").fill("")
    assert field(board, "set.x44").input_value() == "5"


def test_a_total_can_be_kept_and_let_go(visit, serve):
    table = pd.DataFrame(np.random.default_rng(0).integers(0, 99, (80, 2)), columns=["a", "b"])
    table.insert(0, "total", table["a"] + table["b"])
    board = visit(serve(Review([paribus.Explainer(lambda rows: rows["total"], table)])))
    board.type("set.a", "200")
    board.tick("keep")
    assert board.prediction == float(field(board, "derived.total").input_value()) == 200 + table["b"][0]
    assert not field(board, "derived.total").is_editable()
    board.tick("keep")
    assert board.prediction == table["total"][0]
