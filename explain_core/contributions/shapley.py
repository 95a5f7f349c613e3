"""Shapley values of a game: exact where all subsets can be afforded, and else from sampled orders."""

from functools import lru_cache

import numpy as np
from scipy.special import beta

from paribus.explain_core.contributions.games import Game
from paribus.explain_core.utils.arrays import Floats, Mask, Positions

#: For one observation. Against 100 rows, that makes 8 variables exact, or 10 if the model isn't called.
_MAX_EXACT_PREDICTIONS, _MAX_EXACT_SUMS = 2**15, 2**17
_SAMPLED_PREDICTIONS = 2**14
_MAX_SAMPLED_CELLS = 40_000_000
_MAX_ROUNDS, _MIN_STARTS = 256, 4


def shapley_values(game: Game, weights: Floats, effort: float = 1) -> tuple[Floats, Floats | None]:
    """Each variable's value, averaged over the background, and its standard error unless it is exact.

    `effort` scales how many predictions it may take.
    """
    differs = game.differs
    players, values = np.flatnonzero(differs.any(axis=0)), np.zeros(differs.shape[1])
    if not len(players):
        return values, None
    if _can_be_exact(game, differs[:, players], effort):
        subsets, shares = _subsets(len(players))
        values[players] = weights @ game.of_subsets(players, subsets) @ shares
        return values, None
    errors = np.zeros(len(values))
    values[players], errors[players] = _sampled(game, players, weights, effort)
    # Where rounds agree, as they do for an additive model, only rounding is left.
    return values, np.where(errors > 1e-9 * np.abs(values).max(), errors, 0)


def _can_be_exact(game: Game, differs: Mask, effort: float) -> bool:
    """A model is spared the subsets that differ only where the two rows agree."""
    if 2 ** differs.shape[1] > _MAX_EXACT_PREDICTIONS:
        return False
    if game.cells_per_prediction == 1:
        return bool(len(differs) << differs.shape[1] <= _MAX_EXACT_SUMS)
    predictions = int((1 << differs.sum(axis=1)).sum())
    return predictions <= effort * min(
        _MAX_EXACT_PREDICTIONS, _MAX_SAMPLED_CELLS // game.cells_per_prediction
    )


@lru_cache(16)
def _subsets(players: int) -> tuple[Mask, Floats]:
    """Who is in each subset, and how much its prediction counts towards each player's value."""
    members = (np.arange(2**players)[:, None] >> np.arange(players) & 1).astype(bool)
    others = members.sum(axis=1, keepdims=True) - members
    return members, np.where(members, 1, -1) * beta(others + 1, players - others)


def _sampled(game: Game, players: Positions, weights: Floats, effort: float) -> tuple[Floats, Floats]:
    """A round takes each background row through a random order and its reverse.

    One round is exact where no more than two variables interact. The error comes from how rounds differ.
    """
    per_round = 2 * max(1.0, game.differs.sum(axis=1).mean())
    affordable = int(effort * _MAX_SAMPLED_CELLS / game.cells_per_prediction / per_round)
    starts = np.arange(len(weights))
    if too_wide := affordable < len(weights) > _MIN_STARTS:
        count = max(affordable, _MIN_STARTS)
        starts, rounds = np.cumsum(weights).searchsorted((np.arange(count) + 0.5) / count), 1
    else:
        wanted = min(effort * _SAMPLED_PREDICTIONS / per_round, affordable) // len(weights)
        rounds = int(np.clip(wanted, 2, _MAX_ROUNDS))
    orders, turns = _orders(rounds * len(starts), len(players))
    changes = game.along(np.tile(starts, 2 * rounds), players[orders])
    found = np.take_along_axis(changes, turns, axis=1).reshape(2, rounds, len(starts), -1).mean(axis=0)
    if too_wide:
        # Only some background rows were used, so the error includes how they differ.
        return found[0].mean(axis=0), found[0].std(axis=0, ddof=1) / np.sqrt(len(starts))
    return weights @ found.mean(axis=0), np.sqrt(weights**2 @ found.var(axis=0, ddof=1) / rounds)


@lru_cache(8)
def _orders(count: int, players: int) -> tuple[Positions, Positions]:
    """Random orders followed by their reverses, and each player's turn in each.

    Every observation gets the same ones, so that its values don't depend on what is explained with it.
    """
    orders = np.random.default_rng(0).random((count, players)).argsort(axis=1)
    orders = np.concatenate([orders, orders[:, ::-1]])
    return orders, orders.argsort(axis=1)
