from paribus.explain_core.diagnostics.interval import outcome


def test_the_range_is_fitted_only_after_the_rest_of_the_first_screen(page, monkeypatch):
    painted_before, sample = [], outcome.CalibrationRows
    monkeypatch.setattr(
        outcome,
        "CalibrationRows",
        lambda context: painted_before.append(dict(page.content)) or sample(context),
    )
    page.open("row=30").open("row=31")
    (before,) = painted_before
    assert "checks" in before
    assert '"name": "neighbours"' in before["profiles"]
    assert "Observed" in before["interval"]
    assert "…" not in page.content["interval"]


def test_the_card_follows_the_typed_threshold(page, people):
    age = people[0]["age"].iloc[30]
    assert "threshold" not in page.open("row=30").content["interval"]
    assert "reaches above the limit" in page.open(f"row=30&threshold={age + 0.5}").content["interval"]
    assert "threshold" not in page.open(f"row=30&threshold={age + 25}").content["interval"]
