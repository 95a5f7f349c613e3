"""Each control, changed in a real browser."""

import numpy as np
import pytest

from paribus import demos


@pytest.fixture
def forest(titanic):
    return titanic.explainers[0]


@pytest.fixture
def board(visit, titanic_url):
    return visit(f"{titanic_url}?row=7")


def test_neighbours_variables_and_examples(board, forest, titanic):
    board.page.locator("[name=k]").fill("17")
    board.page.wait_for_url("**k=17*")
    assert board.settle().neighbours == forest.neighbours(forest.row(7), 17).rows.tolist()
    ranked = list(forest.importance(forest.row(7)).oscillations)
    board.tick("var", ranked[0])
    board.tick("var", ranked[6])
    assert board.panels == ranked[1:]
    board.press("Johnny D")
    assert board.prediction == pytest.approx(forest.predict(titanic.examples["Johnny D"])[0])


def test_settings(board, forest):
    row = forest.row(7)
    board.unfold("Settings")
    board.choose("grid", "quantile")
    board.type("points", "9")
    board.choose("range", "90")
    expected = forest.profile(row, "fare", 9, "quantile", grid_range=(0.05, 0.95))
    board.assert_curve("fare", expected.frame())

    board.tick("by", "age")
    assert board.neighbours == forest.neighbours(row, variables="age").rows.tolist()
    board.choose("metric", "proximity")
    assert board.neighbours == forest.neighbours(row, metric="proximity").rows.tolist()

    board.tick("bars")
    assert board.traces(name="row 7", type="bar")
    board.tick("centred")
    frame = forest.profile(row, "class").frame()
    chances = np.clip(frame["prediction"], 0.01, 0.99)
    odds = np.log(chances / (1 - chances))
    board.assert_curve("class", frame.assign(prediction=odds - odds.mean()))
    board.tick("alone")
    assert not board.traces(name="neighbours")


def test_clicking_a_curve_moves_there_and_a_neighbour_opens(visit, titanic_url, forest):
    board = visit(f"{titanic_url}?row=7&var=parch&k=5")
    curves = forest.diagnose(forest.row(7), k=5).stability.profiles.curves["parch"].predictions
    board.page.mouse.click(*board.point_at("", 4, curves[0, 4]))
    assert board.settle().link["set.parch"] == ["4"]
    assert board.prediction == pytest.approx(curves[0, 4])

    board.press("Reset edits")
    furthest = np.abs(curves[1:, 6] - curves[0, 6]).argmax()
    neighbour = board.neighbours[furthest]
    place = board.point_at("", 6, curves[1 + furthest, 6])
    assert f"row {neighbour}:" in board.page.locator("#profiles .hovertext").text_content()
    board.page.mouse.click(*place)
    assert board.settle().link["row"] == [str(neighbour)]


def test_an_invalid_entry_is_flagged_and_the_result_goes_stale(board):
    good = board.prediction
    board.type("set.age", "abc")
    assert board.page.locator('[name="set.age"]').get_attribute("aria-invalid") == "true"
    assert "'abc'" in board.text("#values-controls .error")
    assert board.prediction == good
    board.page.wait_for_function("getComputedStyle(document.getElementById('answer')).opacity < 0.5")
    board.press("Reset edits")
    board.type("find", "99999")
    assert "There is no row '99999'" in board.text("#find-controls")


def test_typing_survives_an_answer_that_arrives_meanwhile(board):
    board.page.locator('[name="set.sibsp"]').fill("2")
    board.page.keyboard.press("Tab")
    board.page.keyboard.type("3")
    board.settle()
    assert board.page.evaluate("[document.activeElement.name, document.activeElement.value]") == [
        "set.parch",
        "3",
    ]


def test_quick_clicks_all_count_and_a_pin_takes_what_was_just_typed(board, forest):
    board.page.get_by_label("Next row").evaluate("(next) => [1, 2, 3, 4].forEach(() => next.click())")
    assert board.settle().link["row"] == ["11"]
    board.page.locator('[name="set.age"]').fill("8")
    board.press("Pin to compare")
    assert board.link["pin.1"] == ["row=11&set.age=8"]
    assert board.page.locator('[name="name.1"]').input_value() == "row 11, age 8"


def test_rows_are_filtered_sorted_and_paged(board, forest):
    board.press("Rows")
    board.type("filter:.gender", "male")
    board.type("filter:.age", ">60")
    board.press("fare")
    board.press("Next page")
    rows = forest.context.table.data.query("gender == 'male' and age > 60")
    expected = rows.sort_values("fare", ascending=False, kind="stable").index[25:50]
    assert len(expected)
    assert board.page.locator("#rows td button").all_inner_texts() == [str(row) for row in expected]


def test_two_variables(board, forest):
    board.press("Two variables")
    board.choose("x", "embarked")
    board.choose("y", "parch")
    field, neighbours, own = board.traces("pair")
    expected = forest.profile_2d(forest.row(7), ("embarked", "parch"))
    ports = [expected.first.values.tolist().index(port) for port in field["x"]]
    np.testing.assert_allclose(field["z"], expected.predictions[ports].T)
    near = forest.neighbours(forest.row(7)).frame().drop_duplicates(["embarked", "parch"])
    assert neighbours["customdata"] == near["row"].tolist()
    assert own["x"] == [forest.row(7)["embarked"]]
    board.tick("surface")
    assert board.traces("pair")[0]["type"] == "surface"


def test_a_check_leads_to_its_evidence(board):
    board.press("Rows")
    board.page.locator("[data-check=support]").click()
    assert "tab" not in board.settle().link
    assert board.page.evaluate("document.activeElement.id") == "neighbours"


def test_models_and_classes(visit, serve):
    wine = demos.load("wine")
    challenger = wine.explainers[1]
    classes = challenger.context.target.classes
    board = visit(f"{serve(wine)}?row=3")
    board.choose("model", challenger.label)
    board.choose("class", str(classes[0]))
    assert board.prediction == pytest.approx(challenger.for_class(classes[0]).predict(challenger.row(3))[0])
    board.tick("classes")
    curves = board.curves(board.panels[0])
    assert len(curves) == 3
    np.testing.assert_allclose(sum(curves), 1)


def test_a_weak_spot_opens_its_typical_row(visit, serve):
    apartments = demos.load("apartments")
    worst = apartments.explainers[0].scan().spots[0]
    board = visit(f"{serve(apartments)}?tab=spots")
    assert worst.rule in board.text("#spots li:first-child")
    board.press("Open a typical row")
    assert board.link == {"row": [str(worst.typical_row)]}
    assert board.page.locator(".check.warn[data-check=bias]").is_visible()
