"""Restarts, lost requests, errors, slow refits and tokens: the page stays true and comes back."""

import mimetypes
import threading
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import paribus
from paribus.callbacks import painter
from paribus.callbacks.review import Review
from paribus.web.factory import build
from paribus.web.server import Server, listen
from paribus.web.settings import Settings
from tests.browser.conftest import Dashboard

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame({"a": np.arange(200.0), "b": RNG.random(200)})
Y = pd.Series(TABLE["a"] + RNG.normal(size=200), name="y")
TOKEN = "a-token-made-for-these-tests"


def review(model=lambda rows: rows["a"], **options):
    return Review([paribus.Explainer(model, TABLE, Y, **{"reference": "held-out"} | options)])


@pytest.fixture
def restart():
    """Starts a server. Each further call replaces it with a new one on the same port."""
    servers = []

    def start(served, token=None):
        port = 0
        if servers:
            servers[-1].stop()
            port = urlsplit(servers[-1].url).port
        settings = Settings(token)
        servers.append(Server(build(served, settings), settings, listen("127.0.0.1", port)))
        servers[-1].start()
        return servers[-1].url

    yield start
    servers[-1].stop()


def test_an_open_page_follows_a_restart(visit, restart):
    board = visit(restart(review()) + "?row=5")
    restart(review(lambda rows: rows["a"] + 100))
    board.press("Rows")
    assert board.prediction == 105
    board.press("Prediction")
    assert board.curves("b")[0][0] == 105

    # The same model and data, with another option.
    restart(review(lambda rows: rows["a"] + 100, predictions=Y + RNG.normal(size=200)))
    assert "out-of-fold" not in board.text("#notes")
    board.press("Rows")
    assert "out-of-fold" in board.text("#notes")


@pytest.mark.parametrize("lose", [lambda route: route.abort(), lambda route: route.fulfill(status=502)])
def test_a_lost_request_is_repeated(visit, restart, lose):
    board = visit(restart(review()) + "?row=5")
    board.page.route("**/_dash-update-component", lambda route: lose(route), times=1)
    board.press("Next row")
    assert (board.prediction, board.text("#status")) == (6, "")


def test_enter_tries_again_after_the_models_error(visit, restart):
    down = threading.Event()

    def model(rows):
        if down.is_set():
            raise ConnectionError("the service is down")
        return rows["a"]

    url = restart(review(model))
    board = visit(url + "?row=5")
    down.set()
    board.type("set.a", "7.5")
    opened_meanwhile = visit(board.page.url)
    for one in (board, opened_meanwhile):
        assert "the service is down" in one.text("#notice")
    down.clear()
    assert board.prediction == 5 and "stale" in board.page.locator("body").get_attribute("class")
    board.page.locator('[name="set.a"]').click()
    for one in (board, opened_meanwhile):
        one.page.keyboard.press("Enter")
        assert one.settle().prediction == 7.5
        assert "the service is down" not in one.text("main")
    assert board.text("main") == visit(board.page.url).text("main")


def test_a_slow_refit_holds_up_neither_predictions_nor_health(visit, restart):
    release, refitting = threading.Event(), threading.Event()

    class Slow(LinearRegression):
        def fit(self, table, y):
            if len(table) < len(TABLE):
                refitting.set()
                release.wait(300)
            return super().fit(table, y)

    url = restart(review(Slow().fit(TABLE, Y), reference=None))
    boards = [visit(url + "?row=0") for _ in range(2)]
    try:
        for board in boards:
            board.page.get_by_role("button", name="Yes, refit it to check").click()
        assert refitting.wait(60)
        for row in range(1, 7):
            for board in boards:
                board.page.get_by_label("Next row").click()
                board.page.locator("#prediction", has_text=f"row {row} ").wait_for()
        assert boards[0].page.request.get(url + "health").text() == "ok\n"
        boards[0].page.locator("#status", has_text="Refitting").wait_for()
    finally:
        release.set()
    for board in boards:
        assert "90% range: " in board.settle().text("#interval")


def test_the_old_answer_fades_while_a_new_one_is_awaited(visit, restart):
    board, held = visit(restart(review()) + "?row=5"), []
    page, opacity = board.page, "getComputedStyle(document.getElementById('answer')).opacity"
    page.route("**/_dash-update-component*", lambda route: held.append(route))
    page.get_by_label("Next row").click()
    page.wait_for_function(f"{opacity} < 0.5")
    page.unroute("**/_dash-update-component*")
    assert held and "row 6" in board.settle().text("#prediction")
    page.wait_for_function(f"{opacity} == 1")


def test_a_crowded_server_paints_what_is_out_of_sight_after_a_scroll(visit, restart, monkeypatch):
    page = visit(restart(review()) + "?row=5").page
    page.set_viewport_size({"width": 1440, "height": 500})
    before = page.locator("#neighbours").inner_text()
    monkeypatch.setattr(painter, "_CROWD", 0)
    # Without this the pause would end before a slow machine could look.
    page.evaluate(
        "() => { const t = setTimeout; setTimeout = (f, ms, ...x) => ms !== 1500 && t(f, ms, ...x) }"
    )
    page.get_by_label("Find a row").fill("150")
    with page.expect_response(lambda reply: "_dash-update" in reply.url and '"canWait":true' in reply.text()):
        page.keyboard.press("Enter")
    page.wait_for_timeout(1000)
    assert page.locator("#neighbours.pending").inner_text() == before
    page.mouse.move(900, 400)
    page.mouse.wheel(0, 600)
    assert Dashboard(page).settle().text("#neighbours") != before


def test_a_copied_link_asks_for_the_token_and_leads_to_its_view(browser, restart):
    # Not `visit`, which fails on any script error: Dash logs one of its own after a 401.
    page = browser.new_page()
    page.goto(f"{restart(review(), TOKEN)}?row=5&set.a=9&token={TOKEN}")
    board, link = Dashboard(page).settle(), page.url
    page.context.clear_cookies()
    page.get_by_label("Next row").click()
    page.locator("#status", has_text="needs its token").wait_for()

    assert page.goto(link).status == 401
    page.get_by_label("Token").fill("not the token")
    page.keyboard.press("Enter")
    assert "not this dashboard's token" in page.get_by_role("alert").inner_text()
    page.get_by_label("Token").fill(f" {TOKEN} ")
    page.get_by_role("button", name="Open").click()
    assert (board.settle().prediction, page.url) == (9, link)
    page.close()


def test_it_loads_where_the_system_calls_scripts_plain_text(visit, restart, monkeypatch):
    mimetypes.init()
    for extension in (".js", ".css"):
        monkeypatch.setitem(mimetypes.types_map, extension, "text/plain")
    assert mimetypes.guess_type("link.js")[0] == "text/plain"
    board = visit(restart(review()) + "?row=5")
    assert board.prediction == 5
    assert board.page.evaluate("getComputedStyle(document.getElementById('page')).display") == "grid"
