import numpy as np
import pytest

from paribus import ParibusError, demos
from paribus.demos.apartments import BOOMING


@pytest.mark.parametrize("name", demos.NAMES)
def test_two_useful_models_with_honest_residuals(name):
    review = demos.load(name)
    assert len(review.explainers) == 2 and review.title and review.notes
    for explainer in review.explainers:
        residuals = explainer.context.residuals
        assert residuals.source != "unstated" and explainer.context.target.name
        assert residuals.values.std() < 0.85 * residuals.observed.std()


def test_the_child_fares_better_than_the_man():
    review = demos.load("titanic")
    for explainer in review.explainers:
        assert (explainer.context.target.title, len(explainer.context.table)) == (
            'chance of survived = "yes"',
            2207,
        )
        assert explainer.predict(review.examples["Johnny D"]) > explainer.predict(review.examples["Henry"])


def test_the_apartments_hide_one_bad_district():
    review = demos.load("apartments")
    flats = review.explainers[0].context.table.data
    assert "synthetic" in review.title and np.corrcoef(flats["surface"], flats["rooms"])[0, 1] > 0.9
    assert flats.equals(demos.load("apartments").explainers[0].context.table.data)
    for explainer in review.explainers:
        bias = (
            flats.assign(residual=explainer.context.residuals.values).groupby("district")["residual"].mean()
        )
        assert bias.pop(BOOMING) > 500 and bias.abs().max() < 100


def test_an_unknown_demo():
    with pytest.raises(ParibusError, match="Choose from 'titanic'"):
        demos.load("mars")
