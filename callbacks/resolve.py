"""Checks a view against the review that it is about, and fills in its defaults."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from paribus.callbacks.workspace import Workspace
from paribus.components.view import View
from paribus.explain_core.utils.errors import ParibusError, listing


def resolve(view: View, workspace: Workspace) -> View:
    """Names that the review lacks are dropped, and added to the view's problems."""
    problems = list(view.problems)

    def known(wanted: Sequence[str | None], options: Collection[str], what: str) -> tuple[str, ...]:
        if unknown := [name for name in wanted if name is not None and name not in options]:
            problems.append(f"There is no {what} {listing(unknown)}. Choose from {listing(options)}.")
        return tuple(name for name in wanted if name is not None and name in options)

    labels = workspace.review.labels
    model = (*known([view.model], labels, "model"), labels[0])[0]
    names = dict.fromkeys(str(name) for name in workspace.models[model].context.table.names)
    target_class, reference = view.target_class, view.reference
    try:
        workspace.explainer(model, target_class, None)
    except ParibusError as error:
        problems.append(str(error))
        target_class = None
    try:
        workspace.explainer(model, target_class, reference)
    except ParibusError as error:
        problems.append(str(error))
        reference = None
    return replace(
        view,
        model=model,
        overlays=tuple(label for label in known(view.overlays, labels, "model") if label != model),
        target_class=target_class,
        reference=reference,
        variables=known(view.variables, names, "variable"),
        distance_variables=known(view.distance_variables, names, "variable")
        if view.metric != "proximity"
        else (),
        x=(*known([view.x], names, "variable"), None)[0],
        y=(*known([view.y], names, "variable"), None)[0],
        problems=tuple(problems),
    )
