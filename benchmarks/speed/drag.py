"""The frame rate while a profile's dot is dragged, with 50 neighbours drawn."""

import numpy as np

from benchmarks.speed.browser import chromium
from paribus import demos
from paribus.web.factory import build
from paribus.web.server import Server, listen
from paribus.web.settings import Settings

_STEPS = 40  # fewer than the curve has points, so that each move of the mouse moves the dot
_RECORD = """(handle) => {
    window.moves = [];
    let place = handle.style.translate;
    (function frame() {
        if (handle.style.translate !== place) moves.push(performance.now());
        place = handle.style.translate;
        requestAnimationFrame(frame);
    })();
}"""


def _drag(page):
    """The milliseconds between frames in which the dot moved, and the page's CPU time for each."""
    page.wait_for_function(
        "document.querySelector('.handle') && !document.body.dataset.busy && !paribus.isDrawing()"
    )
    panel = page.locator(".panel[data-variable=age]")
    panel.scroll_into_view_if_needed()
    box, dot = panel.bounding_box(), panel.locator(".handle").bounding_box()
    left, right, height = box["x"] + 10, box["x"] + box["width"] - 10, dot["y"] + dot["height"] / 2
    page.mouse.move(dot["x"] + dot["width"] / 2, height)
    page.mouse.down()
    page.mouse.move(left, height, steps=3)
    panel.locator(".handle").evaluate(_RECORD)

    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    for end in (right, left, right, left):
        page.mouse.move(end, height, steps=_STEPS)
    used = {one["name"]: one["value"] for one in tools.send("Performance.getMetrics")["metrics"]}
    gaps = np.diff(page.evaluate("moves"))
    return gaps, 1000 * used["TaskDuration"] / len(gaps)


def measure():
    settings = Settings.resolve(None, None, None)
    server = Server(build(demos.load("titanic"), settings), settings, listen("127.0.0.1", 0))
    server.start()
    try:
        with chromium() as browser:
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.goto(f"{server.url}?row=7")
            gaps, cpu = _drag(page)
    finally:
        server.stop()
    return (
        f"Dragging the dot: {1000 / gaps.mean():.0f} frames a second over {len(gaps)} frames. 95% took under "
        f"{np.quantile(gaps, 0.95):.0f} ms, and each took {cpu:.1f} ms of the page's main thread.\n"
    )
