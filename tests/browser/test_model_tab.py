import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import paribus
from paribus.callbacks.review import Review


@pytest.fixture(scope="module")
def loans():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(800, 2)).round(2), columns=["a", "b"])
    region = rng.choice(["north", "south"], 800)
    y = pd.Series(table["a"] + 1.5 * (region == "south") + rng.normal(size=800) > 1, name="late")
    return paribus.Explainer(
        LogisticRegression().fit(table, y), table.assign(region=region), y, reference="held-out"
    )


def test_clicks_lead_to_the_rows_behind_a_figure_and_move_the_threshold(visit, serve, loans):
    board = visit(f"{serve(Review([loans]))}?tab=spots")
    south = loans.actual_vs_predicted("region").groups[1]
    board.page.mouse.click(*board.point_at("", 1, south.actual, "groups"))
    board.page.wait_for_url("**tab=rows**")
    assert f"{len(south.rows)} rows, page 1" in board.settle().text("#rows")

    board.press("Model")
    hits = loans.performance(0.5).confusion.loc["positive", "above"]
    board.page.locator("#decisions tbody tr:last-child td:last-child button").click()
    assert f"{hits} rows, page 1" in board.settle().text("#rows")

    board.press("Model")
    chart = board.page.locator("#decisions .nsewdrag")
    chart.hover()
    board.page.locator("#decisions .hoverlayer .legend").wait_for()
    chart.click(position={"x": 0.25 * chart.bounding_box()["width"], "y": 60}, delay=100)
    board.page.wait_for_url("**threshold=**")
    assert 15 < float(board.settle().link["threshold"][0].removesuffix("%")) < 35

    board.choose("group", "b")
    assert board.link["group"] == ["b"]
    assert "south" not in board.text("#groups")
