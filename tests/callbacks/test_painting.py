import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import paribus
from paribus.callbacks import rendering

CONTROLS = {"observation", "settings"}


@pytest.mark.parametrize(
    ("change", "repainted", "predicts"),
    [
        ("centred=1", {"profiles"}, False),
        ("note=hello", {"share"}, False),
        ("threshold=40", {"decision", "reasons", "dissent", "interval", "profiles", "flips"}, True),
        ("points=11", {"profiles"}, True),
        ("tab=rows", {"tabs", "rows"}, False),
    ],
)
def test_only_what_a_control_changes_is_computed_and_sent(page, calls, change, repainted, predicts):
    page.open("row=3")
    calls.clear()
    assert page.open(f"row=3&{change}").repainted - CONTROLS == repainted
    assert bool(calls) == predicts


def test_a_slow_model_shows_its_own_curves_before_its_neighbours(page, monkeypatch):
    monkeypatch.setattr(rendering, "SLOW_SECONDS", 0)
    page.open("row=3").open("row=4")
    assert {"prediction", "profiles"} <= page.rounds[0]
    assert "checks" not in page.rounds[0]
    assert sum("profiles" in slots for slots in page.rounds) == 2
    assert '"name": "neighbours"' in page.content["profiles"]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("old", "holds numbers"),
        ("30.5", "whole number"),
        ("", "can't be left empty"),
        ("200", "nobody is that old"),
    ],
)
def test_an_unusable_entry_keeps_the_last_result_as_stale(page, typed, said):
    good = page.open("row=30&set.age=33").content["prediction"]
    page.open(f"row=30&set.age={typed}")
    assert said in page.content["notice"]
    assert page.reply["stale"]
    assert page.content["prediction"] == good
    assert '"data-value": "34.0"' in page.open("row=30&set.age=34").content["prediction"]
    assert not page.reply["stale"]


def test_one_variable_that_the_model_refuses_leaves_the_other_panels(page_of, people):
    def model(rows):
        if ((rows["age"] > 70) & (rows["pay"] == 1234)).any():
            raise RuntimeError("too old for that pay")
        return rows["age"]

    explainer = paribus.Explainer(model, people[0][["age", "pay"]])
    profiles = page_of(paribus.create_app(explainer)).open("set.age=30&set.pay=1234").content["profiles"]
    assert "There is no curve for age. The model raised RuntimeError: too old for that pay" in profiles
    assert "<b>pay</b> = 1234" in profiles


def test_a_fault_of_ours_goes_to_the_log_and_not_to_the_page(page, explainer, monkeypatch, caplog):
    monkeypatch.setattr(type(explainer), "recourse", lambda *_: {}["hidden detail"])
    page.open("")
    assert "The server's log has the details" in page.content["flips"]
    assert "hidden detail" in caplog.text
    assert "hidden detail" not in str(page.content)
    assert "Kolmogorov-Smirnov" in page.content["fidelity"]


def test_a_function_fitted_on_the_rows_is_pointed_to_predictions(page_of, people):
    page = page_of(paribus.create_app(paribus.Explainer(lambda rows: rows["age"], *people)))
    assert "predictions=" in page.open("reference=training").content["notice"]
    assert "No 90% range" in page.content["interval"]


def test_what_is_sent_does_not_grow_with_the_rows(page_of):
    def sent(rows):
        table = pd.DataFrame(np.random.default_rng(0).random((rows, 3)), columns=list("abc"))
        explainer = paribus.Explainer(lambda rows: rows["a"], table, table["b"], reference="held-out")
        return len(str(page_of(paribus.create_app(explainer)).open("").open("tab=rows").content))

    assert sent(20_000) < 1.05 * sent(500)


def test_numbers_download_as_text_that_no_spreadsheet_runs(page):
    csv = page.client.post("/_paribus/numbers/profiles", data="row=30&var=team&alone=1").text
    assert "'=cmd()" in csv
    assert ",=cmd()" not in csv
    assert page.client.post("/_paribus/numbers/profiles", data="row=30&set.age=old").status_code == 400
    assert page.client.post("/_paribus/numbers/checks").status_code == 404


def test_uploads_are_off_when_a_model_is_served(page):
    assert (
        page.client.post("/_paribus/upload", data="a,b", headers={"X-File-Name": "a.csv"}).status_code == 403
    )
    assert "Own data" not in page.open("").content["tabs"]


@pytest.mark.parametrize("name", ["plausible", "stability", "importance", "pin"])
def test_a_variables_name_is_not_taken_for_a_cached_result(page_of, people, name):
    table = people[0][["age", "pay"]].rename(columns={"age": name})
    page = page_of(paribus.create_app(paribus.Explainer(lambda rows: rows[name] + rows["pay"], table)))
    assert '"heatmap"' in page.open("var=pay").open(f"var=pay&tab=pair&x={name}&y=pay").content["pair"]


def test_a_model_that_is_fitted_again_in_place_gets_no_cached_prediction(page_of, people):
    table, y = people[0][["age"]], people[1]
    model = LinearRegression().fit(table, y)
    app = paribus.create_app(paribus.Explainer(model, table, y))
    page_of(app).open("row=3")
    model.fit(table, -y)
    assert "Make a new Explainer" in page_of(app).open("row=3").content["notice"]
