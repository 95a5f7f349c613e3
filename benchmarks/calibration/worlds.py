"""Tables, and outcomes for which the exactly correct model is known."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

import paribus
from paribus.explain_core.diagnostics.neighbourhoods import REACH, Neighbourhoods

COLUMNS = ["age", "income", "tenure", "visits", "plan"]


def customers(rng, rows):
    """Two continuous columns, a lopsided one, whole numbers and unevenly common levels."""
    return pd.DataFrame(
        {
            "age": rng.uniform(18, 80, rows),
            "income": rng.lognormal(0, 0.5, rows),
            "tenure": rng.random(rows),
            "visits": rng.poisson(3, rows),
            "plan": rng.choice(3, rows, p=[0.6, 0.3, 0.1]),
        }
    )


def signal(rows):
    """Its mean is near 0 and its standard deviation near 1."""
    age, income, tenure, visits, plan = (rows[name].to_numpy(float) for name in COLUMNS)
    return (age - 49) / 30 + np.log(income) + (tenure - 0.5) + 0.2 * (visits - 3) + 0.6 * (plan - 0.5)


def unevenness(rows):
    """From 0.2 to 2, along a column that the prediction says little about."""
    return 0.2 + 1.8 * rows["tenure"].to_numpy()


@dataclass(frozen=True)
class World:
    #: The correct model, and the outcome's standard deviation around it.
    mean: Callable
    deviation: Callable
    draw: Callable
    task: str = "regression"

    def explainer(self, table, y, model=None, **settings):
        return paribus.Explainer(
            model or self.mean,
            table,
            y,
            task=self.task,
            categorical=["plan"],
            reference="held-out",
            **settings,
        )


def _events(offset):
    def chance(rows):
        return expit(offset + signal(rows))

    return World(
        chance,
        lambda rows: np.sqrt(chance(rows) * (1 - chance(rows))),
        lambda rng, rows: rng.binomial(1, chance(rows)),
        "classification",
    )


def _noisy(standard_noise, scale=unevenness):
    return World(signal, scale, lambda rng, rows: signal(rows) + scale(rows) * standard_noise(rng, len(rows)))


def _rate(rows):
    return np.exp(0.7 * signal(rows) - 0.3)


def _claim_chance(rows):
    return expit(0.5 * signal(rows) - 3)


def _normal(rng, size):
    return rng.normal(size=size)


WORLDS = {
    "binary": _events(0),
    "rare events": _events(-4.3),
    "counts": World(_rate, lambda rows: np.sqrt(_rate(rows)), lambda rng, rows: rng.poisson(_rate(rows))),
    "mostly zero": World(
        _claim_chance,
        lambda rows: np.sqrt(2 * _claim_chance(rows) - _claim_chance(rows) ** 2),
        lambda rng, rows: rng.binomial(1, _claim_chance(rows)) * rng.exponential(size=len(rows)),
    ),
    "even noise": _noisy(_normal, lambda rows: np.ones(len(rows))),
    "uneven noise": _noisy(_normal),
    "skewed": _noisy(lambda rng, size: rng.exponential(size=size) - 1),
    "very skewed": _noisy(lambda rng, size: (rng.lognormal(size=size) / np.exp(0.5) - 1) / np.sqrt(np.e - 1)),
    "heavy tails": _noisy(lambda rng, size: rng.standard_t(3, size) / np.sqrt(3)),
}


def around(explainer, rows, k, metric="gower", variables=None):
    """The neighbourhoods of these rows, from which one check can be made without the other three."""
    return Neighbourhoods(
        explainer.context,
        explainer.context.observe(rows),
        k,
        explainer.context.metric(metric, variables),
    )


def searched_once(table, rows):
    """As `around`, for all explainers of one table: neighbours depend on neither outcomes nor predictions."""
    found = around(WORLDS["even noise"].explainer(table, None), rows, REACH)._found

    def again(explainer, k, which=slice(None)):
        here = around(explainer, rows.iloc[which], k)
        vars(here)["_found"] = found[0][which], found[1][which]
        return here

    return found[0], again
