"""Dragging a profile's dot, by mouse, by touch and by key."""

import pytest


@pytest.fixture(scope="module")
def predict(titanic):
    forest = titanic.explainers[0]
    return lambda **edits: forest.predict(dict(forest.row(7)) | edits)[0]


def dot(board, variable):
    handle = board.page.get_by_role("slider", name=variable, exact=True)
    handle.evaluate("(handle) => handle.scrollIntoView({ block: 'center' })")
    box = handle.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def shows(board, prediction):
    board.page.locator("#prediction .figure", has_text=f"{prediction:.1%}").wait_for(timeout=10_000)


def test_the_headline_follows_the_mouse_without_the_server(visit, titanic_url, predict):
    board = visit(f"{titanic_url}?row=7&var=sibsp&var=fare", 1280)
    panel = str(board.panels.index("sibsp") + 1).strip("1")
    places = {sibsp: board.point_at(panel, sibsp, predict(sibsp=sibsp)) for sibsp in (2, 5, 4)}
    requests = []
    board.page.on("request", lambda request: requests.append(request.url))
    box = board.page.get_by_role("slider", name="sibsp").bounding_box()
    board.page.mouse.move(box["x"] + 7, box["y"] + 7)
    board.page.mouse.down()
    for sibsp, (x, y) in places.items():
        board.page.mouse.move(x + 3, y + 40, steps=3)  # the pointer need not stay on the curve
        shows(board, predict(sibsp=sibsp))
        box = board.page.get_by_role("slider", name="sibsp").bounding_box()
        assert (box["x"] + 7, box["y"] + 7) == pytest.approx((x, y), abs=1.5)
    assert requests == []
    board.page.mouse.up()
    assert board.settle().link == {"row": ["7"], "var": ["sibsp", "fare"], "set.sibsp": ["4"]}
    assert board.prediction == pytest.approx(predict(sibsp=4))
    assert board.page.locator(".panel.moved, .panel.moving").count() == 0
    board.page.go_back()
    shows(board.settle(), predict())


def test_escape_and_a_plain_click_on_the_dot_change_nothing(visit, titanic_url, predict):
    board = visit(f"{titanic_url}?row=7&var=age&k=300", 1280)
    x, y = dot(board, "age")
    board.page.mouse.move(x, y)
    board.page.mouse.down()
    board.page.mouse.move(x + 200, y, steps=3)
    board.page.locator(".panel.moved").wait_for()
    board.page.keyboard.press("Escape")
    board.page.mouse.up()
    shows(board, predict())
    board.page.mouse.click(x, y + 8)
    assert board.settle().link == {"row": ["7"], "var": ["age"], "k": ["300"]}


def test_keys_step_through_values_and_levels(visit, titanic_url, titanic, predict):
    board = visit(f"{titanic_url}?row=7&var=parch&var=class", 1280)
    slider = board.page.get_by_role("slider", name="parch")
    slider.focus()
    for key in ("Home", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft", "ArrowUp"):
        board.page.keyboard.press(key)
    assert slider.get_attribute("aria-valuetext") == f"{predict(parch=3):.1%} at parch = 3"
    board.page.wait_for_url("**set.parch=3*")
    assert board.settle().prediction == pytest.approx(predict(parch=3))
    board.page.keyboard.press("ArrowRight")  # the focus has survived the redraw
    board.page.wait_for_url("**set.parch=4*")

    board.settle().page.get_by_role("slider", name="class").press("Home")
    lowest = board.traces(meta={"variable": "class"})[-1]["x"][0]
    board.page.wait_for_url("**set.class=*")
    assert board.settle().prediction == pytest.approx(predict(parch=4, **{"class": lowest}))


def test_a_finger_drags_sideways_and_scrolls_up_and_down(visit, titanic_url, predict):
    board = visit(f"{titanic_url}?row=7&var=sibsp", 390, has_touch=True, is_mobile=True)
    screen = board.page.context.new_cdp_session(board.page)

    def swipe(x, y, across, down):
        for step in range(9):
            point = {"x": x + across * step / 8, "y": y + down * step / 8}
            kind = "touchMove" if step else "touchStart"
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})

    def lift():
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    x, y = dot(board, "sibsp")
    end, _ = board.point_at("", 5, predict(sibsp=5))
    swipe(x, y + 15, end - x, 10)
    shows(board, predict(sibsp=5))
    lift()
    board.page.wait_for_url("**set.sibsp=5*")
    assert board.settle().link["row"] == ["7"]

    x, y = dot(board, "sibsp")
    before = board.page.evaluate("scrollY")
    swipe(x, y, -12, -160)
    lift()
    board.page.wait_for_function("(before) => scrollY > before + 100", arg=before)
    assert board.settle().link["set.sibsp"] == ["5"]
    shows(board, predict(sibsp=5))
