"""The results behind one view. Each is computed when first read, and kept under what it depends on."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from paribus.callbacks.resolve import resolve
from paribus.callbacks.row_table import RowTable
from paribus.callbacks.selection import SelectedObservation, find_selection
from paribus.callbacks.workspace import Workspace
from paribus.components.view import Case, View
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.diagnostics.diagnosis import Diagnosis
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import ModelError, ParibusError
from paribus.explain_core.utils.formatting import exact_text

T = TypeVar("T")

# The fields of a view that each kind of result depends on.
MODEL = ("model", "target_class")
CASE = (*MODEL, "case")
NEAR = (*CASE, "reference", "k", "metric", "distance_variables")
GRID = ("grid", "points", "range")

DEFAULT_PANELS = 6
#: Up to this many variables keep the table's order in forms and tables. More go by importance.
FEW_VARIABLES = 12


class PageResults:
    def __init__(self, workspace: Workspace, view: View, subject: SelectedObservation | None = None) -> None:
        """`subject` takes the place of the view's case."""
        self.workspace = workspace
        self.review = workspace.review
        self.view = resolve(view, workspace)
        self.explainer = self.model(str(self.view.model))
        self.target = self.explainer.context.target
        self.names: dict[str, Hashable] = {str(name): name for name in self.explainer.context.table.names}
        if self.view.order not in self.orders:
            self.view = replace(self.view, order="file")
        if subject is None:
            self.view = replace(self.view, case=self._named(self.view.case))
        self.withheld: tuple[Hashable, ...] = ()
        self.subject = subject or self.find(self.view.case)

    def key(self, fields: Sequence[str]) -> tuple[Any, ...]:
        return tuple(getattr(self.view, name) for name in fields)

    def kept(self, name: Hashable, fields: Sequence[str], compute: Callable[[], T]) -> T:
        value: T = self.workspace.results.get((name, self.key(fields)), compute)
        return value

    def model(self, label: str) -> Explainer:
        """Any of the models, about the class that is being explained."""
        wanted = self.view.target_class
        if wanted is None and label != self.view.model and self.target.classes:
            wanted = exact_text(self.target.target_class)
        return self.workspace.explainer(label, wanted, self.view.reference)

    def find(self, case: Case) -> SelectedObservation:
        return self.kept(case, (), lambda: find_selection(self.review, case))

    def _named(self, case: Case) -> Case:
        """A link that names no observation opens the first example, or the first row in its order."""
        if case.row or case.find or case.example is not None:
            return case
        if self.view.order != "file":
            return replace(case, row=str(self.book.order(f"-{self.view.order}")[0]))
        return (
            replace(case, example=next(iter(self.review.examples)))
            if self.review.examples
            else replace(case, row="0")
        )

    @lazy
    def rivals(self) -> list[Explainer]:
        """The other models that can explain the same thing."""
        found = []
        for label in self.review.labels:
            try:
                found += [self.model(label)] if label != self.view.model else []
            except ParibusError:
                continue
        return [rival for rival in found if rival.context.target.output == self.target.output]

    @lazy
    def book(self) -> RowTable:
        return self.kept("book", (*MODEL, "reference"), lambda: RowTable([self.explainer, *self.rivals]))

    @property
    def orders(self) -> list[str]:
        """The orders that the rows can be stepped through in."""
        return ["file", *(key for key in ("error", "disagreement") if key in self.book.figures)]

    def without(self, names: Iterable[Hashable]) -> "PageResults":
        """This scene with some variables left off its charts."""
        scene = PageResults(self.workspace, self.view, self.subject)
        scene.withheld = (*self.withheld, *names)
        return scene

    @lazy
    def observation(self) -> Observations:
        return self.kept("observation", CASE, lambda: self.subject.edited(self.explainer))

    @lazy
    def original(self) -> Observations:
        return self.subject.original(self.explainer) if self.subject.edits else self.observation

    @lazy
    def ranked(self) -> list[Hashable]:
        """All variables by importance before any edit, so that panels stay put while values change."""

        def rank() -> list[Hashable]:
            try:
                return list(self.explainer.importance(self.original).oscillations)
            except ModelError:  # it refuses some values, but the other variables still have curves
                return list(self.names.values())

        ranked = self.kept(("importance", replace(self.view.case, edits=())), MODEL, rank)
        return [name for name in ranked if name not in self.withheld]

    @lazy
    def variables(self) -> list[Hashable]:
        """Those that get a panel: the chosen ones, or the most important and any that were edited."""
        chosen = self.view.variables
        if chosen:
            return [name for name in self.ranked if str(name) in chosen]
        edited = [name for name in self.ranked[DEFAULT_PANELS:] if str(name) in self.subject.edits]
        return [*self.ranked[:DEFAULT_PANELS], *edited[:DEFAULT_PANELS]]

    @property
    def grid_options(self) -> dict[str, Any]:
        return {"grid": self.view.grid, "grid_points": self.view.points, "grid_range": self.view.grid_range}

    @lazy
    def diagnosis(self) -> Diagnosis:
        view = self.view
        over = [self.names[name] for name in view.distance_variables] or None
        return self.kept(
            "diagnosis",
            NEAR,
            lambda: self.explainer.diagnose(
                self.observation, view.k, metric=view.metric, distance_variables=over
            ),
        )

    @property
    def undeclared(self) -> list[str]:
        """The models whose residuals wait for the user to say if they have seen the rows."""
        return [one.label for one in (self.explainer, *self.rivals) if one.context.awaits_reference]
