"""Takes the manual's screenshots: `python docs/screenshots.py`, with a Chromium on PATH."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from paribus import demos
from paribus.web.factory import build
from paribus.web.server import Server, listen
from paribus.web.settings import Settings

SETTLED = """() => document.body.dataset.tab && !document.body.dataset.busy
    && [...document.querySelectorAll(".chart")].filter((chart) => chart.offsetParent)
        .every((chart) => chart.querySelector(".main-svg") && !chart.querySelector(".dash-graph--pending"))"""
#: Name, demo, link, theme, and what to scroll to.
SHOTS = [
    ("dashboard", "apartments", "row=1900", "light", "header"),
    ("rows", "titanic", "tab=rows&sort=-error&order=error", "light", "header"),
    ("what-if", "titanic", "set.age=8&with=Logistic+regression&k=20", "light", "header"),
    ("evidence", "titanic", "", "light", "#flips"),
    ("spots", "apartments", "tab=spots", "dark", "header"),
]

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    for name, demo, link, theme, top in SHOTS:
        settings = Settings.resolve()
        server = Server(build(demos.load(demo), settings), settings, listen("127.0.0.1", 0))
        server.start()
        page = browser.new_page(viewport={"width": 1440, "height": 900}, color_scheme=theme)
        page.goto(f"{server.url}?{link}")
        page.wait_for_function(SETTLED)
        page.locator(top).evaluate("(part) => scrollBy(0, part.getBoundingClientRect().top - 12)")
        page.wait_for_timeout(500)
        page.screenshot(path=Path(__file__).with_name("images") / f"{name}.png")
        page.close()
        server.stop()
