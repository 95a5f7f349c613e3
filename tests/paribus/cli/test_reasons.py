import pandas as pd
import pytest

PRICE = "flats.csv --target Price --model price.joblib --reference held-out"


def test_diagnose_gives_the_reasons(run, run_json, flats):
    line = f"diagnose {PRICE} --row 0 --set rooms=6 --set side=south"
    whole, text = run_json(line), run(line).stdout
    found = whole["contributions"]
    rooms, side = found["variables"]
    assert rooms == {
        "variable": "rooms",
        "contribution": pytest.approx(100 * (6 - flats.rooms.mean())),
        "error": 0,
    }
    assert found["baseline"] + rooms["contribution"] + side["contribution"] == pytest.approx(
        whole["prediction"]
    )
    assert found["summary"] in text
    assert f"+{rooms['contribution']:.0f}  rooms = 6" in text


def test_score_adds_each_rows_reasons(run, flats):
    assert run(f"score {PRICE} --rows flats.csv -o scores.csv --reasons 5").exit_code == 0
    scores = pd.read_csv("scores.csv")
    assert list(scores)[-5:] == ["reason_1", "contribution_1", "reason_2", "contribution_2", "problem"]
    rooms = scores["contribution_1"].where(scores["reason_1"] == "rooms", scores["contribution_2"])
    assert rooms.tolist() == pytest.approx((100 * (flats.rooms - flats.rooms.mean())).tolist())


def test_scan_says_what_the_model_does_on_average(run, run_json):
    found = run_json(f"scan {PRICE}")
    assert list(found["mean_contributions"]) == ["rooms", "side"]
    side = found["average_profiles"]["side"]
    assert side["values"] == ["north", "south"]
    assert side["predictions"][0] - side["predictions"][1] == pytest.approx(50)
    assert "By mean absolute contribution: rooms" in run(f"scan {PRICE}").stdout
