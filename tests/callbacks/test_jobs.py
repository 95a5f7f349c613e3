"""Long work holds no request, and superseded work doesn't pile up."""

import threading
import time

import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import paribus
from paribus.callbacks import jobs
from paribus.callbacks.review import Review
from paribus.callbacks.uploads import File, Uploads
from paribus.components.view import View


@pytest.fixture
def release(monkeypatch):
    monkeypatch.setattr(jobs, "_WAIT_SECONDS", 0.01)
    event = threading.Event()
    yield event
    event.set()


def until_answered(ask):
    for _ in range(3000):
        if answer := ask():
            return answer
        time.sleep(0.01)
    raise AssertionError("There was no answer.")


def test_a_job_runs_once_however_often_it_is_asked_for(release):
    runner, runs = jobs.Jobs(), []

    def work(_):
        runs.append(1)
        return release.wait(60) and "done"

    assert [runner.result("tab", "a", work) for _ in range(3)] == [None] * 3
    release.set()
    assert (until_answered(lambda: runner.result("tab", "a", work)), runs) == ("done", [1])


def test_superseded_jobs_are_told_and_their_number_is_bounded(release):
    runner, started = jobs.Jobs(), []

    def work(is_superseded):
        started.append(is_superseded)
        release.wait(60)

    for request in range(20):
        runner.result("tab", request, work)
    assert until_answered(lambda: runner.result("other tab", 0, lambda _: "served")) == "served"
    assert [is_superseded() for is_superseded in started] == [True] * jobs.MAX_JOBS_PER_CLIENT
    release.set()
    assert until_answered(lambda: runner.result("tab", 19, lambda _: "latest")) == "latest"


def test_a_slow_download_is_polled_for(page_of, people, release):
    def model(rows):
        if (rows["pay"] == 5).any():
            release.wait(60)
        return rows["pay"]

    client = page_of(paribus.create_app(paribus.Explainer(model, people[0][["pay"]]))).client

    def download(link):
        answer = client.post("/_paribus/numbers/profiles", data=link, headers={"Prefer": "respond-async"})
        return answer.status_code != 202 and answer

    assert not download("set.pay=5")
    release.set()
    assert "pay 5" in until_answered(lambda: download("set.pay=5")).text
    assert until_answered(lambda: download("set.pay=much")).status_code == 400


def test_each_held_upload_is_read_and_fitted_once(explainer):
    work = []
    uploads = Uploads(
        lambda *_, **__: work.append("read") or pd.DataFrame(),
        lambda *_, **__: work.append("fit") or Review([explainer]),
    )
    views = {name: View(upload=uploads.add(name, File("a.csv", b"")), target="y") for name in "abcdefgh"}
    for name, view in [*views.items()] * 2:
        uploads.workspace(name, view)
    assert work == ["read", "fit"] * 8


@pytest.mark.parametrize("other", ["nothing", "model", "data", "outcomes"])
def test_another_worker_repaints_only_for_another_model_or_data(page_of, people, other):
    def page(changed):
        table, y = people[0][["age", "pay"]].copy(), people[1] + (changed == "outcomes")
        table.iloc[7, 1] += changed == "data"
        explainer = paribus.Explainer(lambda rows: rows["age"] + (changed == "model"), table, y)
        return page_of(paribus.create_app(explainer))

    second = page(other)
    second.painted = page("nothing").open("row=3").painted
    assert ("prediction" in second.open("row=3").repainted) == (other != "nothing")


def test_no_card_that_comes_with_the_prediction_waits_for_a_refit(page_of, people, release):
    table, y = people[0][["age"]], people[1]

    class Slow(LinearRegression):
        def fit(self, rows, outcomes):
            if len(rows) < len(table):
                release.wait(120)
            return super().fit(rows, outcomes)

    page = page_of(paribus.create_app(paribus.Explainer(Slow().fit(table, y), table, y))).open("row=0")
    until_answered(lambda: "prediction" in page.ask("row=1&reference=training", polls=True).get("sent", ()))
    assert "secret-1" in page.content["prediction"]
