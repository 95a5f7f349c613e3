"""Every other feature, through Python, the command line and the page."""

from functools import partial

import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor

import paribus
from benchmarks.speed import data
from benchmarks.speed.browser import OPENING, Visit, chromium
from benchmarks.speed.processes import PARIBUS, finish, free_port, serve_command, started
from benchmarks.speed.timing import RATIO_COLUMNS, Timing, against, duration, markdown, race, section

#: Rows and columns, four of which are text.
SIZES = ((2_000, 12), (200_000, 30))
CALLS = 6
FEATURES = ("verdict", "plausible", "flips", "two variables", "scan", "report")
PAIR = ("x0", "region0")


def first_and_usual(timing):
    return duration(timing.calls[0]) + (f", then {duration(timing.seconds)}" if timing.calls[1:] else "")


def through_python(reference, model, folder):
    ex = paribus.Explainer(model, reference, data.outcome(reference), reference="held-out")
    threshold = float(ex.context.y.median())
    works = {
        "verdict": lambda row: ex.diagnose(row).frame(),
        "plausible": lambda row: ex.plausible(row).frame(),
        "flips": lambda row: ex.flips(row, threshold).frame(),
        "two variables": lambda row: ex.profile_2d(row, PAIR).frame(),
        "report": lambda row: paribus.report(ex, row, folder / "report.html"),
    }
    rows = map(ex.row, range(len(works) * CALLS))
    timings = {name: race([next(rows) for _ in range(CALLS)], work)[0] for name, work in works.items()}
    return timings | {"scan": Timing().time(lambda: ex.scan().frame())}


def through_commands(files):
    def run(name, *options):
        with started([*PARIBUS, name, *files.arguments, *options]) as process:
            finish(process)

    commands = {
        "verdict": ("diagnose", "--row", 1),
        "scan": ("scan",),
        "report": ("report", "--row", 1, "-o", files.data.with_name("report.html")),
    }
    return {name: Timing().time(run, *command) for name, command in commands.items()}


def through_page(browser, files):
    port = free_port()
    with Visit(browser) as visit, started(serve_command(files, port)) as server:

        def timed(changes, work=visit.change_link):
            timing = Timing()
            for change in changes:
                visit.settle()
                timing.time(work, change)
            return timing

        def download(row):
            with visit.page.expect_download():
                visit.page.dispatch_event("[data-action=report]", "click")

        visit.open(OPENING, server, port)
        steps = range(1, CALLS + 1)
        return {
            "verdict": timed({"k": 50 + step} for step in steps),
            "plausible": timed({"set.x0": step / 10} for step in steps),
            "flips": timed({"threshold": step} for step in steps),
            "two variables": timed(
                {"tab": "pair", "x": PAIR[0], "y": PAIR[1], "row": step} for step in steps
            ),
            "scan": timed([{"tab": "spots"}]),
            "report": timed([None], download),
        }


def reading(path, size):
    ours, theirs, arrow = race(
        [path] * 8, paribus.read_table, pd.read_csv, partial(pd.read_csv, engine="pyarrow")
    )
    pd.testing.assert_frame_equal(ours.result, theirs.result, check_dtype=False)
    peers = {"`pandas.read_csv`": theirs, "the same, with Arrow's engine": arrow}
    return [
        against(f"reading {size} from CSV", name, one.seconds, ours.seconds) for name, one in peers.items()
    ]


def measure():
    tables, readings = [], []
    with chromium() as browser:
        for rows, columns in SIZES:
            size, reference = f"{rows:,} × {columns}", data.table(rows, columns, text=4)
            model = data.fitted(data.one_hot(HistGradientBoostingRegressor(random_state=0)), columns, text=4)
            with data.saved(reference, model, ".csv") as files:
                readings += reading(files.data, size)
                ways = through_python(reference, model, files.data.parent), through_commands(files)
                ways += (through_page(browser, files),)
            lines = [
                (name, *(first_and_usual(way[name]) if name in way else "" for way in ways))
                for name in FEATURES
            ]
            tables.append(markdown((size, "Python", "whole command", "page"), lines))
    return section(
        "Other features",
        "HistGradientBoosting in a one-hot pipeline. Each cell has the first call, then the median of "
        f"{CALLS - 1} more on new input. On the page, the time runs until all of it is painted again: after "
        "a change of k for the verdict, an edit for plausible values, and a new threshold for flips.",
        *tables,
        markdown(RATIO_COLUMNS, readings, labels=2),
    )
