"""A whole review of the Titanic demo, with every number checked against the Python interface."""

import numpy as np
import pandas as pd
import pytest

import paribus


def along(explainer, row, variable):
    return explainer.profile(row, variable).frame()


def assert_shows(board, explainer, row, k=50):
    diagnosis = explainer.diagnose(row, k=k)
    assert board.prediction == pytest.approx(diagnosis.prediction)
    assert "{:.1%} to {:.1%}".format(*diagnosis.interval) in board.text("#interval")
    for name, check in diagnosis.verdict.checks.items():
        assert check.summary in board.text(f".check.{check.status}[data-check={name}]")
    assert board.neighbours == diagnosis.neighbours.rows.tolist()
    assert f"D = {diagnosis.fidelity.ks.statistic:.3g}" in board.text("#fidelity")
    (shares,) = board.traces("fidelity", name="neighbours")
    np.testing.assert_allclose(shares["y"], diagnosis.fidelity.frame()["neighbours"])

    first = board.panels[0]
    board.assert_curve(first, along(explainer, row, first))
    (grey,) = board.traces(name="neighbours", panel="x")
    drawn = np.array(grey["y"], dtype=float).reshape(k, -1)[:, :-1]
    curves = diagnosis.stability.profiles.curves[first]
    places = board.places(grey["x"][: drawn.shape[1]], curves.grid.values)
    # They are sent to a hundredth of a percentage point, or finer.
    np.testing.assert_allclose(drawn, curves.predictions[1:, places], rtol=0, atol=5.1e-5)


def test_find_question_compare_and_share(visit, titanic, titanic_url, tmp_path):
    forest, logistic = titanic.explainers
    board = visit(titanic_url)
    assert_shows(board, forest, titanic.examples["Henry"])
    assert board.panels == list(forest.importance(titanic.examples["Henry"]).oscillations)[:6]

    # Find the rows that the model gets most wrong.
    worst = np.argsort(-np.abs(forest.context.residuals.values), kind="stable")
    board.press("Rows")
    board.press("error")
    assert board.page.locator("#rows td button").all_inner_texts() == [str(row) for row in worst[:25]]
    board.page.locator("#rows tbody tr").first.click()
    board.settle()
    assert_shows(board, forest, forest.row(worst[0]))
    board.press("Next row")
    row = forest.row(worst[1])
    assert_shows(board, forest, row)

    # Try a change.
    board.press("Pin to compare")
    board.type("name.1", "As recorded")
    board.type("set.age", "4")
    edited = row.copy()
    edited["age"] = 4
    assert_shows(board, forest, edited)
    assert "no observed outcome" in board.text("#interval")
    assert f"was {row['age']:g}" in board.text(".field.edited")
    for pinned_or_ghost in (1, 2):
        board.assert_curve("fare", along(forest, row, "fare"), pinned_or_ghost)
    assert board.traces(name="As recorded")
    board.press("Unpin As recorded")

    # See what would flip it, and check the challenger.
    board.type("threshold", "30%")
    assert forest.recourse(edited, 0.3).options[0].edits[0].text.replace(":", "") in board.text("#flips")
    board.tick("with", logistic.label)
    board.assert_curve("fare", along(logistic, edited, "fare"), 1)
    assert paribus.compare([forest, logistic], edited).message in board.text("#comparison")

    # Send it: as a link, as numbers, as a picture and as a report.
    colleague = visit(board.page.url)
    assert_shows(colleague, forest, edited)
    assert colleague.text("main") == board.text("main")
    numbers = pd.read_csv(board.download("CSV: download the numbers of What would change it"))
    challenger = numbers[(numbers["model"] == logistic.label) & (numbers["variable"] == "fare")]
    np.testing.assert_allclose(challenger["prediction"], along(logistic, edited, "fare")["prediction"])
    assert board.download("PNG: download the image of What would change it").read_bytes()[1:4] == b"PNG"
    board.unfold("Report")
    board.page.get_by_label("Your note").fill("Looks <b>odd</b>")
    saved = board.download("Download report").replace(tmp_path / "report.html")
    report = visit(saved.as_uri(), offline=True)
    assert report.prediction == pytest.approx(board.prediction)
    assert report.text("blockquote") == "Looks <b>odd</b>"
    report.assert_curve("fare", along(forest, edited, "fare"))

    board.press("Reset edits")
    assert_shows(board, forest, row)


def test_back_forward_and_reload(visit, titanic, titanic_url):
    forest = titanic.explainers[0]
    board = visit(f"{titanic_url}?row=12&k=20")
    assert_shows(board, forest, forest.row(12), k=20)
    board.type("find", "40")
    board.page.go_back()
    assert_shows(board.settle(), forest, forest.row(12), k=20)
    assert board.page.locator("[name=find]").input_value() == "12"
    board.page.go_forward()
    board.page.reload()
    assert_shows(board.settle(), forest, forest.row(40), k=20)
