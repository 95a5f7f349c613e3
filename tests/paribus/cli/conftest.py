import json

import joblib
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from paribus.cli import main


@pytest.fixture
def flats():
    """A price is 100 a room and 50 more in the north, give or take 5. Big flats sell."""
    rng = np.random.default_rng(0)
    rooms, side = rng.integers(1, 7, 400), rng.choice(["north", "south"], 400)
    price = 100 * rooms + 50 * (side == "north") + rng.normal(0, 5, 400)
    sold = np.where(rooms + rng.normal(size=400) > 3.5, "Yes", "No")
    ids = [f"F-{place}" for place in range(400)]
    return pd.DataFrame({"Ref": ids, "rooms": rooms, "side": side, "Price": price.round(2), "Sold": sold})


@pytest.fixture
def folder(flats, tmp_path, monkeypatch):
    """The working folder, with flats.csv and a saved model of each outcome."""
    monkeypatch.chdir(tmp_path)
    flats.to_csv("flats.csv", index=False)
    rows = flats[["rooms", "side"]]
    for name, last, y in [
        ("price", LinearRegression(), 100 * flats["rooms"] + 50 * (flats["side"] == "north")),
        ("sold", LogisticRegression(), (flats["Sold"] == "Yes").astype(int)),
    ]:
        steps = make_column_transformer((OneHotEncoder(), ["side"]), remainder="passthrough")
        joblib.dump(make_pipeline(steps, last).fit(rows, y), f"{name}.joblib")
    return tmp_path


@pytest.fixture
def run(folder):
    return lambda line: CliRunner().invoke(main, line, catch_exceptions=False)


@pytest.fixture
def run_json(run):
    def parsed(line):
        result = run(f"{line} --json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout, parse_constant=pytest.fail)

    return parsed
