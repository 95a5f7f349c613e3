"""One row's neighbours, beside scikit-learn's brute force and the gower package."""

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.neighbors import NearestNeighbors

import paribus
from benchmarks.speed import data, peers
from benchmarks.speed.timing import RATIO_COLUMNS, against, duration, markdown, race, section

K, CALLS, GOWER_CALLS = 50, 22, 4


def brute_force(reference, metric):
    """scikit-learn's search, and the scaling that makes its Manhattan distance Gower's."""
    scale = 1 / (np.ptp(reference.to_numpy(), axis=0) * reference.shape[1])

    def scaled(rows):
        return np.ascontiguousarray(rows.to_numpy() * scale)

    return NearestNeighbors(n_neighbors=K, algorithm="brute", metric=metric).fit(scaled(reference)), scaled


def compare(size):
    reference = data.table(size)
    explainer = paribus.Explainer(data.fitted(Ridge()), reference)
    (manhattan, scaled), (euclidean, _) = (brute_force(reference, one) for one in ("manhattan", "euclidean"))
    asked = data.queries(reference, CALLS)
    ours, alike, default = race(
        [(asked.iloc[at], scaled(asked.iloc[[at]])) for at in range(CALLS)],
        lambda query: ((found := explainer.neighbours(query[0], K)), found.frame())[0],
        lambda query: manhattan.kneighbors(query[1]),
        lambda query: euclidean.kneighbors(query[1]),
    )
    np.testing.assert_array_equal(ours.result.rows, alike.result[1][0])
    np.testing.assert_allclose(ours.result.distances, alike.result[0][0], rtol=1e-6)

    gower = peers.ask("gower", size, GOWER_CALLS, K)
    last = explainer.neighbours(data.queries(reference, GOWER_CALLS).iloc[-1], K)
    np.testing.assert_allclose(last.distances, gower.result, rtol=1e-4)  # it works in single precision

    work = f"{size:,} rows"
    ratios = [
        against(work, "scikit-learn, Manhattan", alike.seconds, ours.seconds),
        against(work, "scikit-learn, Euclidean (its default)", default.seconds, ours.seconds),
        against(work, "gower", gower.seconds, ours.seconds),
    ]
    return ratios, (work, *map(duration, ours.calls[:2]))


def measure():
    ratios, first_calls = zip(*map(compare, (100_000, 1_000_000)), strict=True)
    return section(
        f"{K} neighbours of one row, in 20 columns",
        f"Medians of {CALLS - 1} new rows ({GOWER_CALLS - 1} for gower) after a warm-up. Paribus's time "
        "includes `.frame()`; scikit-learn is handed scaled arrays.",
        markdown(RATIO_COLUMNS, [row for rows in ratios for row in rows], labels=2),
        "The search uses numpy until loading numba pays, which here it does only for the larger table.",
        markdown(("table", "first call", "second call"), first_calls),
    )
