"""What the server packs, the browser unpacks."""

import json
from importlib.resources import files

import numpy as np
import pytest

from paribus.components.packing import packed

RNG = np.random.default_rng(0)
WAVE = np.where(RNG.random(400) < 0.1, np.nan, RNG.normal(size=400))


@pytest.fixture(scope="module")
def round_trip(browser):
    page = browser.new_page()
    page.add_script_tag(content=files("paribus.assets").joinpath("unpack.js").read_text("utf-8"))
    unpack = "(text) => paribus.unpack(JSON.parse(text)).data[0]"
    yield lambda **trace: page.evaluate(unpack, json.dumps(packed({"data": [trace], "layout": {}})))
    page.close()


@pytest.mark.parametrize(
    "values",
    [
        np.tile(np.array(["a", None, "a", "b"], object), 10),
        np.repeat(np.arange(20), 3),
        np.array([1] * 5 + [2] * 15),
        np.array([1, 2] * 10 + [1]),
        np.full(20, 0.1),
        np.arange(60.0).reshape(20, 3),
        1e12 + np.arange(99) / 8,
        np.linspace(-1, 1, 99) * 1e300,
    ],
)
def test_values_come_back_exactly(round_trip, values):
    assert round_trip(x=values, text=values.tolist()) == {"x": values.tolist(), "text": values.tolist()}


@pytest.mark.parametrize(
    ("scale", "shown", "decimals"), [(0.1, ".2%", 4), (1e5, ",.0f", 0), (1e-3, ",.6f", 6)]
)
def test_numbers_keep_the_digits_that_their_hover_shows(round_trip, scale, shown, decimals):
    back = round_trip(y=scale * WAVE, yhoverformat=shown)["y"]
    np.testing.assert_allclose(back, np.round(scale * WAVE, decimals), rtol=1e-14)


def test_an_outlier_is_not_rounded_into_range(round_trip):
    values = np.append(WAVE, 1e20)
    back = round_trip(y=values, yhoverformat=",.3f")["y"]
    np.testing.assert_allclose(np.array(back, float), values, rtol=1e-7)


def test_an_array_is_sent_once_and_without_its_repeats():
    names = np.repeat(np.array([f"row {row}" for row in range(50)], object), 100)
    figure = packed({"data": [{"text": names}, {"text": names.copy()}], "layout": {}})
    assert json.dumps(figure).count('"row 49"') == 1
