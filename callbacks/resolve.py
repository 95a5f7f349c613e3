"""Checks a view against the review that it is about, and fills in its defaults."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from paribus.callbacks.filter_links import fractions_as_percent
from paribus.callbacks.row_table import is_in_percent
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
    of_others = {str(name) for one in workspace.models.values() for name in one.context.table.names}
    of_others -= names.keys()

    def variables(*wanted: str | None) -> tuple[str, ...]:
        """Another model's variables stay in the link, for when it is explained again."""
        return known([name for name in wanted if name not in of_others], names, "variable")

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
    target = workspace.explainer(model, target_class, None).context.target
    upgraded = {
        key: fractions_as_percent(text) if is_in_percent(target, key) else text
        for key, text in view.fraction_filters
    }
    sampling = workspace.models[model].context.residual_source.sampling
    return replace(
        view,
        model=model,
        overlays=tuple(label for label in known(view.overlays, labels, "model") if label != model),
        target_class=target_class,
        reference=reference,
        independent=view.independent and sampling.detects_groups,
        variables=variables(*view.variables),
        distance_variables=variables(*view.distance_variables) if view.metric != "proximity" else (),
        x=(*variables(view.x), None)[0],
        y=(*variables(view.y), None)[0],
        filters=tuple((upgraded | dict(view.filters)).items()),
        fraction_filters=(),
        problems=tuple(problems),
    )
