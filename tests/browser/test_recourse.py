import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import paribus
from paribus.callbacks.review import Review


def test_limits_are_set_kept_in_the_link_and_tried(serve, visit):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(0, 101, (600, 3)), columns=["age", "income", "debt"])
    table.iloc[0] = 100, 40, 90
    explainer = paribus.Explainer(lambda rows: 2 * rows["debt"] - rows["income"], table, threshold=100)
    board = visit(serve(Review([explainer])) + "?row=0")
    assert "debt 90 → 69" in board.text("#flips")

    board.press("Find ways that leave debt as it is")
    assert board.link["limit.debt"] == ["fixed"] and "income 40 → 81" in board.text("#flips")
    board.unfold("Constraints")
    board.type("limit.debt", "lower")
    assert 'Use "fixed"' in board.text("#limits-controls")
    board.type("limit.debt", "75..")

    board = visit(board.page.url)
    board.page.locator("#flips").get_by_role("button", name="Try it").first.click()
    board.settle()
    assert (board.link["set.debt"], board.link["set.income"]) == (["75"], ["51"])
    assert board.prediction == pytest.approx(99)
    expect(board.page.locator(".headline .figure")).to_be_in_viewport()
