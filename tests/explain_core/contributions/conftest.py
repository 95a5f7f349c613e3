"""A table with interactions, and Shapley values by their definition."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest


def _by_definition(predict, row, background, weights=None):
    """`row` is a table of one row. Gives a value for each column."""
    names, size = list(background), len(background)
    subsets = [frozenset(some) for count in range(len(names) + 1) for some in combinations(names, count)]
    both = pd.concat([background, row], ignore_index=True)
    picks = {
        n: np.concatenate([np.full(size, size) if n in s else np.arange(size) for s in subsets])
        for n in names
    }
    mixes = pd.DataFrame({name: both[name].take(picks[name]).reset_index(drop=True) for name in names})
    answers = np.asarray(predict(mixes), float).reshape(len(subsets), size)
    worth = dict(zip(subsets, np.average(answers, axis=1, weights=weights), strict=True))
    return np.array(
        [
            sum(
                (worth[s | {name}] - worth[s]) / comb(len(names) - 1, len(s))
                for s in subsets
                if name not in s
            )
            / len(names)
            for name in names
        ]
    )


def _make_loans(seed=0, size=400, gaps=False):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "income": random.lognormal(size=size),
            "debt": random.normal(size=size).round(1),
            "children": random.poisson(1.5, size),
            "town": pd.Categorical(random.choice(["Ayr", "Bath", "Cork", "Derby"], size)),
            "owner": random.random(size) < 0.4,
        }
    )
    risk = (
        table.debt * (1 + table.owner * (table.children > 1)) - np.log(table.income) + (table.town == "Bath")
    )
    if gaps:
        table["debt"] = table.debt.mask(random.random(size) < 0.15)
    return table, risk + random.normal(0, 0.3, size)


@pytest.fixture(scope="session")
def by_definition():
    return _by_definition


@pytest.fixture(scope="session")
def loans():
    return _make_loans
