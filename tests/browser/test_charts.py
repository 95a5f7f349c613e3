"""Charts under a real pointer."""

import re

import numpy as np
import pandas as pd
import pytest

_CLIPPED_OR_OVERLAPPING = """() => [...document.querySelectorAll(".js-plotly-plot")].flatMap((plot) => {
    const frame = plot.getBoundingClientRect();
    const texts = [...plot.querySelectorAll("text")].filter((text) => text.getClientRects().length);
    const boxes = texts.map((text) => text.getBoundingClientRect());
    const outside = (a) =>
        Math.max(frame.left - a.left, a.right - frame.right, frame.top - a.top, a.bottom - frame.bottom) > 1;
    const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
    // The boxes around slanted labels overlap even where the labels don't.
    const level = boxes.filter((_, at) => !texts[at].getAttribute("transform")?.includes("rotate(-45"));
    const overlaps = (box) => level.includes(box) && level.some((other) => other !== box && meet(box, other));
    return texts.filter((_, at) => outside(boxes[at]) || overlaps(boxes[at]))
        .map((text) => `${plot.closest(".card").id}: ${text.textContent}`);
})"""


@pytest.fixture(scope="module")
def forest(titanic):
    return titanic.explainers[0]


@pytest.mark.parametrize("touch", [False, True])
def test_a_click_between_two_points_of_the_curve_never_opens_a_neighbour(visit, titanic_url, touch):
    board = visit(f"{titanic_url}?row=7&var=sibsp&k=300", 390 if touch else 1280, has_touch=touch)
    for sibsp, share in [(1, 0.3), (2, 0.4), (3, 0.1), (5, 0.35)]:
        y = board.curves("sibsp")[0]
        place = board.point_at("", sibsp + share, y[sibsp] + share * (y[sibsp + 1] - y[sibsp]))
        board.page.locator("#profiles .hovertext", has_text=f"sibsp = {sibsp}").wait_for()
        (board.page.touchscreen.tap if touch else board.page.mouse.click)(*place)
        board.page.wait_for_url(f"**set.sibsp={sibsp}*")
        assert board.settle().link["row"] == ["7"]


def test_a_click_on_a_bar_sets_its_level(visit, titanic_url, forest):
    board = visit(f"{titanic_url}?row=7&var=class&bars=1&k=300")
    (bars,) = board.traces(name="row 7", type="bar")
    longest, start = np.abs(bars["y"]).argmax(), board.prediction
    end = start + bars["y"][longest]
    place = board.point_at("", bars["x"][longest], (start + end) / 2)
    assert f"{end:.1%} at class" in board.page.locator("#profiles .hovertext").text_content()
    board.page.mouse.click(place[0] + 20, place[1])
    board.page.wait_for_url("**set.class=*")
    assert board.settle().link["set.class"] == [bars["x"][longest]]
    assert board.prediction == pytest.approx(end)


def test_levels_stay_in_place_through_an_edit(visit, titanic_url):
    board = visit(f"{titanic_url}?row=7&var=class")
    assert (np.diff(board.curves("class")[0]) >= 0).all()
    before = board.traces(meta={"variable": "class"})[-1]["x"]
    board.choose("set.gender", "male")
    assert (np.diff(board.curves("class")[0]) < 0).any()
    assert board.traces(meta={"variable": "class"})[-1]["x"] == before


@pytest.mark.parametrize("pair", [("age", "fare"), ("class", "embarked")])
def test_the_surfaces_hover_names_what_is_under_the_pointer(visit, titanic_url, forest, pair):
    board = visit(f"{titanic_url}?row=5&tab=pair&x={pair[0]}&y={pair[1]}&surface=1&alone=1")
    chart = board.page.locator("#pair .js-plotly-plot")
    chart.scroll_into_view_if_needed()
    chart.evaluate(
        "(chart) => { chart.on('plotly_hover', ({ points: [at] }) => (window.at = [at.x, at.y])) }"
    )
    box = chart.bounding_box()
    board.page.mouse.move(box["x"] + 0.43 * box["width"], box["y"] + 0.47 * box["height"], steps=4)
    label = board.page.locator("#pair .hovertext tspan")
    label.first.wait_for()
    lines, place = chart.evaluate(
        "(chart) => [[...chart.querySelectorAll('.hovertext tspan')].map((line) => line.textContent), at]"
    )
    named = dict(re.fullmatch("(.*) = (.*)", line).groups() for line in lines[1:])
    for name, value in zip(pair, place, strict=True):
        assert named[name] == value or float(named[name]) == pytest.approx(value, rel=1e-3)
    row = pd.DataFrame([dict(forest.row(5)) | dict(zip(pair, place, strict=True))])
    assert lines[0] == f"{forest.predict(row)[0]:.1%}"


@pytest.mark.parametrize("width", [360, 1280])
def test_no_text_is_cut_off_or_overlaps(visit, titanic_url, width):
    board = visit(f"{titanic_url}?row=7&set.age=3&with=Logistic regression&classes=1", width)
    assert board.page.evaluate(_CLIPPED_OR_OVERLAPPING) == []
    for tab in ("Two variables", "Weak spots"):
        board.press(tab)
        assert board.page.evaluate(_CLIPPED_OR_OVERLAPPING) == []
