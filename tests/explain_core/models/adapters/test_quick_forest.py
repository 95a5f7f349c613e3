import numpy as np
import pytest
from sklearn import ensemble
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from paribus.explain_core.models.adapters.quick_forest import answer_of


@pytest.mark.parametrize("family", ["RandomForest", "ExtraTrees"])
@pytest.mark.parametrize(("kind", "method"), [("Regressor", "predict"), ("Classifier", "predict_proba")])
@pytest.mark.parametrize("steps", [None, [], ["passthrough", StandardScaler()]])
def test_it_equals_the_forests_own_answer_to_the_last_bit(numbers, band, family, kind, method, steps):
    table = numbers.mask(np.random.default_rng(0).random(numbers.shape) < 0.1)
    forest = getattr(ensemble, family + kind)(7, min_samples_leaf=3, random_state=0)
    model = (forest if steps is None else make_pipeline(*steps, forest)).fit(table, band)
    np.testing.assert_array_equal(answer_of(model, method, table), getattr(model, method)(table), strict=True)


def test_it_refuses_what_the_forest_refuses(numbers, price):
    forest = ensemble.RandomForestRegressor(3).fit(numbers, price)
    for table, why in [(numbers.assign(zone=np.inf), "infinity"), (numbers.iloc[:, ::-1], "feature names")]:
        with pytest.raises(ValueError, match=why):
            answer_of(forest, "predict", table)


def test_other_models_answer_for_themselves(numbers, price):
    class RandomForestRegressor(ensemble.RandomForestRegressor):
        def predict(self, table):
            return super().predict(table) + 1

    sparse = make_pipeline(OneHotEncoder(), ensemble.RandomForestRegressor(3))
    for model in (RandomForestRegressor(3), sparse):
        model.fit(numbers, price)
        np.testing.assert_array_equal(answer_of(model, "predict", numbers), model.predict(numbers))
