"""The page on a long table and on a wide one, beside a small one. Then the same for each call."""

import time
from dataclasses import dataclass

from sklearn.ensemble import HistGradientBoostingRegressor

from benchmarks.speed import data, growth
from benchmarks.speed.browser import OPENING, WITH_NEIGHBOURS, Visit, chromium
from benchmarks.speed.processes import free_port, resident, serve_command, started, watching_memory
from benchmarks.speed.timing import duration, markdown, megabytes, section, within

CHANGES = 9


@dataclass(frozen=True)
class Costs:
    table: int
    peak: int
    first_page: float
    whole_first_page: float
    change: float
    whole_change: float
    bytes_per_change: float


def costs(browser, model, rows, columns):
    reference, port = data.table(rows, columns), free_port()
    with data.saved(reference, model) as files, Visit(browser) as visit:
        began = time.perf_counter()
        with started(serve_command(files, port)) as server:
            # The readings take some of a core, so they stop before the changes that are timed.
            with watching_memory(server) as memory:
                visit.open(OPENING, server, port)
                first_page = time.perf_counter() - began
                visit.wait_for("idle")
                whole_first_page = time.perf_counter() - began
                visit.site = WITH_NEIGHBOURS
                visit.settle()
                visit.change_row(1)
            before = visit.bytes_received()
            for row in range(CHANGES):
                visit.change_row(2 + row)
            sent = (visit.bytes_received() - before) / CHANGES
            peak = max(*memory, resident(server))
    size = reference.memory_usage(deep=True).sum()
    return Costs(size, peak, first_page, whole_first_page, visit.drawn.seconds, visit.whole.seconds, sent)


def kilobytes(size):
    return f"{size / 1e3:,.0f} kB"


def page_growth(small, other, name):
    rows = [
        within("command to first drawn page", small.first_page, other.first_page, duration),
        within("the same, until all is painted", small.whole_first_page, other.whole_first_page, duration),
        within("change of row, with neighbours", small.change, other.change, duration),
        within("the same, until all is painted", small.whole_change, other.whole_change, duration),
        within("sent per change", small.bytes_per_change, other.bytes_per_change, kilobytes),
        within("server's peak memory", small.peak, other.peak, megabytes),
    ]
    return markdown(("cost", "10,000 × 50", name, "ratio"), rows)


def measure():
    narrow = data.fitted(HistGradientBoostingRegressor(random_state=0), 50)
    broad = data.fitted(HistGradientBoostingRegressor(random_state=0), 1_000, rows=500)
    with chromium() as browser:
        small, long = (costs(browser, narrow, rows, 50) for rows in (10_000, 1_000_000))
        wide = costs(browser, broad, 10_000, 1_000)
    memory = within("1,000,000 × 50", long.table, long.peak, megabytes)
    return section(
        "Long and wide tables",
        "`paribus serve` on a Parquet file, with HistGradientBoosting. One start, and the median of "
        f"{CHANGES} changes after a warm-up. Memory is the whole process's, libraries included.",
        page_growth(small, long, "1,000,000 × 50"),
        markdown(("table", "its size", "server's peak memory", "ratio"), [memory]),
        page_growth(small, wide, "10,000 × 1,000"),
        *growth.tables(),
    )
