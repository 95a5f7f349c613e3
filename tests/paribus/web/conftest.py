"""Real servers, on loopback addresses only."""

import numpy as np
import pandas as pd
import pytest
import requests
from dash import ALL, Input, Output, State

import paribus


@pytest.fixture(autouse=True)
def _no_deployment_settings(monkeypatch):
    for name in ("PARIBUS_TOKEN", "PARIBUS_TRUSTED_HOSTS", "PARIBUS_PREFIX"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def token():
    return "a-token-made-for-these-tests"


@pytest.fixture(scope="session")
def explainer():
    rng = np.random.default_rng(0)
    flats = pd.DataFrame({"rooms": rng.integers(1, 6, 80), "floor": rng.integers(0, 9, 80)})
    price = 100 * flats["rooms"] + rng.normal(size=80)
    return paribus.Explainer(lambda rows: 100 * rows["rooms"], flats, price, reference="held-out")


@pytest.fixture
def client_for(explainer):
    """Makes a client of the dashboard, with one callback added whose answer is known."""

    def make(**settings):
        app = paribus.create_app(explainer, **settings)

        @app.callback(Output("ratio", "title"), Input("top", "value"), State({"part": ALL}, "value"))
        def ratio(top, parts):
            if top < 0:
                raise paribus.ParibusError("The top must be positive.")
            return top / sum(parts)

        return app.server.test_client()

    return make


@pytest.fixture
def call():
    """A request for that callback, whose answer is 3."""
    return {
        "output": "ratio.title",
        "outputs": {"id": "ratio", "property": "title"},
        "inputs": [{"id": "top", "property": "value", "value": 6}],
        "state": [[{"id": {"part": 0}, "property": "value", "value": 2}]],
        "changedPropIds": ["top.value"],
    }


@pytest.fixture
def page_call():
    """Makes the request that the page at an address sends first."""

    def make(web, url):
        callbacks = web.get(url + "_dash-dependencies").json()
        (own,) = (one for one in callbacks if one["inputs"] == [{"id": "request", "property": "data"}])
        outputs = [name.split(".") for name in own["output"].strip(".").split("...")]
        request = {"query": "row=3&k=20", "width": 1000, "page": "test", "painted": {}}
        return {
            "output": own["output"],
            "outputs": [{"id": name, "property": part} for name, part in outputs],
            "inputs": [own["inputs"][0] | {"value": request}],
        }

    return make


@pytest.fixture
def web():
    with requests.Session() as session:
        session.trust_env = False  # no proxy from the environment
        yield session
