"""Both ways of searching, against a plain Gower distance that shares no code with them."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import paribus
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.neighbours import NeighbourSearch

COLUMNS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "skewed": lambda rng, n: rng.lognormal(0, 4, size=n),
    "sentinel": lambda rng, n: np.where(rng.random(n) < 0.03, 999_999.0, rng.normal(size=n)),
    "far from zero": lambda rng, n: 1e12 + rng.integers(0, 1000, n),
    "tiny": lambda rng, n: 1e-200 * rng.normal(size=n),
    "whole": lambda rng, n: rng.integers(0, 4, n).astype(float),
    "constant": lambda rng, n: np.full(n, 2.5),
    "empty": lambda rng, n: np.full(n, np.nan),
    "two levels": lambda rng, n: rng.choice(["a", "b"], n).astype(object),
    "one level": lambda rng, n: np.full(n, "a", dtype=object),
    "many levels": lambda rng, n: rng.integers(0, 500, n).astype(str).astype(object),
}


def explain(data):
    return paribus.Explainer(lambda rows: np.zeros(len(rows)), data)


def draw(kinds, rng, n, gaps):
    columns = {f"{kind} {at}": COLUMNS[kind](rng, n) for at, kind in enumerate(kinds)}
    table = pd.DataFrame({name: pd.Series(values, dtype=values.dtype) for name, values in columns.items()})
    return table.mask((rng.random(table.shape) < gaps) & (rng.random(table.shape[1]) < 0.7))


def naive_gower(data, query, weights):
    """For each row, whether it shares too little with the query, and its distance."""
    total, shared, known = [0.0] * len(data), [0] * len(data), 0
    for name, weight in weights.items():
        own, values = query[name], data[name].tolist()
        present = [value for value in [own, *values] if not pd.isna(value)]
        if pd.isna(own) or len(set(present)) == 1:
            continue
        known += Fraction(weight)
        width = None if isinstance(own, str) else max(present) - min(present)
        for row, value in enumerate(values):
            if not pd.isna(value):
                total[row] += weight * (value != own if width is None else abs(value - own) / width)
                shared[row] += Fraction(weight)
    return [(2 * s < known, t / s if s else float(known > 0)) for t, s in zip(total, shared, strict=True)]


@settings(
    max_examples=120,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    kinds=st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=6),
    n=st.sampled_from([2, 7, 256, 257, 700]),
    k=st.sampled_from([1, 3, 20, 500]),
    gaps=st.sampled_from([0, 0.1, 0.7]),
    weighted=st.booleans(),
    seed=st.integers(0, 10_000),
)
def test_agrees_with_a_naive_gower(way, kinds, n, k, gaps, weighted, seed):
    rng = np.random.default_rng(seed)
    data = draw(kinds, rng, n, gaps)
    new = draw(kinds, rng, 3, gaps).set_axis([-1, -2, -3])
    new.iloc[0] = ["unseen" if new[name].dtype == object else 3 * new[name].iloc[0] + 1 for name in new]
    queries = pd.concat([new, data.head(2)])
    usage = rng.choice([0, 0.001, 1, 2.5, 1000], len(kinds))
    names = list(rng.permutation(data.columns)[: rng.integers(1, len(kinds) + 1)])
    eligible = rng.random(n) < rng.choice([0.8, 1])
    eligible[:2] = True

    ex = explain(data)
    search = NeighbourSearch(ex.context.predictor, eligible)
    metric = ex.context.metric("gower", names)
    metric = metric.weighted_by(ex.context.table, usage) if weighted else metric
    rows, distances = search.nearest(ex.context.observe(queries), k, metric)

    weights = {name: usage[data.columns.get_loc(name)] if weighted else 1 for name in names}
    for at, (label, query) in enumerate(queries.iterrows()):
        naive = naive_gower(data, query, weights)
        others = [row for row in ex.context.table.shuffled if eligible[row] and row != label]
        others.sort(key=lambda row: (naive[row][0], round(naive[row][1] * 1e12)))
        expected = others[: min(k, eligible.sum() - 1)]
        assert rows[at].tolist() == expected
        assert distances[at] == pytest.approx([naive[row][1] for row in expected], abs=1e-12)


@pytest.mark.parametrize(
    ("kinds", "n", "gaps"),
    [
        (["normal"] * 12, 20_000, 0),
        (["normal", "skewed", "sentinel", "whole", "two levels", "many levels"], 20_000, 0.15),
        (["sentinel"] * 4, 20_000, 0),
        (["far from zero", "tiny", "skewed", "constant", "empty"], 20_000, 0),
        (["two levels"] * 11, 20_000, 0),
        (["whole"] * 3, 20_000, 0.05),
        (["normal", "two levels"] * 500, 700, 0),
    ],
)
def test_the_two_ways_agree_on_big_tables(use, kinds, n, gaps):
    rng = np.random.default_rng(0)
    ex = explain(draw(kinds, rng, n, gaps))
    queries, metric = (
        ex.context.observe(draw(kinds, rng, 60, gaps)),
        ex.context.metric("gower", None),
    )
    use("numpy")
    rows, distances = ex.context.search.nearest(queries, 50, metric)
    use("kernel")
    np.testing.assert_equal(ex.context.search.nearest(queries, 50, metric), (rows, distances))


def test_rows_that_float32_cannot_tell_apart(way):
    rng = np.random.default_rng(0)
    values = np.append(rng.random(3000), 1000 + 1e-6 * rng.random(1000))
    found = explain(pd.DataFrame({"x": values})).neighbours({"x": 1000.0000005}, k=5)
    assert found.distances == pytest.approx(
        np.sort(abs(values - 1000.0000005))[:5] / np.ptp(values), abs=1e-12
    )


def test_very_many_levels(way):
    n = 40_000
    ex = explain(pd.DataFrame({"name": pd.Categorical(np.arange(n))}))
    found = ex.neighbours({"name": 32_767 + 5}, k=2)
    assert found.rows.tolist() == [32_772, ex.context.table.shuffled[0]]
    assert found.distances.tolist() == [0, 1]


def test_rows_that_come_first_in_the_shuffle_and_are_all_near(way):
    # The compiled search bets that near rows are spread evenly. Here it loses, and must look again.
    n = 5000
    order = explain(pd.DataFrame({"x": np.zeros(n)})).context.table.shuffled
    found = explain(pd.DataFrame({"x": np.argsort(order)})).neighbours({"x": 0}, k=300)
    assert found.rows.tolist() == order[:300].tolist()


def test_a_worked_example(way):
    data = pd.DataFrame(
        {
            "age": [20, 30, 60, np.nan],
            "town": ["Ely", "Rye", "Ely", None],
            "since": pd.to_datetime(["2020-01-01", "2020-01-11", "2020-01-06", "2020-01-01"]),
        }
    )
    found = explain(data).neighbours({"age": 70, "town": "Ely", "since": "2020-01-01"})
    assert found.rows.tolist() == [2, 0, 1, 3]
    assert found.distances == pytest.approx([(0.2 + 0.5) / 3, 1 / 3, (0.8 + 1 + 1) / 3, 0])


def test_columns_that_are_views_of_one_array(way):
    matrix = np.random.default_rng(0).random((600, 6))[::-2, ::2]
    found = explain(pd.DataFrame(matrix, copy=False)).neighbours(matrix[4], k=10)
    expected = (np.abs(matrix - matrix[4]) / np.ptp(matrix, axis=0)).mean(axis=1)
    assert found.rows.tolist() == np.argsort(expected)[:10].tolist()


def test_threads_and_pickles_get_the_same_answer(way):
    data = draw(["normal", "whole", "two levels"], np.random.default_rng(0), 3000, 0.1)
    ex = explain(data)
    metric = ex.context.metric("gower", None)

    def search(explainer):
        return explainer.context.search.nearest(
            Observations.at(explainer.context.table, np.arange(100)), 20, metric
        )

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(search, [ex] * 4)
    for other in [*others, search(pickle.loads(cloudpickle.dumps(ex)))]:
        np.testing.assert_equal(other, first)
