"""Seeded tables. A peer's process makes the same ones, since its pandas can't unpickle ours."""

from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

TARGET = "outcome"
_TRAINING_SEED = 1_000
_LEVELS = np.array(["north", "south", "east", "west", "centre", "coast", "hills", "abroad"])


def table(rows, columns=20, *, text=0, seed=0):
    """Independent columns, of which the last `text` hold levels. Every other number is skewed."""
    rng = np.random.default_rng(seed)
    draws = [lambda: rng.normal(size=rows), lambda: rng.lognormal(0, 0.5, rows)]
    numbers = {f"x{place}": draws[place % 2]() for place in range(columns - text)}
    return pd.DataFrame(numbers | {f"region{place}": rng.choice(_LEVELS, rows) for place in range(text)})


def outcome(rows):
    """A noisy number that depends on up to 20 variables, some far more than others."""
    x = rows.select_dtypes("number").iloc[:, :20].to_numpy()
    mean = np.sin(x) @ (4 / np.arange(1, x.shape[1] + 1)) + x[:, 0] * x[:, 1] + 2 * (x[:, 2] > 0.5)
    mean += rows.select_dtypes(exclude="number").isin(_LEVELS[:3]).sum(axis=1).to_numpy(float)
    return pd.Series(mean + np.random.default_rng(len(rows)).normal(size=len(rows)), name=TARGET)


def one_hot(model):
    numbers = (make_pipeline(SimpleImputer(), StandardScaler()), make_column_selector(dtype_include="number"))
    levels = (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number"))
    return make_pipeline(make_column_transformer(numbers, levels), model)


def fitted(model, columns=20, *, text=0, rows=5_000):
    """The model, fitted on rows that no benchmark uses as its reference."""
    training = table(rows, columns, text=text, seed=_TRAINING_SEED)
    y = outcome(training)
    return model.fit(training, y > y.median() if hasattr(model, "predict_proba") else y)


def predictions(model, rows):
    return model.predict_proba(rows)[:, 1] if hasattr(model, "predict_proba") else model.predict(rows)


def queries(reference, count, seed=1):
    """New numeric rows within the reference's ranges, where Gower is the scaled Manhattan distance."""
    rows = table(count, reference.shape[1], seed=seed)
    return rows.clip(reference.min(), reference.max(), axis=1)


@dataclass(frozen=True)
class Files:
    """A reference table and a model, as a user hands them to the command line."""

    data: Path
    model: Path

    @property
    def arguments(self):
        return [self.data, "--target", TARGET, "--model", self.model, "--reference", "held-out"]


@contextmanager
def saved(reference, model, suffix=".parquet"):
    with TemporaryDirectory() as folder:
        files = Files(Path(folder) / f"reference{suffix}", Path(folder) / "model.joblib")
        whole = reference.assign(**{TARGET: outcome(reference)})
        (whole.to_csv if suffix == ".csv" else whole.to_parquet)(files.data, index=False)
        joblib.dump(model, files.model)
        yield files
