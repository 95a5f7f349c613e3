import os
import socket
import subprocess
import time

import numpy as np
import pandas as pd
import pytest

ROWS = 300


@pytest.fixture
def flats():
    """Text with gaps, a name with a space, whole numbers that are levels, and a measure."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "floor area": rng.normal(60, 15, ROWS).round(1),
            "district": pd.Series(rng.choice(["Wola", "Ochota", "Praga", "Bemowo"], ROWS)),
            "zone": rng.choice([10, 20, 50], ROWS),
            "rooms": rng.integers(1, 6, ROWS),
        }
    )


@pytest.fixture
def price(flats):
    effect = flats["district"].map({"Wola": 30, "Ochota": 10, "Praga": -20, "Bemowo": 0}).astype(float)
    noise = np.random.default_rng(1).normal(0, 5, ROWS)
    return (flats["floor area"] + effect + 15 * (flats["zone"] == 20) + noise).rename("price")


@pytest.fixture
def dear(price):
    return (price > price.median()).astype(int).rename("dear")


@pytest.fixture
def band(price):
    return pd.Series(pd.qcut(price, 3, labels=False), name="band")


@pytest.fixture
def numbers(flats):
    return flats.drop(columns="district")


@pytest.fixture
def typed(flats):
    """With native categories, in an order that no reader would guess."""
    return flats.astype(
        {
            "district": pd.CategoricalDtype(["Wola", "Bemowo", "Praga", "Ochota"]),
            "zone": pd.CategoricalDtype([50, 10, 20]),
        }
    )


@pytest.fixture
def agrees():
    """Checks predictions for a table and for one row in each form, and every point of a profile."""

    def check(explainer, predict, fitted_on, given=None, rtol=1e-6):
        given = fitted_on if given is None else given
        expected = np.asarray(predict(fitted_on))
        close = {"rtol": rtol, "atol": rtol}
        np.testing.assert_allclose(explainer.context.reference_predictions, expected, **close)
        np.testing.assert_allclose(explainer.predict(given), expected, **close)
        for row in (explainer.row(5), given.iloc[[5]], given.astype(object).iloc[5].to_dict()):
            np.testing.assert_allclose(explainer.predict(row), expected[[5]], **close)
        curves = explainer.profile(explainer.row(5), grid_points=4).frame()
        for name, curve in curves.groupby("variable", sort=False, observed=True):
            rows = fitted_on.iloc[[5] * len(curve)].reset_index(drop=True)
            rows[name] = pd.Series(curve["value"].tolist(), dtype=object).astype(fitted_on[name].dtype)
            np.testing.assert_allclose(curve["prediction"], predict(rows), **close)

    return check


@pytest.fixture(scope="session")
def free_port():
    def find():
        with socket.create_server(("127.0.0.1", 0)) as listener:
            return listener.getsockname()[1]

    return find


@pytest.fixture(scope="module")
def launch():
    """Starts a process that ends with the module. With `port`, waits until it listens there."""
    started = []

    def start(command, port=None, environment=(), **options):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PARIBUS_")}
        process = subprocess.Popen(command, env=inherited | dict(environment), text=True, **options)
        started.append(process)
        deadline = time.monotonic() + 90
        while port:
            assert process.poll() is None and time.monotonic() < deadline, f"{command} did not start"
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        return process

    yield start
    for process in reversed(started):
        with process:
            process.terminate()
