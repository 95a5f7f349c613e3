import json
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

import paribus
from paribus.callbacks.model_links import rows_decided, rows_meeting, rows_predicted
from paribus.callbacks.page_results import PageResults
from paribus.callbacks.review import Review
from paribus.callbacks.workspace import Workspace
from paribus.components.view import View
from paribus.explain_core.whole_model.actual_vs_predicted import grouping_columns

ROWS = 900
RNG = np.random.default_rng(0)
READ = pd.DataFrame({"a": RNG.normal(size=ROWS), "kids": RNG.integers(0, 4, ROWS)})
TABLE = READ.assign(
    tribe=RNG.choice(
        ["Hillfolk", 'a | "b"', "<b>Sea</b>", "Rare", None], ROWS, p=[0.4, 0.3, 0.25, 0.01, 0.04]
    ),
    opened=pd.Timestamp("2020-01-01") + pd.to_timedelta(RNG.integers(0, 10**8, ROWS), unit="s"),
    waited=pd.to_timedelta(RNG.integers(0, 10**7, ROWS), unit="s"),
    income=np.where(RNG.random(ROWS) < 0.1, np.nan, RNG.lognormal(size=ROWS)).astype("float32"),
    member=RNG.random(ROWS) < 0.5,
    ref=[f"secret-{row}" for row in range(ROWS)],
)
AMOUNT = pd.Series(READ["a"] + RNG.normal(size=ROWS) + 1.5 * (TABLE["tribe"] == "Hillfolk"), name="y")


def explainer_of(y, reference="held-out", **settings):
    model = LinearRegression() if y.dtype.kind == "f" else LogisticRegression()
    known = y.where(np.arange(ROWS) % 20 > 0) if y.dtype.kind != "b" else y
    return paribus.Explainer(model.fit(READ, y), TABLE, known, reference=reference, **settings)


def listed(results, change):
    filters = [
        (key.removeprefix("filter:"), text)
        for key, text in change.items()
        if key.startswith("filter:") and text
    ]
    listing = results.row_table.listing("row", filters)
    assert not listing.errors
    return listing.positions.tolist()


@pytest.mark.parametrize(
    ("y", "reference"),
    [
        (AMOUNT, "held-out"),
        (AMOUNT > 1, "training"),
        ((AMOUNT > 1).astype(int), "held-out"),
        ((AMOUNT > 1).map({True: "bad", False: "good"}), "held-out"),
    ],
)
def test_each_figure_links_to_exactly_its_rows(y, reference):
    results = PageResults(Workspace(Review([explainer_of(y, reference)])), View())
    explainer = results.explainer
    for name in grouping_columns(explainer.context):
        for one in explainer.actual_vs_predicted(name).groups:
            assert listed(results, rows_meeting(results, [one.subset])) == one.rows.tolist(), (name, one)
    for band in explainer.actual_vs_predicted().groups:
        assert listed(results, rows_predicted(results, *band.subset.bounds)) == band.rows.tolist()
    assert explainer.scan().spots
    for spot in explainer.scan().spots:
        assert listed(results, rows_meeting(results, spot.conditions)) == spot.rows.tolist()
    cells = [
        [
            len(listed(results, rows_decided(results, 0.35, above=above, positive=positive)))
            for above in (False, True)
        ]
        for positive in (False, True)
    ]
    assert cells == explainer.performance(0.35).confusion.to_numpy().tolist()


def test_the_tab_opens_on_the_column_that_is_off_and_follows_the_threshold(page_of):
    page = page_of(paribus.create_app(explainer_of(AMOUNT > 1, time="opened"))).open("tab=spots")
    assert "Hillfolk has" in page.content["groups"]
    assert "2021Q1" in page.content["periods"]
    assert "In columns that the model doesn't read" in page.content["spots"]
    assert not any("secret" in page.content[name] for name in ("groups", "spots"))
    page.open(urlencode({"tab": "spots", "threshold": "30%", "group": "member"}))
    assert {"groups", "decisions"} <= page.repainted
    assert not {"performance", "calibration", "spots"} & page.repainted
    assert "Hillfolk" not in page.content["groups"]
    assert "each side of 30%" in page.content["decisions"]
    assert "no column 'ref' to group by" in page.open("tab=spots&group=ref").content["groups"]


def test_a_number_has_no_decisions_until_it_has_a_threshold(page_of):
    page = page_of(paribus.create_app(explainer_of(AMOUNT))).open("tab=spots")
    assert json.loads(page.content["decisions"])["children"] == []
    assert "or more" in page.open("tab=spots&threshold=1.5").content["decisions"]


def test_a_default_report_names_unread_columns_but_none_of_their_values(tmp_path):
    explainer = explainer_of(AMOUNT > 1)

    def written(obs, **options):
        paribus.report(explainer, obs, tmp_path / "report.html", **options)
        return (tmp_path / "report.html").read_text("utf-8").partition("<script>")[0]

    default = written(None)
    assert all(
        title in default for title in ("How good the model is", "Group by group", "Where the model is weak")
    )
    assert "some values of &#x27;tribe&#x27;" in default
    assert "Hillfolk" not in default
    assert "Hillfolk" in written(None, with_rows=True)
    assert "How good the model is" not in written(explainer.row(1))
