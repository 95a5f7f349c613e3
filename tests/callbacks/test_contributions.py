"""The card of reasons, and those of the model's averages."""

from io import BytesIO

import pandas as pd
import pytest


def numbers(page, query, card="contributions"):
    return pd.read_csv(BytesIO(page.client.post(f"/_paribus/numbers/{card}", data=query).data))


@pytest.mark.parametrize("against", ["all", "neighbours", "pin.1", "pin.9"])
def test_the_download_has_what_was_compared(against, page, explainer):
    query = f"row=3&set.age=70&k=7&pin.1=row%3D8&against={against}"
    row = explainer.row(3)
    row["age"] = 70
    others = {"neighbours": "neighbours", "pin.1": explainer.row(8)}.get(against, "all")
    expected = explainer.contributions(row, others, k=7, metric="gower")
    assert numbers(page, query)["contribution"].tolist() == pytest.approx(
        expected.frame()["contribution"].tolist()
    )
    assert any(expected.summary in text for text in page.open(query).content.values())


def test_a_report_names_a_pinned_row_only_if_asked_to(page):
    def card(query):
        report = page.client.post("/_paribus/report", data=f"row=3&pin.1=row%3D8&against=pin.1{query}").text
        return report.partition("Why this number")[2].partition("</section>")[0]

    assert "Compared with another case" in card("")
    assert "secret-8" not in card("") and "Surname008" not in card("")
    assert "secret-8" in card("&records=1")
    assert "Compared with Twin" in card("&name.1=Twin")


def test_the_model_tab_ranks_the_variables_and_averages_the_chosen_ones(page):
    content = page.open("tab=spots&var=age").content
    assert "mean absolute contribution" in content["ranking"] and "<b>age</b>" in content["average"]
    assert numbers(page, "tab=spots", "ranking")["variable"].tolist()[:2] == ["age", "name"]
    curve = numbers(page, "tab=spots&var=age", "average")
    assert (curve["prediction"] - curve["value"]).tolist() == pytest.approx([3] * len(curve))


def test_a_report_on_the_model_shows_no_names(page):
    report = page.client.post("/_paribus/report", data="report=model").text
    assert "What the model does on average" in report and "Surname0" not in report
