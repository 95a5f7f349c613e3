"""The page in a browser, beside explainerdashboard's what-if tab."""

import time

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from benchmarks.speed import data, peers
from benchmarks.speed.browser import ALONE, OPENING, WITH_NEIGHBOURS, Site, Visit, chromium
from benchmarks.speed.processes import free_port, serve_command, started
from benchmarks.speed.timing import RATIO_COLUMNS, Timing, against, duration, markdown, section

ROWS, COLUMNS, DEPTH, STARTS, CHANGES = 1_000, 10, 8, 4, 12
WHAT_IF = Site(
    find="input[id^=feature-input-index]",
    prediction="[id^=reg-prediction-div] tbody tr:first-child td:last-child",
    chart="[id^=pdp-graph] .js-plotly-plot",
    busy="[data-dash-is-loading]",
)


def session(browser, command_for, opening, sites, expected):
    """The timing of the start, and of changes of row on each of the sites."""
    start, changes = Timing(), []
    for attempt in range(1, STARTS + 1):
        command = command_for(port := free_port())
        with Visit(browser) as visit:
            began = time.perf_counter()
            with started(command) as server:
                visit.open(opening, server, port)
                start.calls.append(time.perf_counter() - began)
                for place, site in enumerate(sites if attempt == STARTS else []):
                    rows = 1 + place * CHANGES + np.arange(CHANGES)
                    visit.open(site, server, port)
                    changes.append(visit.change_rows(rows))
                    shown = visit.page.locator(site.prediction)
                    value = shown.get_attribute("data-value") or shown.inner_text()
                    np.testing.assert_allclose(float(value), expected[rows[-1]], atol=1e-3)
    return start, changes


def measure():
    reference = data.table(ROWS, COLUMNS)
    model = data.fitted(RandomForestRegressor(max_depth=DEPTH, random_state=0), COLUMNS)
    expected, ratios = model.predict(reference), []
    with data.saved(reference, model, ".csv") as files, chromium() as browser:
        start, (alone, among) = session(
            browser, lambda port: serve_command(files, port), OPENING, [ALONE, WITH_NEIGHBOURS], expected
        )
        for peer, stripped in (("what-if tab", False), ("the same, stripped", True)):

            def command(port, stripped=stripped):
                message = files.data.with_name("message")
                return peers.command("explainerdashboard", message, files.data, files.model, port, stripped)

            their_start, ((their_change, _),) = session(browser, command, WHAT_IF, [WHAT_IF], expected)
            for work, theirs, ours, goal in (
                ("command to first drawn page", their_start, start, 2),
                ("change of row: own curves in 6 panels", their_change, alone[0], 2),
                ("change of row: with 50 neighbours in 6 panels", their_change, among[0], 1),
            ):
                ratios.append(against(work, peer, theirs.seconds, ours.seconds, None if stripped else goal))
    modes = {"own curves": alone, "with neighbours": among}
    return section(
        "In a browser, beside explainerdashboard",
        f"A random forest of 100 trees of depth {DEPTH}, on a CSV file of {ROWS:,} rows × {COLUMNS}. A "
        "change runs from Enter in the row's box until a new prediction and new curves are painted. Medians "
        f"of {STARTS - 1} starts and {CHANGES - 1} changes, after a warm-up. The peer draws one panel of 10 "
        "grid points. Stripped, it computes no SHAP values and draws no other rows' curves.",
        markdown(RATIO_COLUMNS, ratios, labels=2),
        markdown(
            ("Paribus's change of row", "first change", "until all below the fold is painted"),
            [
                (name, duration(drawn.calls[0]), duration(whole.seconds))
                for name, (drawn, whole) in modes.items()
            ],
        ),
    )
