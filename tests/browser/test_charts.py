"""Charts under a real pointer."""

import re

import numpy as np
import pandas as pd
import pytest

import paribus
from paribus.callbacks.review import Review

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
    for tab in ("Two variables", "Model"):
        board.press(tab)
        assert board.page.evaluate(_CLIPPED_OR_OVERLAPPING) == []


def in_sight(board, selector):
    """Waits until the element's middle, or most of the window, is in sight and has stopped moving."""
    board.settle().page.wait_for_function(
        """(selector) => {
            const element = document.querySelector(selector), box = element?.getBoundingClientRect();
            const shown = box && Math.min(box.bottom, innerHeight) - Math.max(box.top, 0);
            return shown > 0.95 * Math.min(box?.height, innerHeight);
        }""",
        arg=selector,
    )


@pytest.mark.parametrize(
    ("tab", "check", "card"), [("rows", "bias", "bias"), ("pair", "stability", "profiles")]
)
def test_a_check_leads_to_evidence_that_has_yet_to_be_drawn(visit, titanic_url, tab, check, card):
    board = visit(f"{titanic_url}?row=7&tab={tab}&alone=1", 390)
    board.page.locator(f"[data-check={check}]").click()
    in_sight(board, f"#{card}:has(.main-svg)")
    assert ("alone" in board.link) == (card != "profiles")


def test_a_variable_leads_to_its_panel_which_is_added_if_need_be(visit, titanic_url):
    board = visit(f"{titanic_url}?row=7&var=age&var=class&tab=rows", 390)
    board.page.locator("#prediction .meaning").evaluate("(text) => (text.dataset.panel = 'parch')")
    board.page.locator("[data-panel]").click()
    board.page.wait_for_url("**var=parch*")
    in_sight(board, ".panel[data-variable=parch]")
    assert sorted(board.panels) == ["age", "class", "parch"]
    assert board.page.evaluate("document.activeElement.ariaLabel") == "parch"


def test_the_typed_threshold_is_a_line_across_every_panel(visit, titanic_url):
    board = visit(f"{titanic_url}?row=7&var=age&var=class")
    lines = "(chart) => chart._fullLayout.shapes.map((shape) => shape.y0)"
    assert board.page.locator("#profiles .js-plotly-plot").evaluate(lines) == []
    board.type("threshold", "60%")
    assert board.page.locator("#profiles .js-plotly-plot").evaluate(lines) == [0.6, 0.6]
    assert "limit 60%" in board.page.locator("#profiles .legend").text_content()


def test_the_tree_metric_falls_back_for_a_linear_model(visit, titanic_url, titanic):
    forest, logistic = titanic.explainers
    board = visit(f"{titanic_url}?row=7&metric=proximity&var=age")
    board.choose("model", logistic.label)
    assert "Logistic regression has no tree leaves" in board.text("#notice")
    assert board.neighbours == logistic.neighbours(logistic.row(7)).rows.tolist()
    board.choose("model", forest.label)
    assert board.text("#notice") == ""
    assert board.neighbours == forest.neighbours(forest.row(7), metric="proximity").rows.tolist()


def test_the_average_of_all_rows_lies_under_the_curves(visit, titanic_url, forest):
    board = visit(f"{titanic_url}?row=7&var=class&alone=1")
    board.tick("average")
    (line,) = board.traces(name="average of all rows")
    expected = forest.average_profile("class").frame().set_index("value")["prediction"]
    assert line["x"] == board.traces(meta={"variable": "class"})[-1]["x"]
    np.testing.assert_allclose(line["y"], expected[line["x"]])


def test_no_line_leads_from_a_narrow_range_to_a_dot_outside_it(visit, titanic_url):
    board = visit(f"{titanic_url}?example=Johnny D&var=age&alone=1")
    board.unfold("Settings")
    board.choose("range", "50")
    dot, line = board.traces(meta={"variable": "age"})[::-1]
    assert dot["x"] == [8]
    assert min(line["x"]) > 20
    board.page.get_by_role("slider", name="age").press("ArrowRight")
    board.page.wait_for_url("**set.age=*")
    assert float(board.link["set.age"][0]) == pytest.approx(min(line["x"]))


def test_the_csv_of_centred_curves_is_what_is_drawn(visit, titanic_url):
    board = visit(f"{titanic_url}?row=7&var=sibsp&centred=1&k=5")
    frame = pd.read_csv(board.download("CSV: download the numbers of What would change it"))
    own = frame[frame["observation"] == "row 7"]
    np.testing.assert_allclose(own["centred log-odds"], board.curves("sibsp")[0])
    assert board.page.locator("#profiles").get_by_role("slider").count() == 0


def test_a_claims_models_curves_fill_their_panels(visit, serve):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.integers(18, 80, 900), "make": [f"make {n % 40}" for n in range(900)]})
    table["power"] = rng.integers(50, 200, 900)

    def claims(rows):
        return 0.0002 * (80 - rows["age"]) + 0.0001 * rows["power"]

    outcomes = pd.Series(rng.random(900) < 0.2, dtype=float, name="claims")
    explainer = paribus.Explainer(claims, table, outcomes, reference="held-out")
    board = visit(f"{serve(Review([explainer]))}?row=0", 390)
    chart = board.page.locator("#profiles .js-plotly-plot")
    low, high = chart.evaluate("(chart) => chart._fullLayout.yaxis.range")
    assert np.ptp(board.curves("age")[0]) > 0.2 * (high - low)
    assert board.traces(name="off the chart")
    assert re.search(r"\d+ rare levels hidden", chart.text_content())
    assert "μ" not in board.text("main")
    assert board.page.evaluate(_CLIPPED_OR_OVERLAPPING) == []


def test_a_tiny_edit_shows_with_enough_digits_and_a_refused_variable_is_named(visit, serve):
    table = pd.DataFrame({"a": np.arange(60.0), "b": np.arange(60) % 7, "c": np.arange(60.0)[::-1]})

    def model(rows):
        if ((rows["c"] < 10) & (rows["a"] < 5)).any():
            raise RuntimeError("both are too low")
        return 51.5 + 1e-5 * rows["b"]

    board = visit(f"{serve(Review([paribus.Explainer(model, table)]))}?row=0&k=3")
    assert "There is no curve for c" in board.text("#profiles")
    board.page.get_by_role("slider", name="b", exact=True).press("End")
    board.page.wait_for_url("**set.b=6*")
    assert float(board.settle().text("#prediction .figure")) > 51.5
    assert board.text("#prediction .change").startswith("+6e−05 from 51.5")
