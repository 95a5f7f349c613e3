"""The cards agree with each other on units, and the reasons agree with the decision."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import paribus
from paribus.explain_core.models.amounts import amounts
from paribus.explain_core.models.target import Target


@pytest.fixture(scope="module")
def policies():
    rng = np.random.default_rng(0)
    return pd.DataFrame({"power": rng.integers(0, 101, 1000), "bonus": rng.integers(0, 101, 1000)})


def premium(rows):
    return 200.13 + rows["power"] - rows["bonus"]


def explain(policies, shift=0, **options):
    y = premium(policies) + shift + np.random.default_rng(1).normal(0, 30, len(policies))
    options |= {"reference": "held-out", "units": {"cost": "$"}}
    return paribus.Explainer(premium, policies, y.rename("cost"), **options)


def test_every_amount_of_a_report_has_its_unit(policies, tmp_path):
    explainer = explain(policies, threshold=180)
    paribus.report(explainer, explainer.row(0), tmp_path / "r.html", with_model=True)
    text = re.sub(r"<[^>]+>", "", (tmp_path / "r.html").read_text("utf-8"))
    for pattern in (
        r"90% range: \$\d+ to \$\d+",
        r"Observed: \$\d+",
        r"To take it (below|up to) \$180:",
        r"\$\d+ \([+−]\$[\d.]+\)",
        r"RMSE\$\d+",
    ):
        assert re.search(pattern, text), pattern


def test_money_is_whole_or_has_two_decimals():
    dollars = Target("value", unit="$")
    assert amounts(dollars, 126.13, 28.8, 12_000.4) == ["$126", "$28.80", "$12,000"]
    assert amounts(dollars, 126.1, 126.4) == ["$126.10", "$126.40"]


@pytest.mark.parametrize(
    ("threshold", "power", "bonus", "start"),
    [
        (150, 70, 90, r"Raised most by power \(\+\$.*though bonus .* keeps it below the average of \$"),
        (250, 90, 70, r"Lowered most by bonus \(−\$.*though power .* keeps it above the average of \$"),
        (150, 40, 60, "No value raises it: it is below the average"),
        (190, 70, 90, "Mostly because of bonus"),
    ],
)
def test_what_opposes_the_decision_is_never_given_as_its_reason(policies, threshold, power, bonus, start):
    found = explain(policies, threshold=threshold).contributions({"power": power, "bonus": bonus})
    assert re.match(start, found.summary)


def test_a_model_that_is_off_everywhere_is_said_to_be(policies):
    assert "Over all rows" not in explain(policies).actual_vs_predicted().summary
    explainer = explain(policies, shift=6)
    assert explainer.actual_vs_predicted().summary.startswith("Over all rows, predictions run too low: $2")


def test_thresholds_and_limits_are_typed_as_the_page_writes_them(policies, page_of):
    units = {"cost": "$", "power": "kW"}
    explainer = paribus.Explainer(premium, policies, premium(policies).rename("cost"), units=units)
    page = page_of(paribus.create_app(explainer))
    assert "about the median prediction" in page.open("row=0").content["flips"]
    link = "row=0&set.power=90&set.bonus=50&threshold=$1,200&limit.power=10 kW..95 kW"
    content = page.open(link).content
    assert "below the $1,200 limit" in content["decision"]
    assert "can't be read" not in content["flips"] and "about the median" not in content["flips"]
    assert "above the $200.50 limit" in page.open(link.replace("$1,200", "200,5")).content["decision"]


def test_a_default_report_says_whose_groups_it_leaves_out(policies, tmp_path):
    model = LinearRegression().fit(policies, premium(policies))
    table = policies.assign(region=["north", "south"] * 500)
    explainer = paribus.Explainer(model, table, premium(table) + np.cos(table.index), reference="held-out")
    text = html.unescape(paribus.report(explainer, None, tmp_path / "r.html").read_text("utf-8"))
    assert "The groups by 'region', which the model doesn't read, show only" in text
