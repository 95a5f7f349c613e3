"""A panel of curves for each variable."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from paribus.explain_core.models.amounts import amount, beside_threshold, difference, size
from paribus.explain_core.models.target import Target
from paribus.explain_core.plots import context_traces as context
from paribus.explain_core.plots.context_traces import ResidualBars
from paribus.explain_core.plots.curve_traces import Pen, curve_traces
from paribus.explain_core.plots.heights import fitted_range, y_axis
from paribus.explain_core.plots.overflow import OFF_CHART, arrow_traces, bar_arrows, neighbour_arrows
from paribus.explain_core.plots.panels import Panel, Rule, lay_out, panel_width
from paribus.explain_core.plots.profile_panel import PanelCurves
from paribus.explain_core.plots.scales import Canvas
from paribus.explain_core.plots.style import (
    Spec,
    clipped,
    distinct,
    fixed_format,
    plain,
    titled,
    writer,
)
from paribus.explain_core.profiles.profile import Curves, Profile
from paribus.explain_core.utils.arrays import Objects
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.formatting import exact_text, number

if TYPE_CHECKING:
    from paribus.explain_core.diagnostics.stability import Stability
    from paribus.explain_core.what_if.plausible import Plausibility
    from paribus.explain_core.whole_model.average_profile import AverageProfile

_MAX_NAME_LETTERS, _MAX_TITLE_LETTERS = 40, 30
_RESERVED = (context.NEIGHBOURS, context.DATA, context.RARE, context.AVERAGE, OFF_CHART)


@dataclass(frozen=True, eq=False)
class Line:
    """One observation of a profile, to be drawn in every panel."""

    profile: Profile
    which: int
    pen: Pen


@dataclass(frozen=True, eq=False)
class ProfileChart:
    """A panel per variable. The first line is the main one: it is on top, and the rest is about it."""

    lines: Sequence[Line]
    variables: Sequence[Hashable]
    stability: "Stability | None" = None
    plausibility: "Plausibility | None" = None
    centred: bool = False
    bars: bool = False
    #: Names a reference row. Without it the chart gives away no neighbour's id, values or outcome.
    call_row: Callable[[int], str] | None = field(default="row {}".format)
    #: The line whose predictions put unordered levels in order, if not the main one. With the
    #: observation before any edit, levels keep their places while it is edited.
    order_by: int = 0
    #: Of all variables, since notes also name those that have no panel.
    labels: Mapping[Hashable, str] = field(default_factory=dict)
    #: In place of the target's own.
    threshold: float | None = None
    #: Of the same variables, to be laid under the lines.
    average: "AverageProfile | None" = None

    @property
    def target(self) -> Target:
        return self.lines[0].profile.target

    @lazy
    def names(self) -> list[str]:
        """What the legend calls each line: no two alike."""
        given = [line.pen.name for line in self.lines]
        return distinct([*_RESERVED, *given], _MAX_NAME_LETTERS)[len(_RESERVED) :]

    def curves(self, profile: Profile, name: Hashable) -> Curves:
        """With the numbers that are drawn."""
        curves = profile.curves[name]
        return curves.centred(profile.target.is_probability) if self.centred else curves

    def average_curve(self, name: Hashable) -> Curves | None:
        """With the numbers that are drawn. It is of no observation, so it has no own value."""
        if self.average is None:
            return None
        found = self.average.curves[name]
        curve = Curves(found.grid, found.predictions[None], found.grid.values.iloc[:0], np.empty(0))
        return curve.centred(self.target.is_probability) if self.centred else curve

    @lazy
    def _row_names(self) -> Objects | None:
        if self.stability is None or self.call_row is None:
            return None
        return np.array([plain(self.call_row(row)) for row in self.stability.rows.tolist()], object)

    @lazy
    def residual_bars(self) -> ResidualBars | None:
        around, names = self.stability, self._row_names
        if around is None or around.residuals is None or around.predicted is None:
            return None
        if names is None or self.centred:
            return None
        target = around.target
        hovers = [
            f"{name}<br>predicted {plain(amount(target, start))}, residual {plain(difference(target, miss))}"
            for name, start, miss in zip(names, around.predicted, around.residuals, strict=True)
        ]
        return ResidualBars(around.rows, np.array(hovers, dtype=object), around.predicted, around.residuals)

    def spread(self, name: Hashable) -> str | None:
        """How far the neighbours' curves are from the main one, on average."""
        around = self.stability
        if around is None or not len(around.rows):
            return None
        if self.centred:
            return number(around.non_additivity(name), digits=2)
        return size(around.target, around.spread(name))

    def figure(self, width: int = 900) -> Spec:
        target, pixels = self.target, panel_width(len(self.variables), width)
        shown = {name: self._fitted(name, pixels) for name in self.variables}
        lines = [curves for panel in shown.values() for curves in (*panel.lines, panel.average) if curves]
        own = np.concatenate([np.append(curves.predictions, curves.own_predictions) for curves in lines])
        around = [one.neighbours.predictions[1:] for one in shown.values() if one.neighbours is not None]
        stated = target.threshold if self.threshold is None else self.threshold
        threshold = None if self.centred else stated
        optional = np.array([] if threshold is None else [threshold])
        if (bars := self.residual_bars) is not None:
            optional = np.concatenate([optional, bars.predicted, bars.predicted + bars.residuals])
        floor, ceiling = fitted_range(own, around, optional[np.isfinite(optional)])

        as_percent, unit = target.is_probability and not self.centred, target.output_unit
        y_format = fixed_format(floor, ceiling, as_percent)
        write = number if self.centred else writer(target, floor, ceiling)
        panels = [
            self._panel(name, one, Canvas(one.scale, floor, ceiling, write, y_format, unit))
            for name, one in shown.items()
        ]
        rule = None if threshold is None else _rule(target, threshold, floor, ceiling)
        heights = y_axis(self._title(), floor, ceiling, as_percent)
        return lay_out(panels, heights, width, rule)

    def _title(self) -> str:
        target = self.target
        if self.centred:
            return (
                "log-odds, centred" if target.is_probability else plain(titled("centred", target.output_unit))
            )
        if any(line.profile.target_class != target.target_class for line in self.lines):
            return f"{target.output} of each class"
        title = titled(target.title, target.output_unit)
        # The outcome's name goes before the class does.
        if len(title) > _MAX_TITLE_LETTERS and target.classes and not target.given_label:
            title = replace(target, name=None, given_label=None).title
        return clipped(title, _MAX_TITLE_LETTERS)

    def _present(self, name: Hashable) -> list[int]:
        return [place for place, line in enumerate(self.lines) if name in line.profile.curves]

    def _fitted(self, name: Hashable, pixels: float) -> PanelCurves:
        present = self._present(name)
        lines = [self.lines[place] for place in present]
        order = self.lines[self.order_by] if self.order_by in present else lines[0]
        around = self.stability
        return PanelCurves.fitted(
            [self.curves(line.profile, name).only(line.which) for line in lines],
            self.curves(around.profiles, name) if around is not None and len(around.rows) else None,
            order.profile.curves[name].only(order.which),
            pixels,
            self.average_curve(name),
        )

    def _panel(self, name: Hashable, shown: PanelCurves, canvas: Canvas) -> Panel:
        main = shown.lines[0]
        pens = [replace(self.lines[place].pen, name=self.names[place]) for place in self._present(name)]
        traces, remarks, arrows = (
            context.data_strip(canvas, main.grid.including(main.own_values)),
            {},
            shown.arrows(pens[0].colour),
        )
        notes, details = shown.notes, []
        if self.plausibility is not None:
            marks = self.plausibility.marks[name]
            traces += context.rare_bands(canvas, marks.grid, ~marks.plausible, main.grid)
            rare = zip(marks.grid.values[~marks.plausible], marks.conflicts[~marks.plausible], strict=True)
            remarks = {
                exact_text(at): f"<br>rarely seen with this {plain(self.label(by))}" for at, by in rare
            }
        if self.stability is not None and (around := shown.neighbours) is not None:
            traces.append(context.neighbour_trace(canvas, around, self.stability.rows, self._row_names))
            if (bars := self.residual_bars) is not None:
                traces += bars.traces(canvas, around.own_values.iloc[1:])
                arrows = bar_arrows(canvas, bars, around.own_values.iloc[1:]) + arrows
            arrows += neighbour_arrows(canvas, around)
            if (partner := self.stability.depends_on(name)) is not None:
                notes.append(f"shape depends on {self.label(partner)}")
            details.append(f"{'non-additivity' if self.centred else 'spread'} {self.spread(name)}")
        if shown.average is not None:
            traces.append(context.average_trace(canvas, shown.average))
        traces += arrow_traces(arrows)
        for place, (pen, curve) in reversed(list(enumerate(zip(pens, shown.lines, strict=True)))):
            bar = (place, len(pens)) if self.bars else None
            drawn = curve_traces(canvas, curve, pen, {} if place else remarks, bar)
            traces += [trace | {"legendrank": place} for trace in drawn]
        (value,) = canvas.scale.texts([main.own_values.iloc[0]])
        return Panel(main.grid.column.label, value, notes, details, canvas.scale, traces)

    def label(self, name: Hashable) -> str:
        """What the user calls a variable."""
        return self.labels.get(name, str(name))


def _rule(target: Target, threshold: float, floor: float, ceiling: float) -> Rule:
    """A threshold far from the curves would flatten them, so it is named but not drawn."""
    name = f"limit {beside_threshold(target, threshold)[0]}"
    if floor <= threshold <= ceiling:
        return Rule(name, threshold)
    sign, side = (1, "above") if threshold > ceiling else (-1, "below")
    return Rule(f"{name}, far {side}", (floor + ceiling) / 2 + sign * (ceiling - floor))
