import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier

import paribus


@pytest.mark.parametrize("positive", [0, 1])
def test_the_models_own_threshold_decides_as_the_model_does(numbers, dear, positive):
    model = FixedThresholdClassifier(LogisticRegression(max_iter=999), threshold=0.2, pos_label=positive)
    explainer = paribus.Explainer(model.fit(numbers, dear), numbers)
    for one in (explainer, explainer.for_class(0), paribus.Explainer(model, numbers, target_class=0)):
        assert ((one.predict(numbers) >= one.threshold) == (model.predict(numbers) == one.target_class)).all()


def test_the_users_words(numbers, dear):
    settings = {"labels": {"dear": "a high price", "rooms": "Rooms"}, "units": {"floor area": "m²"}}
    model = LogisticRegression(max_iter=999).fit(numbers, dear)
    explainer = paribus.Explainer(model, numbers, dear, threshold=0.2, decision=("Buy", "Pass"), **settings)
    columns = explainer.context.table.columns
    assert explainer.target.title == "chance of a high price"
    assert (columns["rooms"].label, columns["zone"].label, columns["floor area"].unit) == (
        "Rooms",
        "zone",
        "m²",
    )
    assert (
        explainer.target.decision.word_for(0.3)
        == explainer.for_class(0).target.decision.word_for(0.7)
        == "Pass"
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"threshold": 20}, "from 0 to 1"),
        ({"decision": ("a", "b")}, "needs a threshold"),
        ({"threshold": 0.5, "decision": "ab"}, "both sides"),
        ({"labels": {"roms": "Rooms"}}, "labels names 'roms'. Choose from 'dear', 'floor area'"),
    ],
)
def test_refusals(numbers, dear, settings, message):
    with pytest.raises(paribus.ParibusError, match=message):
        paribus.Explainer(LogisticRegression(max_iter=999).fit(numbers, dear), numbers, dear, **settings)
