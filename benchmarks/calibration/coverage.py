"""How often the 90% interval holds a new case's outcome or, from a classifier, its true probability."""

import numpy as np
from scipy.special import expit, logit
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LogisticRegression

import paribus
from benchmarks.calibration.bias import SIZES
from benchmarks.calibration.worlds import SAMPLINGS, WORLDS, Sample, around, customers, searched_once
from paribus.explain_core.diagnostics.interval import has_mean_interval, intervals, mean_intervals


def correct_models(rng, rows, tables):
    """A classifier's log-odds are off by 0.7, since an interval around the truth would cover too easily."""
    for _ in range(tables):
        table, new = customers(rng, rows), customers(rng, 500)
        _, near = searched_once(table, new)
        for name, world in WORLDS.items():
            is_chance = world.task == "classification"
            model = _overestimating(world.mean) if is_chance else world.mean
            explainer = world.explainer(table, world.draw(rng, table), model)
            truth = world.mean(new) if is_chance else world.draw(rng, new)
            noisiest = np.argsort(world.deviation(new), kind="stable")[-len(new) // 5 :]
            for k in SIZES if is_chance else [50]:  # the range for a number doesn't depend on k
                covered = _covers(near(explainer, k), truth)
                yield {"outcome": name, "k": k, "all": covered.mean(), "noisiest": covered[noisiest].mean()}


def _overestimating(chance):
    return lambda rows: expit(logit(chance(rows)) + 0.7)


def sampled_rows(rng, rows, tables):
    """Grouped, timed and weighted rows. Probabilities and means are tested on a model that is off."""
    for name, draw in SAMPLINGS.items():
        for _ in range(tables):
            sample = draw(rng, rows, 300)
            mean, new = sample.world.mean, sample.new
            if sample.world.task == "classification":
                covered = _covers(around(sample.explainer(_overestimating(mean)), new, 50), mean(new))
                yield {"rows": name, "range for": "probability", "all": covered.mean()}
                continue
            here = around(sample.explainer(), new, 50)
            yield {"rows": name, "range for": "outcome", "all": _covers(here, sample.new_y).mean()}
            if has_mean_interval(here.context):
                yield {"rows": name, "range for": "mean", "all": _covers_mean(sample)}


def _covers_mean(sample):
    mean = sample.world.mean
    here = around(sample.explainer(lambda rows: 1.5 * mean(rows)), sample.new, 50)
    return _covers(here, mean(sample.new), mean_intervals).mean()


def small_tables(rng, rows, tables):
    """From the fewest rows that give a range, up to `rows`."""
    for name, world in WORLDS.items():
        if world.task == "classification":
            continue
        for size in 19, 30, 50, 100, rows:
            for _ in range(tables):
                table, new = customers(rng, size), customers(rng, 200)
                here = around(world.explainer(table, world.draw(rng, table)), new, 50)
                yield {"outcome": name, "rows": size, "all": _covers(here, world.draw(rng, new)).mean()}


def means(rng, rows, tables):
    """The range for the expected value, from a model that is 50% too high."""
    for name in "counts", "mostly zero":
        world = WORLDS[name]
        for size in rows // 10, rows:
            for _ in range(tables):
                table, new = customers(rng, size), customers(rng, 300)
                sample = Sample(world, table, world.draw(rng, table), new, world.draw(rng, new))
                yield {"outcome": name, "rows": size, "all": _covers_mean(sample)}


def fitted_models(rng, rows, tables):
    """Models that are explained on the very rows that they were fitted on."""
    models = {
        "random forest, number": ("uneven noise", RandomForestRegressor(30, max_features=2)),
        "gradient boosting, number": (
            "uneven noise",
            HistGradientBoostingRegressor(max_iter=40, learning_rate=0.3),
        ),
        "logistic regression": ("binary", LogisticRegression(max_iter=1000)),
        "random forest, probability": ("binary", RandomForestClassifier(50)),
        "gradient boosting, probability": ("binary", HistGradientBoostingClassifier(max_iter=40)),
    }
    for name, (outcome, model) in models.items():
        world = WORLDS[outcome]
        for _ in range(tables):
            table, new = customers(rng, rows), customers(rng, 500)
            y = world.draw(rng, table)
            explainer = paribus.Explainer(
                model.set_params(random_state=0).fit(table, y), table, y, categorical=["plan"]
            )
            truth = world.mean(new) if world.task == "classification" else world.draw(rng, new)
            for reference in "training", "held-out":
                covered = _covers(around(explainer.with_reference(reference), new, 50), truth)
                yield {"model": name, "reference": reference, "all": covered.mean()}


def _covers(here, truth, ranges=intervals):
    low, high = ranges(here)
    return (low <= truth) & (truth <= high)
