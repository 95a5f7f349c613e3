import json

import joblib
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.linear_model import LinearRegression

import paribus
from paribus.cli import main
from paribus.review_file.keys import KEYS

#: People store these files. This one must open, with the same meaning, in every later release.
VERSION_1 = """
version = 1
title = "Houses"
data = "tables/houses.csv"
target = "price"
id = "ref"
groups = false
weights = "count"
threshold = 90000
decision = ["Standard", "Premium"]
k = 20
separator = ";"
missing = ["age=-1"]

[[models]]
path = "log.joblib"
label = "Log price"
transform = "log"
reference = "held-out"

[[models]]
path = "plain.joblib"
reference = "training"

[columns.price]
label = "Sale price"
unit = "$"

[columns."ground floor"]
label = "Ground floor"
unit = "m²"
limit = [30, inf]

[columns.attic]
limit = "up"

[columns.total]
derived = "`ground floor` + attic"
"""


@pytest.fixture
def folder(tmp_path):
    rng = np.random.default_rng(0)
    houses = pd.DataFrame(rng.integers(20, 120, (300, 3)), columns=["ground floor", "attic", "age"])
    houses["total"] = houses["ground floor"] + houses["attic"]
    price = np.exp(11 + houses["total"] / 300 + rng.normal(0, 0.1, 300)).round()
    read = houses[["attic", "total"]]
    joblib.dump(LinearRegression().fit(read, np.log(price)), tmp_path / "log.joblib")
    joblib.dump(LinearRegression().fit(read, price), tmp_path / "plain.joblib")
    houses.loc[5, "age"] = -1
    (tmp_path / "tables").mkdir()
    houses = houses.assign(price=price, ref=[f"H{i}" for i in range(300)], count=rng.integers(1, 4, 300))
    houses.to_csv(tmp_path / "tables" / "houses.csv", sep=";", index=False)
    (tmp_path / "review.toml").write_text(VERSION_1, encoding="utf-8")
    return tmp_path


def diagnosed(*arguments):
    result = CliRunner().invoke(main, ["diagnose", *map(str, arguments), "--row", "H3", "--json"])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_a_file_of_version_1_opens_whole(folder):
    review = paribus.open_review(folder / "review.toml")
    log, plain = (one.context for one in review.explainers)
    assert (review.title, review.labels, review.ids[3]) == ("Houses", ["Log price", "plain"], "H3")
    assert (log.reference, plain.reference) == ("held-out", "training")
    assert log.reference_predictions.mean() == pytest.approx(plain.reference_predictions.mean(), rel=0.02)
    assert (log.target.label, log.target.unit, log.target.decision.word_for(9e4)) == (
        "Sale price",
        "$",
        "Premium",
    )
    assert log.table.names == ["attic", "ground floor"] and log.table.columns["ground floor"].unit == "m²"
    assert {name: limit.text for name, limit in log.limits.items()} == {"ground floor": "30..", "attic": "up"}
    assert log.sampling.weights.max() == 3 and not log.sampling.detects_groups
    assert log.unread["age"].isna().sum() == 1


def test_options_win_over_the_file_and_can_say_the_same(folder, monkeypatch):
    from_file = diagnosed(folder / "review.toml")
    assert from_file["threshold"] == 90000 and len(from_file["neighbours"]) == 20
    changed = diagnosed(folder / "review.toml", "--threshold", "1e5", "-k", 30, "--reference", "training")
    assert changed["threshold"] == 1e5 and len(changed["neighbours"]) == 30
    assert changed["interval"] != from_file["interval"]
    monkeypatch.chdir(folder / "tables")
    options = "--target price --id ref --model ../log.joblib --transform log --reference held-out -k 20"
    typed = diagnosed(
        "houses.csv", *options.split(), "--weights", "count", "--derived", "total = `ground floor` + attic"
    )
    assert (typed["prediction"], typed["interval"]) == (from_file["prediction"], from_file["interval"])


