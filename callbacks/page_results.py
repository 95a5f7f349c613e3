"""The results that several cards need for one view. Each is computed when first read."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from paribus.callbacks.dependencies import CASE, MODEL, NEIGHBOURS, RESIDUALS, cached_by
from paribus.callbacks.resolve import resolve
from paribus.callbacks.row_table import RowTable
from paribus.callbacks.selection import SelectedObservation, find_selection
from paribus.callbacks.threshold import read_threshold
from paribus.callbacks.workspace import Workspace
from paribus.components.view import Case, Pin, View
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.diagnostics.diagnosis import Diagnosis
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.models.decision import Decision
from paribus.explain_core.profiles.importance import oscillations
from paribus.explain_core.utils.arrays import Positions
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import ModelError, ParibusError
from paribus.explain_core.utils.formatting import exact_text
from paribus.explain_core.what_if.goal import usual_threshold

DEFAULT_PANELS = 6
#: Up to this many variables keep the table's order in forms and tables. More go by importance.
FEW_VARIABLES = 12


class PageResults:
    """A result that only one card needs belongs in that card's module, under `@cached_by`."""

    def __init__(
        self, workspace: Workspace, view: View, selection: SelectedObservation | None = None
    ) -> None:
        """`selection`, an observation given in Python, takes the place of the view's case."""
        self.workspace = workspace
        self.review = workspace.review
        self.view = resolve(view, workspace)
        self.explainer = self.model(str(self.view.model))
        self.target = self.explainer.context.target
        #: The variables, by their names as text.
        self.names: dict[str, Hashable] = {str(name): name for name in self.explainer.context.table.names}
        if self.view.order not in self.orders:
            self.view = replace(self.view, order="file")
        if selection is None:
            self.view = replace(self.view, case=self._case_or_default(self.view.case))
        #: Variables that are left off the charts.
        self.withheld: tuple[Hashable, ...] = ()
        self._given = selection
        self.selection: SelectedObservation = selection or self.find(self.view.case)
        if self.selection.doubt:
            self.view = replace(self.view, problems=(*self.view.problems, self.selection.doubt))

    def model(self, label: str) -> Explainer:
        """The model with this label, for the class that is being explained."""
        wanted = self.view.target_class
        if wanted is None and label != self.view.model and self.target.classes:
            wanted = exact_text(self.target.target_class)
        view = self.view
        return self.workspace.explainer(
            label, wanted, dict(view.reference).get(label), view.independent, view.kept
        )

    @cached_by()
    def find(self, case: Case) -> SelectedObservation:
        return find_selection(self.review, case)

    def _case_or_default(self, case: Case) -> Case:
        """A link that names no observation opens the first example, or the first row in its order."""
        if case.is_named:
            return case
        if self.view.order != "file" and len(self.stepping_order):
            return replace(case, row=str(self.stepping_order[0]))
        if self.review.examples:
            return replace(case, example=next(iter(self.review.examples)))
        return replace(case, row="0")

    @lazy
    def rivals(self) -> list[Explainer]:
        """The other models that predict the same output."""
        found = []
        for label in self.review.labels:
            try:
                found += [self.model(label)] if label != self.view.model else []
            except ParibusError:
                continue
        return [rival for rival in found if rival.context.target.output == self.target.output]

    @lazy
    @cached_by(*RESIDUALS)
    def row_table(self) -> RowTable:
        return RowTable([self.explainer, *self.rivals], self.review.decimal_comma)

    @property
    def orders(self) -> list[str]:
        """The orders in which the user can step through the rows."""
        listed = ["rows"] if self.view.filters or self.view.sort != "row" else []
        return [
            "file",
            *(key for key in ("error", "disagreement") if key in self.row_table.computed),
            *listed,
        ]

    @lazy
    def stepping_order(self) -> Positions:
        """The rows that the arrows step through."""
        view = self.view
        if view.order == "file":
            return np.arange(len(self.review.ids))
        chosen = (view.sort, view.filters) if view.order == "rows" else (f"-{view.order}", ())
        return self.row_table.listing(*chosen).positions

    @property
    def stepping_place(self) -> int:
        """Where the observation is in that order. One that is not in it comes before the first row, at -1."""
        found = np.flatnonzero(self.stepping_order == self.selection.position)
        return int(found[0]) if len(found) else -1

    def name_of_pin(self, pin: Pin) -> str:
        return pin.name or self.find(pin.case).description

    def without(self, names: Iterable[Hashable], pins: tuple[Pin, ...]) -> "PageResults":
        """A copy with some variables left off its charts, and with only these pins."""
        copy = PageResults(self.workspace, replace(self.view, pins=pins), self._given)
        copy.withheld = (*self.withheld, *names)
        return copy

    @property
    def name_row_in_report(self) -> Callable[[int], str] | None:
        """Gives another row's name from its position. None if the report must name no other row."""
        return self.review.name_of if self.view.with_rows else None

    @lazy
    def unedited(self) -> SelectedObservation:
        """The selection without the user's edits."""
        if self._given is not None:
            return replace(self._given, edits={})
        return self.find(replace(self.view.case, edits=()))

    @lazy
    @cached_by(*CASE)
    def observation(self) -> Observations:
        """The selected observation as the model gets it, edits included."""
        return self.selection.edited(self.explainer)

    @lazy
    def prediction(self) -> float:
        """Not the diagnosis's, whose distance may wait for the predictions of all reference rows."""
        return float(self.explainer.predict(self.observation)[0])

    @lazy
    def original(self) -> Observations:
        """The same, before the edits."""
        return self.selection.original(self.explainer) if self.selection.edits else self.observation

    @lazy
    def ranked(self) -> list[Hashable]:
        """All variables by importance before any edit, so that panels stay put while values change."""
        return [
            name for name in self._ranking(replace(self.view.case, edits=())) if name not in self.withheld
        ]

    @cached_by(*MODEL)
    def _ranking(self, unedited: Case) -> list[Hashable]:
        """`unedited` is only the key, so that an edit finds the ranking in the cache."""
        try:
            return list(self.explainer.importance(self.original).oscillations)
        except ModelError:  # it refuses some values, but the other variables still have curves
            context, sizes, refused = self.explainer.context, {}, []
            for name in self.names.values():
                try:
                    (sizes[name],) = oscillations(context.profiler, self.target, self.original.rows, [name])
                except ModelError:
                    refused.append(name)
            known = sorted(sizes, key=lambda name: -sizes[name])
            # In the last panel's place, so that the page says why it has no curve.
            return [*known[: DEFAULT_PANELS - 1], *refused[:1], *known[DEFAULT_PANELS - 1 :], *refused[1:]]

    @lazy
    def variables(self) -> list[Hashable]:
        """Those that get a panel: the chosen ones, or the most important and any that were edited."""
        chosen = self.view.variables
        if chosen:
            return [name for name in self.ranked if str(name) in chosen]
        edited = [name for name in self.ranked[DEFAULT_PANELS:] if str(name) in self.selection.edits]
        return [*self.ranked[:DEFAULT_PANELS], *edited[:DEFAULT_PANELS]]

    @lazy
    def decision(self) -> Decision | None:
        """The explainer's decision, at the threshold typed on the page if that is valid.

        None if neither states a threshold. A card that reads this depends on "threshold".
        """
        own = self.target.decision
        try:
            typed = read_threshold(self.view.threshold or "", self.target)
        except ParibusError:  # the threshold's field shows the error
            return own
        return Decision(typed) if own is None else replace(own, threshold=typed)

    @property
    def threshold(self) -> float | None:
        """The decision's threshold, or else 0.5 for a probability."""
        return usual_threshold(self.target) if self.decision is None else self.decision.threshold

    @property
    def neighbour_options(self) -> dict[str, Any]:
        names = [self.names[name] for name in self.view.distance_variables] or None
        return {"k": self.view.k, "metric": self.view.metric, "distance_variables": names}

    @property
    def grid_options(self) -> dict[str, Any]:
        return {"grid": self.view.grid, "grid_points": self.view.points, "grid_range": self.view.grid_range}

    @lazy
    @cached_by(*NEIGHBOURS)
    def diagnosis(self) -> Diagnosis:
        return self.explainer.diagnose(self.observation, **self.neighbour_options)

    @property
    def awaiting_reference(self) -> list[str]:
        """The models for which the user has yet to say if they were fitted on the rows."""
        return [one.label for one in (self.explainer, *self.rivals) if one.context.awaits_reference]


def require_honest_residuals(*models: Explainer) -> None:
    """Like the core's check, but its message speaks of the page's question and not of arguments."""
    for model in models:
        if model.context.awaits_reference:
            raise ParibusError(f"This waits for one answer: was {model.label} fitted on any of these rows?")
        if model.context.why_no_evidence:
            raise ParibusError(f"{model.label}: {model.context.why_no_evidence}")
