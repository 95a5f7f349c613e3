"""The checks that say whether the prediction can be trusted."""

from paribus.callbacks.card import Card
from paribus.callbacks.dependencies import NEIGHBOURS
from paribus.callbacks.page_results import PageResults
from paribus.components import checks
from paribus.components.widgets import Node, button
from paribus.explain_core.diagnostics.notes import Topic, notes

#: The notes that change how the checks are to be read. The others stand at the foot of the page.
BESIDE_CHECKS: tuple[Topic, ...] = ("overall_bias", "drift", "groups")


def _render(results: PageResults) -> Node:
    diagnosis, awaiting, with_figures = results.diagnosis, results.awaiting_reference, results.view.figures
    waiting = ("bias", "error") if diagnosis.model in awaiting else ()
    return [
        *(
            checks.check(name, check, with_figures=with_figures, waits=name in waiting)
            for name, check in diagnosis.verdict.checks.items()
        ),
        *_notes(results),
        checks.figures_switch(with_figures),
    ]


def _notes(results: PageResults) -> list[Node]:
    context = results.explainer.context
    found = notes(context)
    controls = {}
    if "groups" in found and context.sampling.detects_groups:
        controls["groups"] = [button("Treat the rows as independent", {"independent": 1}, "link")]
    lines = [checks.note(one, found[one], *controls.get(one, ())) for one in BESIDE_CHECKS if one in found]
    if results.view.independent:
        undo = button("Look for groups again", {"independent": None}, "link")
        lines.append(checks.note("groups", "The rows are treated as independent, as you chose.", undo))
    return lines


def _report(results: PageResults) -> Node:
    verdict, found = results.diagnosis.verdict, notes(results.explainer.context)
    return [
        *(checks.check(name, check, with_figures=True) for name, check in verdict.checks.items()),
        *(checks.note(topic, found[topic]) for topic in BESIDE_CHECKS if topic in found),
    ]


CARD = Card(
    name="checks", place="verdict", depends_on=(*NEIGHBOURS, "figures"), render=_render, report=_report
)
