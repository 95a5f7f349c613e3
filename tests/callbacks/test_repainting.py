"""A page painted change by change equals one painted fresh by a server with empty caches."""

import random
from dataclasses import replace
from unittest.mock import patch
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import paribus
from paribus.callbacks import painter
from paribus.callbacks.cards import CARDS
from paribus.callbacks.dependencies import EVERYTHING, SOURCE
from paribus.callbacks.review import Review
from paribus.callbacks.uploads import Uploads
from paribus.components.link_reader import LinkReader
from paribus.components.view import TABS, parse_view
from paribus.web.factory import build
from paribus.web.settings import Settings


def discovered_choices():
    """For each field of the view, parts of a link that change it. Found by watching `parse_view` read."""
    guesses = {
        "flag": lambda key: [f"{key}=1"],
        "choice": lambda key, options, *_: [f"{key}={option}" for option in options],
        "whole": lambda key, default, low, high: [f"{key}={default + (1 if default < high else -1)}"],
        "text": lambda key: [f"{key}=a", f"{key}=1"],
        "texts": lambda key: [f"{key}=a"],
        "under": lambda prefix: [f"{prefix}a=1", f"{prefix}a=fixed"],
    }
    parts = []
    for method, guess in guesses.items():
        with patch.object(LinkReader, method, autospec=True, side_effect=getattr(LinkReader, method)) as spy:
            parse_view("")
        parts += [part for call in spy.call_args_list for part in guess(*call.args[1:])]
    views = {part: parse_view(part) for part in parts}
    return {
        name: [
            "",
            *{getattr(view, name): part for part, view in views.items() if differs(view, name)}.values(),
        ]
        for name in EVERYTHING
    }


def differs(view, name):
    return getattr(view, name) != getattr(parse_view(""), name)


#: Parts of a link that set each field of the view. A walk starts from the first of each.
#: A new field needs a line here only if its values can't be guessed.
CHOICES = discovered_choices() | {
    "tab": [f"tab={tab}" for tab in TABS],
    "case": ["row=3", "row=8", "row=8&set.a=0.5", "find=%2311", "example=Typical", "new.a=1", ""],
    "pins": ["", "pin.1=row%3D5", "pin.1=row%3D5%26set.b%3D2&name.1=Five"],
    "model": ["", "model=linear"],
    "overlays": ["", "with=linear&with=tree"],
    "target_class": ["", "class=1"],
    "reference": ["reference=held-out", "reference.tree=training", ""],
    "k": ["k=12", "k=20"],
    "metric": ["", "metric=weighted", "metric=auto"],
    "distance_variables": ["", "by=a&by=c"],
    "variables": ["var=a&var=b", "var=m", ""],
    "points": ["points=5", "points=9"],
    "threshold": ["", "threshold=20%25", "threshold=much"],
    "group": ["", "group=b", "group=nothing"],
    "x": ["", "x=c"],
    "y": ["", "y=d"],
    "sort": ["", "sort=-.l"],
    "filters": ["", urlencode({"filter:.a": ">0"})],
    "fraction_filters": ["", urlencode({"where:prediction": ">0.1"})],
    "upload": ["", "data=file"],
    "target": ["target=y", "target=z"],
    "id_column": ["", "id=code"],
    "reading": ["", "read.skip=2"],
    "width": ["", "width=500"],  # not a key of the link: `show` passes it on
    "problems": ["", "pin.9=row%3D1&records=maybe"],
}
del CHOICES["k_is_default"]  # the choices for k cover it
START = {name: parts[0] for name, parts in CHOICES.items()}