def test_every_option_about_the_inputs_is_a_key():
    options = {one.opts[-1].lstrip("-").replace("-", "_") for one in main.commands["serve"].params}
    about_columns, of_the_server = {"limit", "derived", "label", "unit"}, {"port", "host", "no_browser"}
    assert options - about_columns - of_the_server - {"model", "no_groups"} <= set(KEYS)


def test_settings_follow_a_model_that_spells_the_columns_otherwise(folder):
    table = folder / "tables" / "houses.csv"
    before = paribus.open_review(folder / "review.toml").explainers[0]
    table.write_text(table.read_text().replace("attic", "ATTIC").replace("total", "Total"))
    (folder / "review.toml").write_text(VERSION_1.replace("+ attic", "+ ATTIC"), encoding="utf-8")
    after = paribus.open_review(folder / "review.toml").explainers[0]
    case = {"attic": 30, "ground floor": 50}
    assert after.predict(case) == before.predict(case) and after.context.limits["attic"].text == "up"


def test_without_a_model_the_baselines_take_the_transform_and_the_derived_column(folder):
    text = 'data = "tables/houses.csv"\ntarget = "price"\ntransform = "log"\nid = "ref"\n'
    (folder / "own.toml").write_text(text + '[columns.share]\nderived = "attic / total"\n')
    for explainer in paribus.open_review(folder / "own.toml").explainers:
        assert "share" in explainer.context.table.derived
        assert np.abs(explainer.context.residuals.differences).mean() < 0.12 * explainer.context.y.mean()


def test_a_models_module_is_found_beside_the_file(folder):
    (folder / "house_rules.py").write_text("def price(rows):\n    return 900 * rows['total']\n")
    text = 'data = "tables/houses.csv"\ntarget = "price"\n[[models]]\npath = "house_rules:price"'
    (folder / "own.toml").write_text(text, encoding="utf-8-sig")
    explainer = paribus.open_review(folder / "own.toml").explainers[0]
    assert explainer.predict(explainer.row(0))[0] == 900 * explainer.row(0)["total"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("threshold =", "treshold =", "no key 'treshold'. Did you mean 'threshold'. The keys are 'version'"),
        ('limit = "up"', "threshold = 2", r"under \[columns.attic\]. Move it above .* 'label', 'unit'"),
        ("90000", '"high"', "threshold must be a number such as 0.2, not 'high'"),
        ('"training"', '"seen"', 'must be "held-out" or "training"'),
        ("version = 1", "version = 2", "version 2, but this Paribus reads 1"),
        ('"Houses"', "Houses", "not valid TOML.*line 3"),
        ("tables/", "", "relative to its folder"),
        ("columns.attic", "columns.loft", "no column 'loft'"),
        ('path = "plain.joblib"', "", "needs a line such as path"),
        ('target = "price"', "", 'target = "NAME" in review.toml'),
    ],
)
def test_a_mistake_is_named(folder, old, new, cause):
    (folder / "review.toml").write_text(VERSION_1.replace(old, new), encoding="utf-8")
    with pytest.raises(paribus.ParibusError, match=cause):
        paribus.open_review(folder / "review.toml")


def test_the_review_file_is_never_overwritten(folder):
    file = str(folder / "review.toml")
    result = CliRunner().invoke(main, ["report", file, "--row", "H3", "-o", file])
    assert result.exit_code == 2 and "one of the inputs" in result.output


def test_repeated_rows_make_a_pack_and_none_a_report_on_the_model(folder):
    def run(command, *options):
        return CliRunner().invoke(main, [command, str(folder / "review.toml"), *map(str, options)])

    assert run("report", "--row", "H3", "--row", "H41", "-o", folder / "pack.html").exit_code == 0
    pack = (folder / "pack.html").read_text("utf-8")
    assert "1. ref H3<" in pack and "2. ref H41<" in pack and "RMSE" not in pack
    assert run("report", "-o", folder / "model.html").exit_code == 0
    assert "RMSE" in (folder / "model.html").read_text("utf-8")
    assert "Give one --row" in run("diagnose", "--row", "H3", "--row", "H41").output
