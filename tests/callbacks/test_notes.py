import numpy as np
import pandas as pd
import pytest

import paribus
from paribus.callbacks.cards import CARDS


@pytest.fixture(scope="module")
def visits():
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(100), 6)
    table = pd.DataFrame({"dose": rng.random(600)}, index=pd.Index(patient, name="patient"))
    y = table["dose"].to_numpy() + rng.normal(size=100)[patient] + rng.normal(0, 0.2, 600)
    return table, y


def explainer_of(table, y, **settings):
    return paribus.Explainer(lambda rows: rows["dose"], table, y, reference="held-out", **settings)


def test_one_link_key_undoes_found_groups(page_of, visits):
    page = page_of(paribus.create_app(explainer_of(*visits)))
    checks = page.open("?row=0&figures=1").content["checks"]
    assert "same 'patient'" in checks and "Treat the rows as independent" in checks
    assert "from 50 different groups" in checks

    checks = page.open("?row=0&figures=1&independent=1").content["checks"]
    independent = explainer_of(*visits, groups=False)
    assert independent.diagnose(independent.row(0)).verdict.checks["bias"].message in checks
    assert "Look for groups again" in checks and "different groups" not in checks
    assert "interval" in page.repainted


def test_given_groups_cannot_be_undone(page_of, visits):
    table, y = visits
    page = page_of(paribus.create_app(explainer_of(table, y, groups=table.index.to_numpy())))
    checks = page.open("?row=0&figures=1&independent=1").content["checks"]
    assert "form 100 groups" in checks and "independent" not in checks


def test_figures_are_one_step_down(page):
    assert "mean distance" not in page.open("?row=0").content["checks"]
    assert "mean distance" in page.open("?row=0&figures=1").content["checks"]
    assert "profiles" not in page.repainted


def test_whatever_follows_the_residuals_follows_the_choice_about_groups():
    stale = [
        card.name for card in CARDS if {"reference", "independent"} & set(card.depends_on) == {"reference"}
    ]
    assert not stale


def test_a_report_does_not_give_away_a_mistyped_outcome(page_of, visits, tmp_path):
    table, y = visits
    explainer = explainer_of(table, np.where(np.arange(600) == 321, 987654, y))
    assert "987654 in row 321" in page_of(paribus.create_app(explainer)).open("?row=0").content["notes"]
    paribus.report(explainer, explainer.row(0), tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text()
    assert "may be a mistake in the data" in report and "in row 321" not in report
