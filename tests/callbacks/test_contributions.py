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


@pytest.mark.parametrize(
    ("query", "compared"),
    [
        ("against=pin.1", "all rows"),
        ("against=pin.1&records=1", "secret-8"),
        ("against=neighbours", "similar rows"),
        ("against=neighbours&k=1", "all rows"),
    ],
)
def test_a_report_compares_with_single_rows_only_if_it_may_show_them(query, compared, page):
    report = page.client.post("/_paribus/report", data=f"row=3&pin.1=row%3D8&{query}").text
    assert compared in report.partition("Compared with")[2].partition(".")[0]


def test_the_model_tab_ranks_the_variables_and_averages_the_chosen_ones(page):
    content = page.open("tab=spots&var=age").content
    assert "mean absolute contribution" in content["ranking"] and "<b>age</b>" in content["average"]
    assert numbers(page, "tab=spots", "ranking")["variable"].tolist()[:2] == ["age", "name"]
    curve = numbers(page, "tab=spots&var=age", "average")
    assert (curve["prediction"] - curve["value"]).tolist() == pytest.approx([3] * len(curve))


def test_a_report_on_the_model_shows_no_names(page):
    report = page.client.post("/_paribus/report", data="report=model").text
    assert "What the model does on average" in report and "Surname0" not in report
