"""Tables, and outcomes for which the exactly correct model is known."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr
from scipy.stats import poisson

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


@dataclass(frozen=True)
class Sample:
    """Reference rows that are not independent or not of equal weight, and new cases like them."""

    world: World
    table: pd.DataFrame
    y: np.ndarray
    #: From new groups, or later than all reference rows.
    new: pd.DataFrame
    new_y: np.ndarray
    #: What the user says of the reference rows: groups, time, weights or exposure.
    settings: dict = field(default_factory=dict)

    def explainer(self, model=None, **settings):
        return self.world.explainer(self.table, self.y, model, **(self.settings | settings))


def _grouped(outcome, rows_per_group, shared_columns, told=True):
    """A group's rows share some columns, and 70% of the variance of a normal noise or of a latent one."""
    world = WORLDS[outcome]

    def rows_of(rng, rows, size):
        groups = rng.permutation(np.arange(rows) // size)
        table = customers(rng, rows)
        table[shared_columns] = customers(rng, rows)[shared_columns].iloc[groups].reset_index(drop=True)
        noise = np.sqrt(0.7) * rng.normal(size=rows)[groups] + np.sqrt(0.3) * rng.normal(size=rows)
        if world.task == "classification":
            return table, (ndtr(noise) < world.mean(table)).astype(int), groups
        if outcome == "counts":
            return table, poisson.ppf(ndtr(noise), world.mean(table)), groups
        return table, world.mean(table) + world.deviation(table) * noise, groups

    def sample(rng, rows, cases):
        table, y, groups = rows_of(rng, rows, rows_per_group(rows))
        return Sample(world, table, y, *rows_of(rng, cases, 1)[:2], {"groups": groups} if told else {})

    return sample


def _timed(growth):
    """The noise grows by this share of itself over the reference rows. New cases come in the next tenth."""
    world = WORLDS["even noise"]

    def rows_at(rng, time):
        table = customers(rng, len(time))
        return table, signal(table) + (1 + growth * time) * rng.normal(size=len(time))

    def sample(rng, rows, cases):
        time = rng.random(rows)
        return Sample(world, *rows_at(rng, time), *rows_at(rng, 1 + rng.random(cases) / 10), {"time": time})

    return sample


def _exposed(rng, rows, cases):
    """Counts over exposures from a few days to a year. New cases have an exposure of 1."""
    world, table, new = WORLDS["counts"], customers(rng, rows), customers(rng, cases)
    years = rng.choice([0.01, 0.1, 0.5, 1.0], rows, p=[0.2, 0.2, 0.2, 0.4])
    y = rng.poisson(world.mean(table) * years)
    return Sample(world, table, y, new, world.draw(rng, new), {"exposure": years})


def _surveyed(outcome):
    """Lognormal weights that have nothing to do with the outcome."""

    def sample(rng, rows, cases):
        world, table, new = WORLDS[outcome], customers(rng, rows), customers(rng, cases)
        settings = {"weights": rng.lognormal(size=rows)}
        return Sample(world, table, world.draw(rng, table), new, world.draw(rng, new), settings)

    return sample


def _downsampled(rng, rows, cases):
    """All rows with a rare event, and a tenth of the others, which weigh 10 each."""
    world, table, new = WORLDS["rare events"], customers(rng, 12 * rows), customers(rng, cases)
    y = world.draw(rng, table)
    kept = np.flatnonzero((y == 1) | (rng.random(len(y)) < 0.1))[:rows]
    table, settings = table.iloc[kept].reset_index(drop=True), {"weights": np.where(y[kept], 1.0, 10.0)}
    return Sample(world, table, y[kept], new, world.draw(rng, new), settings)


_OF_A_PERSON = ["age", "income", "tenure", "plan"]

#: Each takes a generator, a number of reference rows and a number of new cases, and gives a `Sample`.
SAMPLINGS = {
    "8 visits each": _grouped("even noise", lambda rows: 8, _OF_A_PERSON),
    "8 visits each, not declared": _grouped("even noise", lambda rows: 8, _OF_A_PERSON, told=False),
    "8 visits each, binary": _grouped("binary", lambda rows: 8, _OF_A_PERSON),
    "8 visits each, counts": _grouped("counts", lambda rows: 8, _OF_A_PERSON),
    "25 sites": _grouped("even noise", lambda rows: rows // 25, ["income"]),
    "25 sites, binary": _grouped("binary", lambda rows: rows // 25, ["income"]),
    "steady over time": _timed(0),
    "noise grows over time": _timed(1),
    "counts over exposures": _exposed,
    "survey weights": _surveyed("uneven noise"),
    "survey weights, skewed": _surveyed("skewed"),
    "survey weights, binary": _surveyed("binary"),
    "survey weights, rare events": _surveyed("rare events"),
    "downsampled non-events": _downsampled,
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
