"""Gathers the cards that have a `report` into one HTML file: on a case, on several, or on the model."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from paribus.callbacks.card import Card
from paribus.callbacks.cards import CARDS, method, versions
from paribus.callbacks.cards.context import describe_table
from paribus.callbacks.pack_summary import pack_summary
from paribus.callbacks.page_results import PageResults
from paribus.components import report
from paribus.components.report import Chapter
from paribus.components.view import MODEL_TAB, Pin
from paribus.components.widgets import Node
from paribus.explain_core.data.columns import CategoryColumn
from paribus.explain_core.profiles.grids import MAX_LEVELS
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.formatting import count
from paribus.explain_core.utils.progress import track

MAX_CASES = 200

_IN_ANSWER = ("summary", "headline", "verdict")
_CLOSING = (method.CARD, versions.CARD)


def report_html(results: PageResults) -> str:
    """The report that a view asks for. Its pinned observations make a pack, if it says so."""
    view = results.view
    cases = [] if view.report == "model" else [results]
    if view.report in ("pack", "all"):
        pinned = dict.fromkeys(pin.case for pin in view.pins if pin.case != view.case)
        cases += [PageResults(results.workspace, replace(view, case=case, pins=())) for case in pinned]
        for problem in (problem for case in cases for problem in case.selection.errors.values()):
            raise ParibusError(f"A pinned observation can't be reported. {problem}")
    return pack_html(results, cases, with_model=view.report in ("model", "all"))


def pack_html(results: PageResults, cases: Sequence[PageResults], *, with_model: bool) -> str:
    """Unless the view asks for them, it holds no id, value or outcome of any row but the cases."""
    results, cases = _without_other_rows(results), [_without_other_rows(case) for case in cases]
    alone = len(cases) == 1 and not with_model
    chapters = [Chapter("", {"summary": pack_summary(cases)})] if len(cases) > 1 else []
    if with_model:
        of_model = (card for card in CARDS if card.place == MODEL_TAB)
        chapters.append(
            Chapter("The model as a whole" if cases else "", _contents(of_model, results), "model")
        )
    for number, case in enumerate(track(cases, "Writing the report"), 1):
        title = "" if alone else f"{number}. {case.selection.description}"
        chapters.append(Chapter(title, _about_case(case), "" if alone else str(number)))
    chapters.append(Chapter("", _contents(_CLOSING if cases else (method.OF_MODEL, versions.CARD), results)))
    subjects = [results.explainer.label] if with_model else []
    if cases:
        subjects.append(cases[0].selection.description if len(cases) == 1 else count(len(cases), "case"))
    context = f"{describe_table(results)} · {date.today().isoformat()}"
    return report.document(f"Review of {' and '.join(subjects)}", context, results.view.note, chapters)


def _about_case(results: PageResults) -> dict[str, Node]:
    at_top = ([_content(card, results) for card in CARDS if card.place == place] for place in _IN_ANSWER)
    others = (card for card in CARDS if card.place not in (*_IN_ANSWER, MODEL_TAB) and card not in _CLOSING)
    return {"answer": report.answer(*at_top)} | _contents(others, results)


def _content(card: Card, results: PageResults) -> Node:
    return card.report and card.titled(card.report(results))


def _contents(cards: Iterable[Card], results: PageResults) -> dict[str, Node]:
    contents = {}
    for card in cards:
        try:
            contents[card.name] = _content(card, results)
        except ParibusError as error:
            contents[card.name] = card.unavailable(str(error))
    return contents


def _without_other_rows(results: PageResults) -> PageResults:
    if results.view.with_rows:
        return results
    pins = tuple(pin for pin in results.view.pins if _is_no_other_row(results, pin))
    return results.without(_identifying(results), pins)


def _is_no_other_row(results: PageResults, pin: Pin) -> bool:
    """A pin of an example, or of the same row with other edits, shows nobody else."""
    pinned, own = results.find(pin.case), results.selection
    same_row = own.position is not None and pinned.position == own.position
    same_case = replace(pin.case, edits=()) == replace(results.view.case, edits=())
    return same_row or same_case or pin.case.example is not None


def _identifying(results: PageResults) -> list[Hashable]:
    """Variables with so many levels, such as names, that showing some could identify other rows."""
    table = results.explainer.context.table
    return [
        name
        for name, column in table.columns.items()
        if isinstance(column, CategoryColumn)
        and np.count_nonzero(column.counts) > min(MAX_LEVELS, len(table) / 2)
    ]
