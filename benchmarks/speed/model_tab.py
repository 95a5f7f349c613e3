"""The Model tab in a browser, beside explainerdashboard's model summary, and on ever more rows."""

import time
from functools import partial
from itertools import pairwise, product

from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor

from benchmarks.speed import data, peers
from benchmarks.speed.browser import Visit, chromium
from benchmarks.speed.processes import HOST, await_port, free_port, serve_command, started
from benchmarks.speed.timing import RATIO_COLUMNS, Timing, against, duration, markdown, section, within

COLUMNS, UNREAD, DEPTH, STARTS = 10, 2, 8, 4
SIZES, LONG_SIZES = (1_000, 10_000), (10_000, 100_000, 1_000_000)
#: The link to open, and what must be on the page.
SUMMARY = (
    "",
    ["table", *(f"[id^={name}-graph] .ytitle" for name in ("pred-vs-actual", "residuals", "reg-vs-col"))],
)
FIGURES = "?tab=spots", ["#performance table", "#calibration .point", "#groups .point", "#spots .finding"]
WHOLE_TAB = "?tab=spots", [*FIGURES[1], "#ranking .point", "#average .js-line"]


def reference(rows):
    """With some columns that the model doesn't read. The peer takes none of those."""
    return data.table(rows, COLUMNS + UNREAD, text=UNREAD)


def peer_command(files, variant, port):
    python = peers.python_of("explainerdashboard")
    return [python, "-m", "benchmarks.speed.model_tab_peer", files.data, files.model, port, variant]


def time_start(browser, command_for, *stages):
    """The seconds from the command until each stage is drawn. The first stage gives the link."""
    command, seconds = command_for(port := free_port()), []
    with Visit(browser) as visit:
        began = time.perf_counter()
        with started(command) as server:
            await_port(server, port)
            visit.page.goto(f"http://{HOST}:{port}/{stages[0][0]}", wait_until="commit")
            for _, selectors in stages:
                visit.page.evaluate(
                    "all => stopwatch.until(() => all.every((one) => document.querySelector(one)))", selectors
                )
                seconds.append(time.perf_counter() - began)
    return seconds


def beside_peer(browser, rows, starts):
    model = data.fitted(RandomForestRegressor(max_depth=DEPTH, random_state=0), COLUMNS)
    figures, whole, theirs = Timing(), Timing(), {"as it comes": Timing(), "stripped": Timing()}
    with data.saved(data.table(rows, COLUMNS), model, ".csv") as files:
        for _ in range(starts):
            for timing, seconds in zip(
                (figures, whole),
                time_start(browser, partial(serve_command, files), FIGURES, WHOLE_TAB),
                strict=True,
            ):
                timing.calls.append(seconds)
            for variant, timing in theirs.items():
                timing.calls += time_start(browser, partial(peer_command, files, variant), SUMMARY)
    return [
        against(f"{rows:,} rows: {part}", variant, theirs[variant].seconds, ours.seconds)
        for variant, (part, ours) in product(
            ["as it comes", "stripped"],
            [("up to the weak spots", figures), ("the whole tab", whole)],
        )
    ]


def growth(browser, sizes):
    model, seconds = data.fitted(HistGradientBoostingRegressor(random_state=0), COLUMNS), {}
    for rows in sizes:
        with data.saved(reference(rows), model) as files:
            [seconds[rows]] = time_start(browser, partial(serve_command, files), WHOLE_TAB)
    return [
        within(f"{few:,} to {many:,} rows", seconds[few], seconds[many], duration)
        for few, many in pairwise(sizes)
    ]


def measure(sizes=SIZES, long_sizes=LONG_SIZES, starts=STARTS):
    with chromium() as browser:
        ratios = [row for rows in sizes for row in beside_peer(browser, rows, starts)]
        grown = growth(browser, long_sizes)
    return section(
        "The Model tab, beside explainerdashboard",
        f"From the command until the tab is drawn, for a random forest of 100 trees of depth {DEPTH} on a "
        f"CSV file of {COLUMNS} columns. Medians of {starts - 1} starts, after a warm-up. The peer shows its "
        "model summary alone: metrics and three scatter plots. Stripped, it computes no SHAP values.",
        markdown(RATIO_COLUMNS, ratios, labels=2),
        f"The whole tab for HistGradientBoosting, on a Parquet file with {UNREAD} more columns that the "
        "model doesn't read. One start each.",
        markdown(("growth", "fewer rows", "more rows", "ratio"), grown),
    )
