"""The answer comes before the charts, and the next rows are ready unless others are waiting."""

import threading
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import paribus
from paribus.callbacks import lookahead, painter, rendering, upcoming
from paribus.explain_core.models.change import ChangeWatch


@pytest.fixture(autouse=True)
def _nothing_is_slow(monkeypatch):
    monkeypatch.setattr(rendering, "SLOW_SECONDS", 1e9)
    monkeypatch.setattr(upcoming, "_MAX_GUESSED_SECONDS", 1e9)
    monkeypatch.setattr(lookahead, "_ACTIVE_SECONDS", 1e9)


@pytest.fixture
def _plans_run_at_once(monkeypatch):
    monkeypatch.setattr(
        lookahead, "Thread", lambda target, args, **_: SimpleNamespace(start=lambda: target(*args))
    )


def test_the_answer_comes_before_any_chart(page):
    answer, in_sight, below = page.open("row=3").open("row=9").rounds
    assert {"prediction", "checks", "interval"} <= answer
    assert not any('"Plot"' in page.content[slot] for slot in answer)
    assert "profiles" in in_sight and "neighbours" in below


def test_the_walk_is_loaded_even_if_nobody_waits_for_the_whole_page(page, explainer, monkeypatch):
    loads = []
    monkeypatch.setattr(painter, "_CROWD", 0)
    monkeypatch.setattr(explainer.context.predictor, "load_walk", lambda: loads.append(1))
    assert any(page.ask("row=3")["canWait"] for _ in range(30))
    assert "neighbours" not in page.painted and loads == [1]


def test_the_replies_to_one_change_share_one_check_of_the_model(page, monkeypatch):
    page.open("row=3").ask("row=9")
    checks = []
    monkeypatch.setattr(painter, "CHANGE_SECONDS", 1e9)
    monkeypatch.setattr(ChangeWatch, "ask", lambda watch, rows: watch._caller.ask(rows))
    monkeypatch.setattr(ChangeWatch, "check", lambda _: checks.append(1))
    assert "flips" in page.open("row=9").repainted and not checks


def test_a_crowded_server_sends_all_that_is_in_sight_at_once(page):
    page.open("row=3")
    for name in "xyz":
        page.ask("row=3", page=name)
    assert page.ask("row=9")["canWait"]
    assert {"prediction", "profiles"} <= page.rounds[-1] and "neighbours" not in page.rounds[-1]


@pytest.mark.usefixtures("_plans_run_at_once")
@pytest.mark.parametrize(("others", "is_ready"), [("", True), ("x", False)])
def test_adjacent_rows_are_ready_unless_others_are_served(page, others, is_ready, monkeypatch):
    page.open("row=3")
    for name in others:
        page.ask("row=3", page=name)
    while page.ask("row=3", polls=True).get("working"):
        pass
    renders, as_data = [], rendering.as_data
    monkeypatch.setattr(rendering, "as_data", lambda content: renders.append(1) or as_data(content))
    for row in (4, 2):
        page.ask(f"row={row}")
        assert f"secret-{row}" in page.content["prediction"]
    assert ("profiles" in page.rounds[-1]) == is_ready
    assert (not renders) == is_ready


def test_a_request_ends_the_plan_after_its_current_step():
    ahead, steps = lookahead.Lookahead(), []
    running, served, ended = threading.Event(), threading.Event(), threading.Event()

    def plan():
        yield 0
        running.set()
        steps.append(served.wait(60))
        yield 0
        steps.append("too late")

    follow = ahead._follow
    ahead._follow = lambda given: (follow(given), ended.set())
    ahead.start(plan())
    assert running.wait(60)
    with ahead.serving("another page"):
        pass
    served.set()
    assert ended.wait(60) and steps == [True]


def test_the_first_answer_for_a_wide_table_waits_for_no_pass_over_its_rows(page_of):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(3_000, 12))).add_prefix("x")
    explainer = paribus.Explainer(lambda rows: rows["x0"], table, table["x0"], reference="held-out")
    page = page_of(paribus.create_app(explainer))
    page.ask("row=3&metric=auto")
    assert "prediction" in page.repainted and "at_reference" not in vars(explainer.context.predictor)
