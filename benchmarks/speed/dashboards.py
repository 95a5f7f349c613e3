"""The page in a browser, beside explainerdashboard's what-if tab.

`python -m benchmarks.speed.dashboards FILE --target NAME` gives only the bytes sent, for any table.
"""

import sys
import time
from contextlib import ExitStack
from functools import partial
from itertools import product

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from benchmarks.speed import data, peers
from benchmarks.speed.browser import ALONE, OPENING, STEPPING, WITH_NEIGHBOURS, Selectors, Visit, chromium
from benchmarks.speed.processes import free_port, serve_command, serve_table, started
from benchmarks.speed.timing import RATIO_COLUMNS, Timing, against, duration, markdown, section

ROWS, COLUMNS, DEPTH, STARTS, CHANGES = 1_000, 10, 8, 4, 12
#: The distance between typed rows.
STRIDE = 7
WHAT_IF = Selectors(
    find="input[id^=feature-input-index]",
    prediction="[id^=reg-prediction-div] tbody tr:first-child td:last-child",
    chart="[id^=pdp-graph] .js-plotly-plot",
    busy="[data-dash-is-loading]",
)
#: The peer's name in the table, and whether it is stripped.
VARIANTS = {"what-if tab": False, "the same, stripped": True}


def what_if_command(files, stripped, port):
    message = files.data.with_name(f"message-{port}")
    return peers.command("explainerdashboard", message, files.data, files.model, port, stripped)


def time_starts(browser, sides, starts):
    """`sides` has a command for a port, and a site, by name. They take turns."""
    timings = {name: Timing() for name in sides}
    for _, (name, (command_for, site)) in product(range(starts), sides.items()):
        command = command_for(port := free_port())
        with Visit(browser) as visit:
            began = time.perf_counter()
            with started(command) as server:
                visit.open(site, server, port)
                timings[name].calls.append(time.perf_counter() - began)
    return timings


def time_changes(browser, sides, expected, changes):
    """Each side has a server of its own, so that none finds another's results in a cache."""
    with ExitStack() as stack:
        visits = {name: stack.enter_context(Visit(browser)) for name in sides}
        for name, (command_for, site) in sides.items():
            server = stack.enter_context(started(command_for(port := free_port())))
            visits[name].open(site, server, port)
            visits[name].settle()
        for change, visit in product(range(1, changes + 1), visits.values()):
            row = change if visit.site.next else change * STRIDE
            visit.change_row(row)
            np.testing.assert_allclose(visit.prediction(), expected[row], atol=1e-3)  # the peer rounds
    return visits


def bytes_sent(browser, arguments, changes):
    """For the whole first page and for a change of row. `arguments` are those of `paribus serve`."""
    with Visit(browser) as visit, started(serve_table(arguments, port := free_port())) as server:
        visit.open(OPENING, server, port)
        visit.settle()
        first = visit.bytes_received()
        for change in range(1, changes + 1):
            visit.change_link({"row": change * STRIDE})
        each = (visit.bytes_received() - first) / changes
    return markdown(
        ("on the wire", "bytes"),
        [("the whole first page", f"{first / 1e6:.2f} MB"), ("a change of row", f"{each / 1e3:.0f} kB")],
    )


def measure(starts=STARTS, changes=CHANGES):
    reference = data.table(ROWS, COLUMNS)
    model = data.fitted(RandomForestRegressor(max_depth=DEPTH, random_state=0), COLUMNS)
    with data.saved(reference, model, ".csv") as files, chromium() as browser:
        serve = partial(serve_command, files)
        theirs = {name: (partial(what_if_command, files, bare), WHAT_IF) for name, bare in VARIANTS.items()}
        ours = {
            "own curves": (serve, ALONE),
            "with 50 neighbours": (serve, WITH_NEIGHBOURS),
            "with 50 neighbours, by the Next button": (serve, STEPPING),
        }
        opened = time_starts(browser, {"Paribus": (serve, OPENING)} | theirs, starts)
        visits = time_changes(browser, ours | theirs, model.predict(reference), changes)
        sent = bytes_sent(browser, files.arguments, changes)
    ratios = []
    for peer in VARIANTS:
        change = visits[peer].drawn
        works = [
            ("command to first drawn page", opened[peer], opened["Paribus"]),
            ("change of row: the answer's card", change, visits["with 50 neighbours"].answered),
            *((f"change of row, 6 panels: {name}", change, visits[name].drawn) for name in ours),
        ]
        for work, their, our in works:
            ratios.append(against(work, peer, their.seconds, our.seconds))
    details = [
        (name, duration(visits[name].drawn.calls[0]), duration(visits[name].whole.seconds)) for name in ours
    ]
    return section(
        "In a browser, beside explainerdashboard",
        f"A random forest of 100 trees of depth {DEPTH}, on a CSV file of {ROWS:,} rows × {COLUMNS}. A "
        "change runs from Enter in the row's box until a new prediction and new curves are painted. Typed "
        f"rows lie {STRIDE} apart, so only the Next button finds its row ready. Medians "
        f"of {starts - 1} starts and {changes - 1} changes, after a warm-up. The peer draws one panel of 10 "
        "grid points. Stripped, it computes no SHAP values and draws no other rows' curves.",
        markdown(RATIO_COLUMNS, ratios, labels=2),
        markdown(("Paribus's change of row", "first change", "until all below the fold is painted"), details),
        sent,
    )


if __name__ == "__main__":
    with chromium() as chrome:
        print(bytes_sent(chrome, sys.argv[1:], CHANGES))
