import json

import joblib
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.linear_model import LogisticRegression

import paribus
from paribus.cli import main


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("loans")
    table = pd.DataFrame(rng.normal(size=(1200, 2)).round(3), columns=["a", "b"])
    table = table.assign(region=rng.choice(["north", "south"], 1200), ref=[f"L{row}" for row in range(1200)])
    table["late"] = (table["a"] + 1.5 * (table["region"] == "south") + rng.normal(size=1200) > 1).astype(int)
    table.to_csv(folder / "loans.csv", index=False)
    models = {name: LogisticRegression().fit(table[[name]], table["late"]) for name in "ab"}
    for name, model in models.items():
        joblib.dump(model, folder / f"{name}.joblib")
    arguments = [folder / "loans.csv", "--target", "late", "--reference", "held-out", "--threshold", "30%"]
    arguments += [part for name in models for part in ("--model", folder / f"{name}.joblib")]
    explainer = paribus.Explainer(models["a"], table, table["late"], reference="held-out", threshold=0.3)
    return ["scan", *map(str, arguments)], explainer


def test_the_json_has_pythons_figures(files):
    arguments, explainer = files
    found = json.loads(CliRunner().invoke(main, [*arguments, "--json"]).stdout)
    pairs = [
        (found["performance"], explainer.performance()),
        (found["calibration"], explainer.actual_vs_predicted()),
        (found["groups"]["region"], explainer.actual_vs_predicted("region")),
    ]
    for records, result in pairs:
        numbers = result.frame().select_dtypes("number")
        np.testing.assert_allclose(pd.DataFrame(records)[list(numbers)].astype(float), numbers)
    assert [spot["rule"] for spot in found["spots"]] == [spot.rule for spot in explainer.scan().spots]
    assert found["columns"] == {"variables": ["a"], "unread": ["b", "region"], "left_out": {"ref": "an id"}}
    assert (
        found["confusion"]["positive"]["above"] == explainer.performance().confusion.loc["positive", "above"]
    )
    assert found["comparison"]["best"] == "a"


def test_the_text_has_each_part_and_the_chosen_column(files):
    arguments, explainer = files
    text = " ".join(CliRunner().invoke(main, [*arguments, "--by", "B"]).stdout.split())
    for part in (
        explainer.performance()["auc"].text,
        "By b, which",
        'region is "south"',
        "a does better on all",
    ):
        assert part in text
    assert "By region" not in text
    assert "region" in CliRunner().invoke(main, [*arguments, "--by", "race"]).stderr
