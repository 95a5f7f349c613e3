"""Synthetic flat prices, with a fault to find: one district grew dearer after the models were fitted."""

import numpy as np
import pandas as pd

from paribus.baselines import forest, linear
from paribus.callbacks.review import Review
from paribus.explain_core.explainer import Explainer

_PREMIUMS = {
    "Airfield": -250,
    "Docklands": 0,
    "Garden Hill": 650,
    "Millbrook": 100,
    "Old Town": 1500,
    "Riverside": 800,
    "Southgate": -100,
    "University": 400,
}
BOOMING, _BOOM = "Docklands", 600
_NOTES = (
    "These flats are synthetic: no price or district is real.",
    f"Prices in {BOOMING} rose after the models were fitted, so both predict too little there.",
)


def _flats(count: int, rng: np.random.Generator) -> pd.DataFrame:
    surface = rng.integers(20, 151, count)
    return pd.DataFrame(
        {
            "district": rng.choice(list(_PREMIUMS), count),
            "surface": surface,
            "rooms": np.clip(np.round(surface / 27 + rng.normal(0.2, 0.45, count)), 1, 6).astype(int),
            "floor": rng.integers(0, 11, count),
            "year built": rng.integers(1920, 2021, count),
        }
    )


def _prices(flats: pd.DataFrame, rng: np.random.Generator) -> pd.Series:
    # Old and new buildings both sell well: a bend that the linear model can't follow.
    charm = 500 * ((flats["year built"] - 1970) / 50) ** 2
    fair = 4200 + flats["district"].map(_PREMIUMS) - 8 * flats["surface"] - 45 * flats["floor"] + charm
    prices: pd.Series = (fair + rng.normal(0, 150, len(flats))).round().rename("price per m²")
    return prices


def review() -> Review:
    rng = np.random.default_rng(0)
    earlier, later = _flats(2000, rng), _flats(2000, rng)
    earlier_prices = _prices(earlier, rng)
    later_prices = _prices(later, rng) + np.where(later["district"] == BOOMING, _BOOM, 0)
    models = {"Random forest": forest, "Linear regression": linear}
    explainers = [
        Explainer(
            fit(earlier, earlier_prices, "regression"), later, later_prices, label=label, reference="held-out"
        )
        for label, fit in models.items()
    ]
    return Review(explainers, "Apartments (synthetic)", notes=_NOTES)
