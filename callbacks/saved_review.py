"""The page's settings as a review file."""

from copy import deepcopy
from typing import Any

import tomli_w

from paribus.callbacks.page_results import PageResults
from paribus.explain_core.context import Context
from paribus.explain_core.utils.formatting import exact_text

_OPENED = "Open it with: paribus serve review.toml"
_BESIDE_THE_TABLE = f"# Keep this file in the table's folder. {_OPENED}\n"
_NO_FILES = (
    '# This review was made in Python. Add data = "FILE" below, a [[models]] section with path = "FILE"\n'
    f"# for each model, and any groups, time, weights or exposure. {_OPENED}\n"
)


def review_file_text(results: PageResults) -> str:
    """What the review was opened with, and what has been changed on the page since."""
    view, first = results.view, results.review.explainers[0].context
    keys = deepcopy(dict(results.review.declaration)) or _described(first)
    other_class = results.target.target_class != first.target.target_class
    if other_class:
        keys["target_class"] = exact_text(results.target.target_class)
    if other_class or view.threshold or not results.review.declaration:
        keys |= _decision(results)
    if view.k != results.review.default_k:
        keys["k"] = view.k
    if view.independent:
        keys["groups"] = False
    for model, label in zip(keys.get("models", []), results.review.labels, strict=False):
        if reference := dict(view.reference).get(label):
            model["reference"] = reference
    columns = keys.setdefault("columns", {})
    for name, rule in view.limits:
        if name in results.names:
            columns.setdefault(name, {})["limit"] = rule
    for total, relation in results.workspace.models[str(view.model)].context.keepable_relations.items():
        if str(total) in view.kept:
            columns.setdefault(str(total), {})["derived"] = relation.expression
            columns[str(total)].pop("limit", None)
    stated = {key: value for key, value in keys.items() if value not in ({}, [], None)}
    return (_BESIDE_THE_TABLE if "data" in keys else _NO_FILES) + tomli_w.dumps(stated)


def _decision(results: PageResults) -> dict[str, Any]:
    decision = results.decision
    words = [decision.below, decision.above] if decision and decision.below is not None else None
    return {"threshold": decision and decision.threshold, "decision": words}


def _described(context: Context) -> dict[str, Any]:
    """As much of an explainer's arguments as a file can say."""
    columns: dict[str, dict[str, str]] = {}
    limits = {name: limit.text for name, limit in context.limits.items()}
    for key, texts in (("label", context.labels), ("unit", context.units), ("limit", limits)):
        for name, text in texts.items():
            if text:
                columns.setdefault(str(name), {})[key] = text
    transform = context.predictor.adapter.transform
    return {
        "target": context.target.name,
        "reference": context.reference,
        "transform": transform and transform.name,
        "columns": columns,
    }
