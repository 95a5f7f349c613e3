"""Takes the manual's screenshots: `python docs/screenshots.py`, with a Chromium on PATH."""

import re
import shutil
from contextlib import chdir
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

import paribus
from paribus import demos
from paribus.web.factory import build
from paribus.web.server import Server, listen
from paribus.web.settings import Settings

DOCS = Path(__file__).resolve().parent
SETTLED = """() => document.body.dataset.tab && !document.body.dataset.busy
    && [...document.querySelectorAll(".chart")].filter((chart) => chart.offsetParent)
        .every((chart) => chart.querySelector(".main-svg"))"""
#: Name, review, link, and the one card to show, if not the whole window.
SHOTS = [
    ("dashboard", "loans", "", None),
    ("tutorial", "tutorial", "find=208&metric=auto", None),
    ("what-if", "titanic", "set.age=8&with=Logistic+regression&k=20", "#profiles"),
    ("model", "loans", "tab=spots", "#groups"),
]


def tutorial_review():
    text = (DOCS / "tutorial.md").read_text("utf-8")
    script, review = (
        re.search(rf"```{kind}.*?\n(.*?)```", text, re.DOTALL)[1] for kind in ("python", "toml")
    )
    with TemporaryDirectory() as folder, chdir(folder):
        exec(script, {})
        Path("review.toml").write_text(review, "utf-8")
        return paribus.open_review("review.toml")


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    for name, source, link, card in SHOTS:
        review, settings = (
            tutorial_review() if source == "tutorial" else demos.load(source),
            Settings.resolve(),
        )
        server = Server(build(review, settings), settings, listen("127.0.0.1", 0))
        server.start()
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(f"{server.url}?{link}")
        page.wait_for_function(SETTLED)
        page.wait_for_timeout(500)
        picture = Image.open(BytesIO((page.locator(card) if card else page).screenshot())).convert("RGB")
        # A palette makes the file much smaller.
        picture.quantize(method=Image.Quantize.FASTOCTREE).save(
            DOCS / "images" / f"{name}.png", optimize=True
        )
        page.close()
        server.stop()
