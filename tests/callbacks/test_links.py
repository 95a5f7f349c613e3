import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import paribus
from paribus.components.view import Case, Pin, View, parse_view

# People keep links. This one must open as the same view in every later release.
SAVED = (
    "row=12&set.age=30&set.a+b=&order=error&pin.1=example%3DHenry%26set.age%3D8&name.1=Young&model=B&with=A"
    "&class=no&classes=1&reference=training&k=20&metric=weighted&by=age&by=fare&var=age&var=class"
    "&grid=quantile&points=31&range=98&bars=1&centred=1&alone=1&threshold=30%25&tab=pair&x=age&y=fare"
    "&surface=1&sort=-.age&page=2&where%3A.age=%3E30&note=Hello&records=1&data=key&target=y&id=code"
    "&read.decimal=%2C"
)


def test_a_saved_link_opens_whole():
    assert parse_view(SAVED) == View(
        tab="pair",
        case=Case(row="12", edits=(("age", "30"), ("a b", ""))),
        order="error",
        pins=(Pin("1", "Young", Case(example="Henry", edits=(("age", "8"),))),),
        model="B",
        overlays=("A",),
        target_class="no",
        all_classes=True,
        reference=(("", "training"),),
        k=20,
        metric="weighted",
        distance_variables=("age", "fare"),
        variables=("age", "class"),
        grid="quantile",
        points=31,
        range="98",
        bars=True,
        centred=True,
        alone=True,
        threshold="30%",
        x="age",
        y="fare",
        surface=True,
        sort="-.age",
        page=2,
        fraction_filters=((".age", ">30"),),
        note="Hello",
        with_rows=True,
        upload="key",
        target="y",
        id_column="code",
        reading=(("decimal", ","),),
    )


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("k=-5", "k must be a whole number from 1 to 1,000, not '-5'"),
        ("k=" + "9" * 5000, "k must be"),
        ("points=5000", "2 to 1,001"),
        ("metric=cosine", "'gower'"),
        ("&".join(f"pin.{slot}=row%3D{slot}" for slot in range(20)), "at most 8 pinned"),
        ("note=" + "x" * 40_000, "longer than"),
        ("model=other", "no model 'other'"),
        ("var=height", "no variable 'height'"),
        ("class=yes", "regression"),
        ("data=abc", "uploads are off"),
        ("row=300", "no row '300'"),
        ("set.height=2", "no variable 'height'"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_link_is_refused_by_name(page, query, said):
    assert said in page.open(query).content["notice"]


def test_too_many_points_are_refused_before_they_are_computed(page, calls):
    assert "Lower one of them" in page.open("k=300&points=1001").content["profiles"]
    assert max(calls) < 5_000


KEYS = [pair.split("=")[0] for pair in SAVED.split("&") if not pair.startswith("data")]
VALUES = [
    "",
    "0",
    "1",
    "-1",
    "7",
    "age",
    "team",
    ".age",
    "nan",
    "1e999",
    "%00",
    "%ED%A0%80",
    "rows",
    "spots",
    "٣",
]


def test_no_link_breaks_the_page(page):
    @settings(derandomize=True, deadline=None, max_examples=60)
    @given(st.dictionaries(st.sampled_from(KEYS), st.sampled_from(VALUES), max_size=6))
    def check(pairs):
        page.open("&".join(f"{key}={value}" for key, value in pairs.items()))
        assert "Something went wrong" not in str(page.content)

    check()


def test_a_wide_table_starts_with_the_automatic_distance_and_old_links_keep_gower(page_of):
    table = pd.DataFrame(np.random.default_rng(0).random((80, 12))).add_prefix("x")
    page = page_of(paribus.create_app(paribus.Explainer(lambda rows: rows["x0"], table)))
    assert page.client.get("/").location == "?metric=auto"
    assert page.client.get("/?row=3").status_code == 200
    assert "all variables alike" in page.open("row=3").content["neighbours"]
    assert "how much the model uses" in page.open("row=3&metric=auto").content["neighbours"]
