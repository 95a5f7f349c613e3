"""How each public call's time and memory grow with ten times the rows, or the columns."""

import gc
import time
import tracemalloc

from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge

import paribus
from benchmarks.speed import data
from benchmarks.speed.timing import duration, figure, markdown, megabytes

#: Rows and columns, before and after.
SHAPES = {"rows": ((10_000, 20), (100_000, 20)), "columns": ((3_000, 200), (3_000, 2_000))}
MODELS = {"ridge": Ridge, "booster": lambda: HistGradientBoostingRegressor(max_iter=30, random_state=0)}
CALLS = {
    "Explainer": lambda ex, row, rows: ex.predict(row),
    "profile": lambda ex, row, rows: ex.profile(row).frame(),
    "importance": lambda ex, row, rows: ex.importance(row).frame(),
    "contributions": lambda ex, row, rows: ex.contributions(row).frame(),
    "profile_2d": lambda ex, row, rows: ex.profile_2d(row, ["x0", "x1"]).frame(),
    "neighbours": lambda ex, row, rows: ex.neighbours(row).frame(),
    "diagnose": lambda ex, row, rows: ex.diagnose(row).frame(),
    "stability": lambda ex, row, rows: ex.diagnose(row).stability.frame(),
    "plausible": lambda ex, row, rows: ex.plausible(row).frame(),
    "flips": lambda ex, row, rows: ex.flips(row, ex.predict(row)[0] + 0.1).frame(),
    "recourse": lambda ex, row, rows: ex.recourse(row, ex.predict(row)[0] + 3).frame(),
    "score": lambda ex, row, rows: ex.score(rows),
    "scan": lambda ex, row, rows: ex.scan().frame(),
    "performance": lambda ex, row, rows: ex.performance().frame(),
    "actual_vs_predicted": lambda ex, row, rows: ex.actual_vs_predicted().frame(),
    "average_profile": lambda ex, row, rows: ex.average_profile().frame(),
    "compare": lambda ex, row, rows: paribus.compare([ex, ex.with_label("other")], row).frame(),
}


def costs(make_model, rows, columns, calls, traced=True):
    """For each call on a new explainer, which it is charged for: its time and peak memory."""
    model, reference = data.fitted(make_model(), columns, rows=1_000), data.table(rows, columns)
    y, new = data.outcome(reference), data.table(200, columns, seed=1)

    def run(name):
        explainer = paribus.Explainer(model, reference, y, reference="held-out")
        CALLS[name](explainer, explainer.row(0), new)

    for name in calls:
        gc.collect()  # or one call would pay for the garbage of those before it
        start = time.perf_counter()
        run(name)
        seconds = time.perf_counter() - start
        # Tracing slows Python down, so it gets a run of its own.
        tracemalloc.start()
        if traced:
            run(name)
        yield seconds, tracemalloc.get_traced_memory()[1] or 1
        tracemalloc.stop()


def lines(model, axis, calls, traced=True):
    small, large = SHAPES[axis]
    list(costs(MODELS[model], *small, calls, traced=False))  # loads and compiles what the calls need
    before, after = (list(costs(MODELS[model], *shape, calls, traced)) for shape in (small, large))
    for name, (seconds, peak), (more_seconds, more_peak) in zip(calls, before, after, strict=True):
        slower, larger = more_seconds / seconds, more_peak / peak
        times = (duration(seconds), duration(more_seconds), f"{figure(slower)}×")
        sizes = (megabytes(peak), megabytes(more_peak), f"{figure(larger)}×")
        yield name, model, *times, *sizes


def tables():
    columns = ("call", "model", "time", "at 10×", "ratio", "peak memory", "at 10×", "ratio")
    for axis, (small, large) in SHAPES.items():
        yield (
            "Ten times the {}: from {:,} × {:,} to {:,} × {:,}. ".format(axis, *small, *large)
            + "Each call is the "
            "first on a new explainer, and `score` takes 200 rows. Memory is what Python and numpy allocate."
        )
        yield markdown(columns, [line for model in MODELS for line in lines(model, axis, list(CALLS))], 2)
