LINE = "flats.csv --target sold --model sold.joblib --reference held-out --row 0 --set rooms=1"


def test_diagnose_gives_options_within_the_limits(run, run_json):
    recourse = run_json(f"diagnose {LINE} --limit SIDE=fixed")["recourse"]
    assert (recourse["threshold"], recourse["limits"]) == (0.5, {"side": "fixed"})
    (option,) = recourse["options"]
    assert option["changes"] == {"rooms": 4} and option["prediction"] >= 0.5 and len(option["checks"]) == 4
    assert "1. rooms: 1 → 4 gives" in run(f"diagnose {LINE}").stdout
    assert "No plausible way" in run(f"diagnose {LINE} --limit rooms=..2").stdout


def test_a_report_keeps_the_limits(run, folder):
    assert run(f"report {LINE} --limit rooms=5..6 -o out.html").exit_code == 0
    assert "<b>rooms</b> 1 → 5" in (folder / "out.html").read_text("utf-8")


def test_a_bad_limit_is_refused(run):
    assert "col=rule" in run(f"diagnose {LINE} --limit rooms").stderr
    assert "no order" in run(f"diagnose {LINE} --limit side=up").stderr
