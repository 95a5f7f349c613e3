"""A real Chromium on real servers, on loopback only."""

import os
import shutil
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from selenium import webdriver

from paribus import demos
from paribus.web.factory import build
from paribus.web.server import Server, listen
from paribus.web.settings import Settings

_SETTLED = """() => document.body.dataset.tab && !document.body.dataset.busy
    && [...document.querySelectorAll(".chart")].filter((chart) => chart.offsetParent)
        .every((chart) => chart.querySelector(".main-svg") && !chart.querySelector(".dash-graph--pending"))"""
_TRACES = """(chart) => chart._fullData.map((trace) => ({
    name: trace.name, type: trace.type, panel: trace.xaxis, meta: trace.meta, z: trace.z,
    ...Object.fromEntries(["x", "y", "customdata"].map((key) => [key, Array.from(trace[key] || [])])),
}))"""
_PIXEL = """(chart, [panel, x, y]) => {
    const across = chart._fullLayout["xaxis" + panel], up = chart._fullLayout["yaxis" + panel];
    const box = chart.getBoundingClientRect();
    return [box.left + across._offset + across.d2p(x), box.top + up._offset + up.d2p(y)];
}"""
#: Without name lookups or a proxy, Firefox reaches none of its own services.
_OFFLINE = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "media.gmp-manager.updateEnabled": False,
}


class Dashboard:
    """What a user can do on the page, each step waiting until it is drawn."""

    def __init__(self, page):
        self.page = page

    def settle(self):
        self.page.wait_for_function(_SETTLED, timeout=60_000)
        return self

    def type(self, name, text):
        field = self.page.locator(f'[name="{name}"]')
        field.fill(text)
        field.press("Tab")
        self.settle()

    def choose(self, name, value):
        self.page.locator(f'select[name="{name}"]').select_option(value)
        self.settle()

    def tick(self, name, value=None):
        self.page.locator(f'input[name="{name}"]' + (f'[value="{value}"]' if value else "")).click()
        self.settle()

    def press(self, label):
        self.page.get_by_role("button", name=label, exact=True).first.click()
        self.settle()

    def unfold(self, label):
        self.page.locator("summary", has_text=label).click()

    def point_at(self, panel, x, y, section="profiles"):
        chart = self.page.locator(f"#{section} .js-plotly-plot")
        chart.scroll_into_view_if_needed()
        place = chart.evaluate(_PIXEL, [panel, x, y])
        self.page.mouse.move(*place)
        self.page.locator(f"#{section} .hovertext").wait_for()
        return place

    def download(self, label):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=label).click()
        return started.value.path()

    def text(self, selector):
        return self.page.locator(selector).inner_text()

    @property
    def link(self):
        return parse_qs(urlsplit(self.page.url).query)

    @property
    def prediction(self):
        return float(self.page.locator(".headline .figure").get_attribute("data-value"))

    @property
    def panels(self):
        return self.page.locator('#profiles .annotation tspan[style*="bold"]').all_text_contents()

    @property
    def neighbours(self):
        return [int(text) for text in self.page.locator("#neighbours td button").all_inner_texts()]

    def traces(self, section="profiles", **wanted):
        found = self.page.locator(f"#{section} .js-plotly-plot").evaluate(_TRACES)
        return [trace for trace in found if wanted.items() <= trace.items()]

    def curves(self, variable):
        """The predictions along each coloured curve of a panel, the main one first."""
        return [np.array(trace["y"]) for trace in reversed(self.traces(meta={"variable": variable}))]

    def assert_curve(self, variable, frame, which=0):
        """Each point of a coloured curve is as in a profile's frame. The axis may cut or sort them."""
        trace = self.traces(meta={"variable": variable})[-1 - which]
        places = self.places(trace["x"], frame["value"])
        assert len(places) >= min(len(frame) - 1, 12)
        np.testing.assert_allclose(trace["y"], frame["prediction"].iloc[places])

    @staticmethod
    def places(drawn, values):
        """Where each drawn x is among a grid's values."""
        return [list(values).index(x if isinstance(x, str) else pytest.approx(x, rel=1e-5)) for x in drawn]


def _program(*names):
    """The path of the first that is installed. CI must have one."""
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This test needs {names[0]} on PATH.")
    return path


@pytest.fixture(scope="module")
def browser():
    path = _program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()


@pytest.fixture
def firefox(tmp_path, monkeypatch):
    """Downloads go to `tmp_path`. Given both paths, Selenium never starts its manager to fetch a browser."""
    monkeypatch.setenv("SE_OFFLINE", "true")
    options = webdriver.FirefoxOptions()
    options.binary_location = _program("firefox", "firefox-esr")
    options.add_argument("--headless")
    for name, value in (_OFFLINE | {"browser.download.folderList": 2}).items():
        options.set_preference(name, value)
    options.set_preference("browser.download.dir", str(tmp_path))
    service = webdriver.FirefoxService(_program("geckodriver"), service_args=["--host", "127.0.0.1"])
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(1440, 1000)
        driver.is_settled = lambda: driver.execute_script(f"return ({_SETTLED})()")
        yield driver


@pytest.fixture(scope="module")
def serve():
    servers = []

    def start(review, uploads=None):
        settings = Settings.resolve(None, None, None)
        servers.append(Server(build(review, settings, uploads), settings, listen("127.0.0.1", 0)))
        servers[-1].start()
        return servers[-1].url

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def visit(browser):
    """Opens an address as a new visitor. Any script error, or fetch from elsewhere, fails the test."""
    contexts, faults = [], []

    def open_page(url, width=1440, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 900}, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        own = ("http://127.0.0.1:", "blob:", "data:", "file:")
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.goto(url)
        return Dashboard(page) if url.startswith("file:") else Dashboard(page).settle()

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture(scope="session")
def titanic():
    return demos.load("titanic")


@pytest.fixture(scope="session")
def loans():
    return demos.load("loans")


@pytest.fixture(scope="module")
def titanic_url(serve, titanic):
    return serve(titanic)
