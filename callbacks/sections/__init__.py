"""The parts of the page, in the order in which they are painted."""

from collections.abc import Callable
from dataclasses import dataclass, fields

import pandas as pd

from paribus.callbacks.page_results import CASE, GRID, MODEL, NEAR, PageResults
from paribus.callbacks.sections import answer, browsing, evidence, profiles, sidebar
from paribus.components.view import View
from paribus.components.widgets import Node


@dataclass(frozen=True)
class Section:
    name: str
    #: The fields of the view that it shows. It is painted again only when one of them changes.
    depends_on: tuple[str, ...]
    render: Callable[[PageResults], Node]
    #: The tab that it is on; None if it always shows.
    tab: str | None = None
    #: Whether it can take long enough that what is ready should be sent first.
    heavy: bool = True
    below_fold: bool = False
    #: The numbers behind its chart.
    numbers: Callable[[PageResults], pd.DataFrame] | None = None


_EVERYTHING = tuple(field.name for field in fields(View))
_CURVES = (*CASE, *GRID, "variables", "overlays", "all_classes", "pins", "bars", "centred", "width")
_HOME = "prediction"

#: Stands in for "profiles" while the neighbours' curves, or the checks, take their time.
OWN_CURVES = Section("own curves", _CURVES, profiles.own_curves, _HOME, heavy=False)
CONTROLS = Section("observation", _EVERYTHING, sidebar.observation, heavy=False)

SECTIONS = (
    Section("context", MODEL, answer.context, heavy=False),
    Section("prediction", CASE, answer.prediction, heavy=False),
    Section("others", (*CASE, "overlays", "all_classes"), answer.others, heavy=False),
    CONTROLS,
    Section("settings", _EVERYTHING, sidebar.settings, heavy=False),
    Section("share", ("note", "with_rows"), sidebar.share, heavy=False),
    Section("checks", NEAR, answer.checks),
    Section("interval", NEAR, answer.interval, heavy=False),
    Section("notes", (*MODEL, "reference"), answer.notes, heavy=False),
    Section(
        "profiles", (*_CURVES, *NEAR, "alone"), profiles.with_neighbours, _HOME, numbers=profiles.numbers
    ),
    Section("fidelity", NEAR, evidence.fidelity, _HOME, below_fold=True, numbers=evidence.fidelity_numbers),
    Section("bias", NEAR, evidence.bias, _HOME, below_fold=True, numbers=evidence.bias_numbers),
    Section("neighbours", (*NEAR, "variables"), browsing.neighbours, _HOME, below_fold=True),
    Section("flips", (*CASE, "threshold"), evidence.flips, _HOME, below_fold=True),
    Section(
        "comparison", NEAR, evidence.comparison, _HOME, below_fold=True, numbers=evidence.comparison_numbers
    ),
    Section("rows", (*CASE, "reference", "variables", "sort", "page", "filters"), browsing.rows, "rows"),
    Section(
        "pair",
        (*NEAR, *GRID, "x", "y", "surface", "alone", "width"),
        evidence.pair,
        "pair",
        numbers=evidence.pair_numbers,
    ),
    Section("spots", (*MODEL, "reference"), evidence.spots, "spots", numbers=evidence.spot_numbers),
)

#: The ids of all the containers that the server fills.
SLOTS = ("notice", "tabs", "own", *(section.name for section in SECTIONS))
