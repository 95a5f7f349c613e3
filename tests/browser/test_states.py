"""Waiting, asking, uploading, and use by everyone."""

import threading

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from sklearn.neighbors import KNeighborsRegressor

import paribus
from paribus.callbacks import jobs, rendering, upcoming
from paribus.callbacks.review import Review
from paribus.cli.serving import browser_uploads

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame({"a": np.arange(200) + RNG.random(200).round(1), "b": RNG.random(200)})
Y = pd.Series(TABLE["a"] + RNG.normal(size=200), name="y")


def test_the_question_about_training_rows_takes_one_click(visit, serve):
    explainer = paribus.Explainer(KNeighborsRegressor(1).fit(TABLE, Y), TABLE, Y)
    board = visit(serve(Review([explainer])))
    assert "No 90% range" in board.text("#interval")
    assert board.page.locator(".check.unknown").count() == 2
    board.press("Yes, refit it to check")
    assert board.link == {f"reference.{explainer.label}": ["training"]}
    low, high = explainer.with_reference("training").diagnose(explainer.row(0)).interval
    assert f"{low:.4g} to {high:.4g}".replace("-", "−") in board.text("#interval")
    assert not board.page.locator(".question").count()


def test_a_slow_reply_shows_progress_and_never_overwrites_a_newer_one(visit, serve):
    slow, release = threading.Event(), threading.Event()

    def model(rows):
        if (rows["b"] == 0.54321).any():
            slow.set()
            release.wait(60)
        return rows["a"] + rows["b"]

    board = visit(serve(Review([paribus.Explainer(model, TABLE, Y, reference="held-out")])))
    field = board.page.locator('[name="set.b"]')
    field.fill("0.54321")
    field.press("Enter")
    board.page.locator("#status", has_text="Working").wait_for()
    assert slow.is_set()
    # Calls of a function take turns, so this one is answered only after the release.
    field.fill("0.25")
    field.press("Enter")
    board.page.wait_for_url("**set.b=0.25*")
    release.set()
    board.page.wait_for_timeout(1000)  # time for the late reply to do harm
    assert board.settle().prediction == TABLE["a"][0] + 0.25
    assert board.curves("a")[0][0] == pytest.approx(TABLE["a"][0] + 0.25)


def test_a_change_of_row_takes_three_requests(visit, titanic_url, monkeypatch):
    monkeypatch.setattr(rendering, "SLOW_SECONDS", 600)
    monkeypatch.setattr(upcoming, "_IDLE_SECONDS", 600)
    monkeypatch.setattr(jobs, "_WAIT_SECONDS", 600)
    board, asked = visit(f"{titanic_url}?row=700"), []
    board.page.on("request", lambda request: "_dash-update" in request.url and asked.append(request))
    board.press("Next row")
    assert len(asked) == 3


def test_a_lost_server_is_announced_and_the_page_recovers(visit, titanic, titanic_url):
    forest, board = titanic.explainers[0], visit(f"{titanic_url}?row=1")
    board.page.context.set_offline(True)
    board.page.get_by_label("Next row").click()
    board.page.locator("#status", has_text="No answer from the server").wait_for()
    board.page.context.set_offline(False)
    assert board.settle().prediction == pytest.approx(forest.predict(forest.row(2))[0])


def test_an_upload_is_explored_and_stays_private(visit, serve, tmp_path):
    evil = "<img src=x onerror=alert(1)>"
    table = TABLE.assign(
        y=Y, code=[f"{number:04}" for number in range(200)], **{evil: RNG.choice([evil, "b"], 200)}
    )
    table.to_csv(tmp_path / "mine.csv", sep=";", decimal=",", index=False)
    board = visit(serve(None, browser_uploads()))
    with board.page.expect_file_chooser() as chooser:
        board.page.get_by_role("button", name="Choose a file").click()
    chooser.value.set_files(tmp_path / "mine.csv")
    board.choose("id", "code")
    board.choose("target", "y")
    board.type("find", "0150")
    assert board.prediction == pytest.approx(150, abs=5)
    assert "code 0150" in board.text("#prediction")
    assert evil in board.text("#values-controls")
    assert not board.page.locator("img").count()

    stranger = visit(board.page.url)
    assert "only the browser that sent it" in stranger.text("main")
    assert "mine.csv" not in stranger.page.content()


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_no_serious_accessibility_finding(visit, titanic_url, theme):
    board = visit(f"{titanic_url}?row=5&set.age=70&set.fare=500&pin.1=row%3D2&name.1=Two", color_scheme=theme)
    board.unfold("Settings")
    for tab in ("Prediction", "Rows", "Two variables", "Model"):
        board.press(tab)
        board.page.wait_for_function("!document.getAnimations().length")
        findings = Axe().run(board.page).response["violations"]
        serious = [one for one in findings if one["impact"] in ("serious", "critical")]
        assert not [
            (one["id"], one["nodes"][0]["html"], one["nodes"][0]["failureSummary"]) for one in serious
        ]


def test_the_keyboard_reaches_the_next_row_and_the_theme_is_kept(visit, titanic_url):
    board = visit(f"{titanic_url}?row=5")
    board.page.locator("[name=find]").focus()
    for key in ("Tab", "Tab", "Enter"):
        board.page.keyboard.press(key)
    board.settle().page.keyboard.press("Enter")
    assert board.settle().link["row"] == ["7"]
    board.press("Theme")
    board.page.reload()
    assert board.page.locator("html").get_attribute("data-theme") == "dark"


def test_it_works_where_storage_is_denied_as_in_a_notebooks_frame(visit, titanic_url):
    board = visit(f"{titanic_url}?row=5")
    board.page.add_init_script(
        "Object.defineProperty(window, 'localStorage', { get() { throw new Error(); } })"
    )
    board.page.reload()
    board.settle().press("Theme")
    board.press("Next row")
    assert board.link["row"] == ["6"]


def test_it_fits_a_laptop_and_a_phone(visit, titanic_url):
    laptop, phone = visit(titanic_url), visit(titanic_url, width=390)
    panel = laptop.page.locator("#profiles .nsewdrag").first.bounding_box()
    assert panel["y"] + panel["height"] < 900
    assert phone.page.evaluate("document.documentElement.scrollWidth") == 390
    assert phone.page.locator("#profiles .nsewdrag").first.bounding_box()["width"] > 250
