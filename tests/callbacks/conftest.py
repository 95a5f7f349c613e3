"""The page's one callback, asked as the browser asks it, but without a browser."""

import json

import numpy as np
import pandas as pd
import pytest

import paribus
from paribus.callbacks.install import SLOTS


class Page:
    def __init__(self, app):
        self.client = app.server.test_client()
        (self._output,) = [key for key in app.callback_map if "reply.data" in key]
        self.painted, self.content, self.rounds = {}, {}, []
        self.failed, self.width = set(), 900

    def open(self, query):
        """Asks until nothing is wanted. `rounds` lists the slots that each reply filled."""
        self.rounds = []
        self.painted = {slot: key for slot, key in self.painted.items() if slot not in self.failed}
        self.failed = set()
        for _ in range(30):
            self.ask(query)
            if self.reply["wanted"].items() <= self.painted.items():
                return self
        raise AssertionError("The page never settled.")

    def ask(self, query, **more):
        """One request, and its reply."""
        request = {"query": query, "width": self.width, "page": "a", "painted": self.painted} | more
        outputs = [{"id": slot, "property": "children"} for slot in SLOTS]
        body = {
            "output": self._output,
            "outputs": [{"id": "reply", "property": "data"}, *outputs],
            "inputs": [{"id": "request", "property": "data", "value": request}],
            "changedPropIds": ["request.data"],
        }
        slots = self.client.post("/_dash-update-component", json=body).json["response"]
        self.reply = slots.pop("reply")["data"]
        self.painted |= self.reply.get("sent", {})
        self.failed |= set(self.reply.get("failed", ()))
        self.content |= {slot: json.dumps(value, ensure_ascii=False) for slot, value in slots.items()}
        self.rounds.append(set(slots))
        return self.reply

    @property
    def repainted(self):
        return set().union(*self.rounds)


@pytest.fixture(scope="session")
def page_of():
    return Page


@pytest.fixture(scope="session")
def people():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 80, 300),
            "pay": rng.uniform(1000, 9000, 300).round(3),
            "team": rng.choice(["=cmd()", "<b>ops</b>"], 300),
            "name": [f"Surname{number % 100:03}" for number in range(300)],
        },
        index=pd.Index([f"secret-{number}" for number in range(300)], name="staff"),
    )
    return table, pd.Series(table["age"] + rng.normal(size=300), name="score")


@pytest.fixture
def calls():
    """The size of each call of the model."""
    return []


@pytest.fixture
def explainer(people, calls):
    def model(rows):
        calls.append(len(rows))
        if (rows["age"] > 150).any():
            raise RuntimeError("nobody is that old")
        return rows["age"] + 30.0 * (rows["name"] < "Surname010")

    return paribus.Explainer(model, *people, reference="held-out")


@pytest.fixture
def page(explainer):
    return Page(paribus.create_app(explainer))
