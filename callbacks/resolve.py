"""Checks a view against the review that it is about, and fills in its defaults."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from paribus.callbacks.filter_links import fractions_as_percent
from paribus.callbacks.row_table import is_in_percent
from paribus.callbacks.workspace import Workspace
from paribus.components.link_reader import Pairs
from paribus.components.view import Case, View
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
    contexts = [one.context for one in workspace.models.values()] if view.kept else []
    kept = known(view.kept, [str(name) for one in contexts for name in one.keepable_relations], "total")
    table = workspace.explainer(model, None, None, kept=kept).context.table
    names = dict.fromkeys(map(str, table.names))
    of_others = workspace.review.variables.keys() - names.keys()

    def variables(*wanted: str | None) -> tuple[str, ...]:
        """Another model's variables and kept totals stay in the link, for when they apply again."""
        return known([name for name in wanted if name not in of_others], names, "variable")

    target_class = view.target_class
    try:
        workspace.explainer(model, target_class, None)
    except ParibusError as error:
        problems.append(str(error))
        target_class = None
    known([label for label, _ in view.reference if label], labels, "model")
    metric = view.metric
    if metric == "proximity" and model not in workspace.with_trees:
        problems.append(
            f"{model} has no tree leaves to share, so its neighbours go by the automatic distance."
        )
        metric = "auto"
    target = workspace.explainer(model, target_class, None).context.target
    upgraded = {
        key: fractions_as_percent(text) if is_in_percent(target, key) else text
        for key, text in view.fraction_filters
    }
    sampling = workspace.models[model].context.given_sampling
    return replace(
        view,
        model=model,
        overlays=tuple(label for label in known(view.overlays, labels, "model") if label != model),
        target_class=target_class,
        reference=_answers(view, workspace, problems),
        kept=kept,
        case=_without(view.case, kept),
        pins=tuple(replace(pin, case=_without(pin.case, kept)) for pin in view.pins),
        independent=view.independent and sampling.detects_groups,
        variables=variables(*view.variables),
        k=workspace.review.default_k if view.k_is_default else view.k,
        k_is_default=False,
        metric=metric,
        distance_variables=variables(*view.distance_variables) if view.metric != "proximity" else (),
        x=(*variables(view.x), None)[0],
        y=(*variables(view.y), None)[0],
        filters=tuple((upgraded | dict(view.filters)).items()),
        fraction_filters=(),
        problems=tuple(problems),
    )


def _answers(view: View, workspace: Workspace, problems: list[str]) -> Pairs:
    """The answers that count: of the models that lack one of their own, and can be treated as it says."""
    given, answers = dict(view.reference), []
    for label, explainer in workspace.models.items():
        if (answer := given.get(label, given.get(""))) and explainer.context.awaits_reference:
            try:
                workspace.explainer(label, None, answer)
                answers.append((label, answer))
            except ParibusError as error:
                problems.append(f"{label}: {error}")
    return tuple(answers)


def _without(case: Case, totals: Collection[str]) -> Case:
    """A total that is kept follows its parts, whatever was typed for it."""
    edits, entered = (
        tuple(pair for pair in pairs if pair[0] not in totals) for pairs in (case.edits, case.entered)
    )
    return replace(case, edits=edits, entered=entered)
