"""Synthetic loan applications, with a decision, limits on what can change, and a derived ratio."""

import numpy as np
import pandas as pd
from scipy.special import expit

from paribus.baselines import forest, linear
from paribus.callbacks.review import Review
from paribus.explain_core.explainer import Explainer

_PURPOSES = {"car": 0.0, "home repair": -0.3, "education": 0.1, "business": 0.5}
_HOUSING = {"owns": -0.4, "rents": 0.2, "with family": 0.1}
_WORDS = {
    "default": ("default", ""),
    "income": ("Income", "k€"),
    "debt": ("Other debt", "k€"),
    "amount": ("Loan amount", "k€"),
    "months": ("Term", "months"),
    "late": ("Late payments", ""),
    "employed": ("Time in job", "years"),
    "age": ("Age", "years"),
    "housing": ("Housing", ""),
    "purpose": ("Purpose", ""),
    "burden": ("Debt to income", ""),
    "region": ("Region", ""),
}
_LIMITS = {
    **dict.fromkeys(["age", "late", "housing", "purpose", "employed"], "fixed"),
    "income": "up",
    "debt": "down",
    "amount": "down 2..",
}
_NOTES = (
    "These applications are synthetic: no applicant is real.",
    "Neither model reads the region, though borrowers on the coast default more often. See the Model tab.",
)


def _burden(rows: pd.DataFrame) -> pd.Series:
    burden: pd.Series = ((rows["debt"] + rows["amount"]) / rows["income"]).round(2)
    return burden


def _applications(count: int, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.Series]:
    age = rng.integers(21, 68, count)
    rows = pd.DataFrame(
        {
            "income": np.clip(rng.lognormal(3.55 + 0.005 * age, 0.35), 15, 130).round().astype(int),
            "debt": np.clip(rng.gamma(1.6, 7, count), 0, 60).round().astype(int),
            "amount": np.clip(rng.gamma(3, 4, count), 2, 40).round().astype(int),
            "months": rng.choice([12, 24, 36, 48, 60], count),
            "late": np.minimum(rng.poisson(0.5, count), 4),
            "employed": np.minimum(rng.geometric(0.15, count) - 1, age - 18),
            "age": age,
            "housing": rng.choice(list(_HOUSING), count, p=[0.4, 0.45, 0.15]),
            "purpose": rng.choice(list(_PURPOSES), count),
            "region": rng.choice(["coast", "hills", "city", "plain"], count),
        }
    )
    rows["burden"] = _burden(rows)
    risk = -4.7 + 3.4 * rows["burden"] - 0.04 * (rows["income"] - 45) + 0.85 * rows["late"]
    risk += 0.02 * (rows["months"] - 36) - 0.12 * np.minimum(rows["employed"], 10)
    risk += rows["housing"].map(_HOUSING) + rows["purpose"].map(_PURPOSES) + (rows["region"] == "coast")
    return rows, pd.Series(expit(risk) > rng.random(count), name="default")


def review() -> Review:
    rng = np.random.default_rng(0)
    (earlier, outcomes), (later, defaults) = _applications(6000, rng), _applications(3000, rng)
    later.index = defaults.index = pd.Index([f"A{1001 + at}" for at in range(len(later))], name="application")
    explainers = [
        Explainer(
            fit(earlier.drop(columns="region"), outcomes, "classification"),
            later,
            defaults,
            label=label,
            reference="held-out",
            derived={"burden": _burden},
            threshold=0.2,
            decision=("Approved", "Declined"),
            limits=_LIMITS,
            labels={name: label for name, (label, _) in _WORDS.items()},
            units={name: unit for name, (_, unit) in _WORDS.items()},
        )
        for label, fit in {"Logistic regression": linear, "Random forest": forest}.items()
    ]
    applicant = {"income": 35, "debt": 16, "amount": 12, "months": 48, "late": 1, "employed": 4, "age": 34}
    examples = {"An applicant": applicant | {"housing": "rents", "purpose": "car"}}
    return Review(explainers, "Loans (synthetic)", examples, _NOTES)
