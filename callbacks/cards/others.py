"""The predictions of overlaid models and of other classes."""

from paribus.callbacks.card import Card, Priority
from paribus.callbacks.classes import class_probability, other_classes
from paribus.callbacks.dependencies import CASE
from paribus.callbacks.page_results import PageResults
from paribus.components import answer
from paribus.components.widgets import Node
from paribus.explain_core.utils.formatting import exact_text


def _render(results: PageResults) -> Node:
    predictions = {f'"{label}"': class_probability(results, label) for label in other_classes(results)}
    if len(results.target.choices) > 2 and not results.view.all_classes:
        likeliest = max(results.target.choices, key=lambda label: class_probability(results, label))
        if likeliest != results.target.target_class:
            predictions[f'Likeliest is "{exact_text(likeliest)}"'] = class_probability(results, likeliest)
    for rival in results.rivals:
        if rival.label in results.view.overlays:
            predictions[rival.label] = float(rival.predict(results.selection.edited(rival))[0])
    return answer.others(results.target, predictions)


CARD = Card(
    name="others",
    place="headline",
    depends_on=(*CASE, "overlays", "all_classes"),
    render=_render,
    report=_render,
    priority=Priority.FIRST,
    can_be_slow=False,
)
