"""Prints the tables of docs/calibration.md. Name some studies to run only those."""

from argparse import ArgumentParser
from time import process_time

import numpy as np
import pandas as pd

from benchmarks.calibration import bias, coverage
from paribus.explain_core.utils.progress import listening

#: Title, simulation, rows per table, tables per cell, and what to show across and in the cells.
STUDIES = {
    "alarms": (
        "False alarms",
        bias.false_alarms,
        3000,
        80,
        "k",
        ["warn", "unknown", "Kolmogorov-Smirnov", "Wilcoxon"],
    ),
    "small": ("False alarms on small tables", bias.false_alarms, 400, 100, "k", ["warn", "unknown"]),
    "power": ("Power", bias.power, 3000, 60, "predictions", ["warn"]),
    "wide": ("Power among unrelated columns", bias.wide_tables, 2000, 20, "metric", ["warn"]),
    "coverage": ("Coverage", coverage.correct_models, 3000, 40, "k", ["all", "noisiest"]),
    "fitted": ("Coverage of fitted models", coverage.fitted_models, 1500, 5, "reference", ["all"]),
    "sampled": ("Bias with groups, time and weights", bias.sampled_rows, 3000, 60, "figure", ["share"]),
    "sampled-coverage": (
        "Coverage with groups, time and weights",
        coverage.sampled_rows,
        3000,
        30,
        "range for",
        ["all"],
    ),
    "small-coverage": ("Coverage on small tables", coverage.small_tables, 200, 60, "rows", ["all"]),
    "means": ("Coverage of the mean", coverage.means, 3000, 60, "rows", ["all"]),
}


def markdown(results, across, value):
    """Percentages, and their largest standard error. Tables are independent; rows of one table are not."""
    down = results.columns[0]
    cells = results.dropna(subset=value).groupby([down, across], sort=False)[value]
    means = (100 * cells.mean()).unstack(sort=False)
    lines = [[down, *map(str, means.columns)], ["---"] + ["--:"] * means.shape[1]]
    lines += [
        [name, *("" if np.isnan(cell) else f"{cell:.1f}" for cell in row)] for name, row in means.iterrows()
    ]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"{value} by {across}, in % (standard error at most {100 * cells.sem().max():.1f})\n\n{table}\n"


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", metavar="STUDY", help=f"any of {', '.join(STUDIES)}")
    parser.add_argument("--share", type=float, default=1, help="draw only this share of the tables")
    given = parser.parse_args()
    if unknown := set(given.studies) - set(STUDIES):
        parser.error(f"There is no study {', '.join(unknown)}. Choose from {', '.join(STUDIES)}.")
    for seed, (name, (title, simulate, rows, tables, across, values)) in enumerate(STUDIES.items()):
        if name in given.studies or not given.studies:
            drawn, start = max(2, round(given.share * tables)), process_time()
            with listening(lambda *progress: None):
                results = pd.DataFrame(simulate(np.random.default_rng(seed), rows, drawn))
            print(f"## {title}: {drawn} tables of {rows:,} rows, in {process_time() - start:.0f} s of CPU\n")
            print(*(markdown(results, across, value) for value in values), sep="\n", flush=True)


if __name__ == "__main__":
    main()
