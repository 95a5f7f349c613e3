"""How often the bias check warns: of a correct model, and of a planted bias."""

from itertools import product

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression

from benchmarks.calibration.worlds import COLUMNS, SAMPLINGS, WORLDS, around, customers, searched_once, signal
from paribus.explain_core.diagnostics.checks import bias
from paribus.explain_core.diagnostics.notes import notes
from paribus.explain_core.statistics.two_sample import kolmogorov_smirnov, wilcoxon

SIZES = (10, 20, 50, 100, 200)
_CASES, _MAX_PLANTED = 100, 400


def false_alarms(rng, rows, tables):
    for _ in range(tables):
        table = customers(rng, rows)
        _, near = searched_once(table, table[:_CASES])
        for name, world in WORLDS.items():
            explainer = world.explainer(table, world.draw(rng, table))
            for k in SIZES:
                here = near(explainer, k)
                yield {"outcome": name, "k": k, **_shares(here), **(_book_tests(here) if k == 50 else {})}


def _book_tests(here):
    pooled, ties = here.context.residuals.ascending, here.context.residuals.tie_sum
    samples = here.context.residuals.values[here.rows[:20]]
    return {
        "Kolmogorov-Smirnov": np.mean([kolmogorov_smirnov(each, pooled).pvalue < 0.05 for each in samples]),
        "Wilcoxon": np.mean([wilcoxon(each, pooled, ties).pvalue < 0.05 for each in samples]),
    }


def power(rng, rows, tables):
    """A few separate neighbourhoods per table get predictions that are too low, or too high."""
    for _ in range(tables):
        table = customers(rng, rows)
        neighbours, near = searched_once(table, table[:_CASES])
        for name, world in WORLDS.items():
            y, truth = world.draw(rng, table), world.mean(table)
            is_chance = world.task == "classification"
            size = np.full(rows, 0.25) if is_chance else world.deviation(table) / 2
            for extent, (direction, sign) in product((50, 200), [("too low", -1), ("too high", 1)]):
                cases, predictions = _plant(neighbours[:, :extent], truth, size, sign, is_chance)
                if cases:
                    here = near(world.explainer(table, y, predictions=predictions), 50, cases)
                    yield {"outcome": name, "predictions": f"{direction} on {extent} rows", **_shares(here)}


def _plant(neighbourhoods, truth, size, sign, is_chance=False):
    """Shifts each neighbourhood by its rows' root mean square `size`, if chances stay within 0 to 1."""
    shifted, cases = truth.copy(), []
    for case, near in enumerate(neighbourhoods):
        wanted = truth[near] + sign * np.sqrt(np.mean(size[near] ** 2))
        possible = not is_chance or 0 < wanted.min() <= wanted.max() < 1
        if possible and len(cases) * len(near) < _MAX_PLANTED and (shifted[near] == truth[near]).all():
            shifted[near] = wanted
            cases.append(case)
    return cases, shifted


def sampled_rows(rng, rows, tables):
    """Grouped, timed and weighted rows, with a correct model and with one that is off for older people."""
    for _, (name, draw) in product(range(tables), SAMPLINGS.items()):
        sample = draw(rng, rows, _CASES)
        correct, wrong = sample.explainer(), sample.explainer(_too_high_with_age(sample.world))
        noted, older = notes(correct.context), sample.new[sample.new["age"] > 68]
        shares = {
            "false alarms": _shares(around(correct, sample.new, 50))["warn"],
            "false alarms at k = 20": _shares(around(correct, sample.new, 20))["warn"],
            "power": _shares(around(wrong, older, 50))["warn"],
            **{f"note of {topic}": topic in noted for topic in ("groups", "drift", "overall_bias")},
        }
        yield from ({"rows": name, "figure": figure, "share": 1.0 * one} for figure, one in shares.items())


def _too_high_with_age(world):
    def model(rows):
        mean = world.mean(rows) + (rows["age"].to_numpy() > 50) * world.deviation(rows) / 2
        return np.minimum(mean, 0.999) if world.task == "classification" else mean

    return model


def wide_tables(rng, rows, tables):
    """Half a standard deviation is planted on the 50 rows nearest by the five real columns."""
    models = {
        "linear model": LinearRegression(),
        "random forest": RandomForestRegressor(20, min_samples_leaf=5, max_features=0.33, random_state=0),
        "gradient boosting": HistGradientBoostingRegressor(max_iter=30, random_state=0),
    }
    metrics = {
        "the real columns": ("gower", COLUMNS),
        **{kind: (kind,) for kind in ("gower", "weighted", "auto")},
    }
    for _ in range(tables):
        fit, table = (
            customers(rng, rows).join(pd.DataFrame(rng.normal(size=(rows, 20))).add_prefix("noise"))
            for _ in range(2)
        )
        neighbours, _ = searched_once(table[COLUMNS], table[:_CASES])
        for name, model in models.items():
            model.fit(fit, signal(fit) + rng.normal(size=rows))
            cases, mean = _plant(neighbours[:, :50], model.predict(table), np.full(rows, 0.5), 1)
            explainer = WORLDS["even noise"].explainer(table, mean + rng.normal(size=rows), model)
            for title, metric in metrics.items():
                yield {
                    "model": name,
                    "metric": title,
                    **_shares(around(explainer, table.iloc[cases], 50, *metric)),
                }


def _shares(here):
    statuses = bias.measure(here).statuses
    return {status: np.mean(statuses == status) for status in ("warn", "unknown")}
