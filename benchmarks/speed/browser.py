"""A visitor who opens a dashboard and changes its row, with a stopwatch in the page."""

import shutil
import time
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.speed.processes import HOST, PATIENCE_SECONDS, await_port
from benchmarks.speed.timing import Timing

#: Playwright's own routing would delay every request and turn the browser's cache off.
_THIS_MACHINE_ONLY = ["--no-proxy-server", f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}"]


@dataclass(frozen=True)
class Selectors:
    """Where a dashboard keeps things, as CSS selectors."""

    find: str
    prediction: str
    chart: str
    #: Matches something visible for as long as any part of the page is loading.
    busy: str
    #: How many panels must show the neighbours' curves.
    panels: int = 0
    query: str = ""
    #: Matches any part of the answer's card that is out of date.
    waiting: str = ""
    #: The button that steps to the next row, if rows are to be changed by it.
    next: str = ""


_OURS = {
    "find": "input[name=find]",
    "prediction": "#prediction .figure[data-value]",
    "chart": "#profiles .js-plotly-plot",
    "busy": "body[data-busy], .dash-graph--pending",
    "waiting": "#answer .pending",
}
WITH_NEIGHBOURS = Selectors(**_OURS, panels=6)
STEPPING = Selectors(**_OURS, panels=6, query="?row=0", next="[aria-label='Next row']")
ALONE = Selectors(**_OURS, query="?alone=1")
#: For the first page, which shows the row's own curves as soon as it has them.
OPENING = Selectors(**_OURS)


@contextmanager
def chromium():
    """The one on PATH, or else Playwright's own. It can reach this machine only."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_THIS_MACHINE_ONLY)


class Visit:
    """A new browser profile, with nothing cached."""

    def __init__(self, browser):
        self.page = browser.new_page(viewport={"width": 1440, "height": 900})
        self.page.set_default_timeout(1000 * PATIENCE_SECONDS)
        self.page.add_init_script("performance.setResourceTimingBufferSize(100_000)")
        self.page.add_init_script(path=Path(__file__).with_name("stopwatch.js"))
        #: The changes of row: until the answer's card is drawn, the curves too, and the whole page.
        self.answered, self.drawn, self.whole = Timing(), Timing(), Timing()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.page.context.close()

    def open(self, site, server, port):
        """Returns when a prediction and its curves are drawn."""
        self.site, self.server = site, server
        await_port(server, port)
        self.page.goto(f"http://{HOST}:{port}/{site.query}", wait_until="commit")
        self.wait_for("drawn")

    def settle(self):
        """Waits until the page is complete and the server at rest, as while a user reads."""
        self.wait_for("idle")
        server, deadline = psutil.Process(self.server.pid), time.monotonic() + PATIENCE_SECONDS
        while server.cpu_percent(0.15) > 10 and time.monotonic() < deadline:
            pass
        self.wait_for("idle")

    def change_row(self, row):
        if self.site.next:
            self.page.focus(self.site.next)
        else:
            self.page.fill(self.site.find, str(row))
        self.wait_for("arm")
        self.page.keyboard.press("Enter")
        for timing, seconds in zip(
            (self.answered, self.drawn, self.whole), self.page.evaluate("stopwatch.lap"), strict=True
        ):
            timing.calls.append(seconds)
        self.settle()

    def prediction(self):
        shown = self.page.locator(self.site.prediction)
        return float(shown.get_attribute("data-value") or shown.inner_text())

    def change_link(self, change):
        """What a control of Paribus does. Returns when the page is complete."""
        self.page.evaluate("change => paribus.change(change)", change)
        self.wait_for("idle")
        if trouble := self.page.locator("#notice p, p:has-text('went wrong')").all_inner_texts():
            raise RuntimeError(f"The page says {trouble}")

    def bytes_received(self):
        """On the wire, by this page since it was opened, scripts included."""
        return self.page.evaluate(
            "performance.getEntries().reduce((sum, one) => sum + (one.transferSize || 0), 0)"
        )

    def wait_for(self, moment):
        """Calls that method of stopwatch.js."""
        self.page.evaluate(f"site => stopwatch.{moment}(site)", asdict(self.site))
