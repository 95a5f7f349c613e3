"""Scoring a table, beside the neighbour search alone of scikit-learn's brute force."""

import numpy as np
import pyarrow.parquet as pq
from sklearn.ensemble import HistGradientBoostingRegressor

import paribus
from benchmarks.speed import data
from benchmarks.speed.neighbours import K, brute_force
from benchmarks.speed.processes import PARIBUS, finish, started, watching_memory
from benchmarks.speed.timing import (
    RATIO_COLUMNS,
    Timing,
    against,
    duration,
    markdown,
    megabytes,
    race,
    section,
    within,
)

ROWS, ROUNDS, WARM_UP_ROWS = 100_000, 3, 2_000
#: Brute force costs the same for every row and would take minutes, so it searches for one in this many.
THINNING = 25
#: The reference rows for the test of memory, which is about the rows that are scored.
FEW_ROWS = 5_000


def ratios(model):
    reference = data.table(ROWS)
    explainer = paribus.Explainer(model, reference, data.outcome(reference), reference="held-out")
    (manhattan, scaled), (euclidean, _) = (brute_force(reference, one) for one in ("manhattan", "euclidean"))
    tables = [
        data.queries(reference, rows, seed) for seed, rows in enumerate([WARM_UP_ROWS, *[ROWS] * ROUNDS], 1)
    ]
    ours, alike, default = race(
        tables,
        lambda table: explainer.score(table, K, metric="gower"),
        lambda table: manhattan.kneighbors(scaled(table.iloc[::THINNING])),
        lambda table: euclidean.kneighbors(scaled(table.iloc[::THINNING])),
    )
    np.testing.assert_allclose(ours.result["prediction"], model.predict(tables[-1]))
    np.testing.assert_allclose(
        ours.result["support_distance"].iloc[::THINNING], alike.result[0].mean(axis=1), rtol=1e-6
    )
    work = f"scoring {ROWS:,} rows"
    return ours.calls[0], [
        against(work, "scikit-learn, Manhattan", THINNING * alike.seconds, ours.seconds),
        against(work, "scikit-learn, Euclidean (its default)", THINNING * default.seconds, ours.seconds),
    ]


def command_costs(files, rows):
    """The seconds and the peak memory of `paribus score`."""
    asked, scores = files.data.with_name("rows.parquet"), files.data.with_name("scores.parquet")
    data.table(rows, seed=1).to_parquet(asked)
    command = [*PARIBUS, "score", *files.arguments, "--rows", asked, "-o", scores]
    with started(command) as process, watching_memory(process) as memory:
        timing = Timing().time(finish, process)
    assert pq.read_metadata(scores).num_rows == rows
    return timing.calls[0], max(memory)


def measure():
    model = data.fitted(HistGradientBoostingRegressor(random_state=0))
    first_call, rows = ratios(model)
    with data.saved(data.table(FEW_ROWS), model) as files:
        seconds, peaks = zip(*(command_costs(files, count) for count in (ROWS, 10 * ROWS)), strict=True)
    return section(
        f"Scoring in bulk, against {ROWS:,} reference rows × 20",
        f"Paribus gives predictions, ranges and four checks; scikit-learn only finds the {K} neighbours, and "
        f"its time is {THINNING} times that for every {THINNING}th row. Medians of {ROUNDS} tables, after a "
        f"first call on {WARM_UP_ROWS:,} rows that took {duration(first_call)}.",
        markdown(RATIO_COLUMNS, rows, labels=2),
        f"`paribus score` from Parquet to Parquet, against {FEW_ROWS:,} reference rows:",
        markdown(
            ("cost", f"{ROWS:,} rows", f"{10 * ROWS:,} rows", "ratio"),
            [within("peak memory", *peaks, megabytes), within("time", *seconds, duration)],
        ),
    )