# More variables than forms and tables list in the file's order, and three classes.
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.normal(size=(120, 13)).round(2), columns=list("abcdefghijklm"))
TABLE["b"] = RNG.integers(0, 3, 120)
Y = pd.Series(np.digitize(TABLE["a"] + TABLE["c"] + RNG.normal(size=120), [-0.7, 0.7]), name="y")
EXPLAINERS = [
    paribus.Explainer(model.fit(TABLE, Y), TABLE, Y, label=label)
    for label, model in {
        "tree": DecisionTreeClassifier(max_depth=3, random_state=0),
        "linear": LogisticRegression(),
    }.items()
]
EXAMPLES = {"Typical": TABLE.iloc[0].to_dict() | {"a": 0.1}}


@pytest.fixture
def new_page(page_of, monkeypatch):
    """Makes a page on a new server, which holds one upload. Its title shows how it was read."""
    monkeypatch.setattr("secrets.token_urlsafe", lambda _: "file")
    # The tree walk's last digits may differ from the model's own, and it loads at no fixed time.
    monkeypatch.setattr(type(EXPLAINERS[0].context.predictor), "postpone_walk", lambda _: None)

    def make():
        uploads = Uploads(
            lambda _, on_note, **options: pd.DataFrame(columns=[repr(options)]),
            lambda table, *chosen, **more: Review(EXPLAINERS, repr((list(table), chosen, more)), EXAMPLES),
        )
        page = page_of(build(Review(EXPLAINERS, examples=EXAMPLES), Settings(), uploads))
        page.client.post("/_paribus/upload", data="a", headers={"X-File-Name": "a.csv"})
        return page

    return make


def show(page, parts):
    page.width = 500 if parts["width"] else 900
    page.open("&".join(parts.values()))
    assert not page.reply["stale"] and not page.reply["empty"] and not page.failed
    return {slot: page.content[slot] for slot in page.reply["wanted"]}


def differences(new_page, page, parts):
    shown, fresh = show(page, parts), show(new_page(), parts)
    return {slot for slot in shown | fresh if shown.get(slot) != fresh.get(slot)}


def test_every_field_of_the_view_has_choices():
    for name in set(CHOICES) - {"width"}:
        values = {getattr(parse_view(part), name) for part in CHOICES[name]}
        assert len(values) == len(CHOICES[name]) > 1, f"Add parts of a link for {name} to CHOICES."


@pytest.mark.parametrize("tab", TABS)
def test_a_random_walk_through_every_field(new_page, tab):
    """The walk stays on one tab, so that each of its cards meets a change of each field by itself."""
    rng, page = random.Random(tab), new_page()
    parts = START | {"tab": f"tab={tab}"}
    show(page, parts)
    names = sorted(set(CHOICES) - {"tab"}) if tab != "own" else list(SOURCE)
    for name in rng.sample(names, len(names)):
        changed = parts | {name: rng.choice([part for part in CHOICES[name] if part != parts[name]])}
        assert not differences(new_page, page, changed), f"after {name} changed in {changed}"
        # These changes hide others, such as k while the neighbours are hidden, so they are undone.
        if name in ("alone", "reference", "threshold", "distance_variables"):
            show(page, parts)
        else:
            parts = changed


def test_a_random_walk_across_tabs(new_page):
    rng, page, parts = random.Random(0), new_page(), START | {"upload": "data=file"}
    for _ in range(20):
        parts = parts | {name: rng.choice(CHOICES[name]) for name in ["tab", *rng.sample(sorted(CHOICES), 2)]}
        assert not differences(new_page, page, parts), parts


@pytest.mark.parametrize(("name", "left_out"), [("fidelity", "k"), ("pair", "surface")])
def test_the_walk_finds_a_dependency_that_is_left_out(new_page, monkeypatch, name, left_out):
    (card,) = (card for card in CARDS if card.name == name)
    broken = replace(card, depends_on=tuple(field for field in card.depends_on if field != left_out))
    monkeypatch.setattr(painter, "CARDS", [broken if one is card else one for one in CARDS])
    with pytest.raises(AssertionError, match=f"after {left_out} changed"):
        test_a_random_walk_through_every_field(new_page, card.place)
