"""The classes that are shown beside the explained one."""

from paribus.callbacks.page_results import PageResults
from paribus.explain_core.utils.formatting import exact_text

_MAX_CLASSES = 8


def other_classes(results: PageResults) -> list[str]:
    """All other classes if the view asks for them, or the likeliest if there are many."""
    if not results.view.all_classes:
        return []
    labels = [exact_text(label) for label in results.target.choices if label != results.target.target_class]
    if len(labels) < _MAX_CLASSES:
        return labels
    return sorted(labels, key=lambda label: -class_probability(results, label))[: _MAX_CLASSES - 1]


def class_probability(results: PageResults, label: object) -> float:
    return float(results.explainer.for_class(label).predict(results.observation)[0])
