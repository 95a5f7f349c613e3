"""Profile and stability charts."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from paribus.explain_core.models.amounts import amount, difference, digits_for, size
from paribus.explain_core.models.target import Target
from paribus.explain_core.plots.context_traces import ResidualBars, data_strip, neighbour_trace, rare_bands
from paribus.explain_core.plots.curve_traces import Pen, curve_traces
from paribus.explain_core.plots.panels import Panel, lay_out
from paribus.explain_core.plots.scales import Canvas, Scale
from paribus.explain_core.plots.style import OWN, SERIES, Spec, axis, clipped, plain, value_axis, value_format
from paribus.explain_core.profiles.profile import Curves, Profile
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.formatting import count, exact_text, number, value_text

if TYPE_CHECKING:
    from paribus.explain_core.diagnostics.stability import Stability
    from paribus.explain_core.what_if.plausible import Marks, Plausibility

_MAX_PANELS = 30
_DASHES = ("solid", "8px,4px", "12px,3px,3px,3px", "4px,4px")


def pens(names: Sequence[str]) -> list[Pen]:
    """A colour and a dash for each name, so that colour is never the only difference."""
    return [Pen(*style) for style in zip(names, cycle(SERIES), cycle(_DASHES))]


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

    def figure(self, width: int = 900) -> Spec:
        target = self.lines[0].profile.target
        low, high = self._range()
        if self.centred:
            y_axis = axis("log-odds, centred" if target.is_probability else "centred", range=[low, high])
        else:
            alike = all(line.profile.target_class == target.target_class for line in self.lines)
            title = _short(target) if alike else f"{target.output} of each class"
            y_axis = value_axis(target, title, range=[low, high])
        y_axis |= {"nticks": 6, "tickfont": {"size": 11}}
        y_axis["title"] |= {"font": {"size": 11}, "standoff": 4}
        hover = ".3~r" if self.centred else value_format(target)
        return lay_out([self._panel(name, low, high, hover) for name in self.variables], y_axis, width)

    def _curves(self, profile: Profile, name: Hashable) -> Curves:
        curves = profile.curves[name]
        return curves.centred(profile.target.is_probability) if self.centred else curves

    def _lines_of(self, name: Hashable) -> list[tuple[Pen, Curves]]:
        present = [line for line in self.lines if name in line.profile.curves]
        return [(line.pen, self._curves(line.profile, name).only(line.which)) for line in present]

    @lazy
    def residual_bars(self) -> ResidualBars | None:
        around, call = self.stability, self.call_row
        if around is None or around.residuals is None or around.predicted is None or not call or self.centred:
            return None
        target = around.target
        hovers = [
            f"{plain(call(row))}<br>predicted {amount(target, start)}, residual {difference(target, miss)}"
            for row, start, miss in zip(around.rows.tolist(), around.predicted, around.residuals, strict=True)
        ]
        return ResidualBars(around.rows, np.array(hovers, dtype=object), around.predicted, around.residuals)

    def _range(self) -> tuple[float, float]:
        """Covers all that is drawn, with room below for the data's distribution."""
        drawn = [curve for name in self.variables for _, curve in self._lines_of(name)]
        if self.stability is not None:
            drawn += [self._curves(self.stability.profiles, name) for name in self.variables]
        parts = [part.ravel() for curves in drawn for part in (curves.predictions, curves.own_predictions)]
        if (bars := self.residual_bars) is not None:
            parts += [bars.predicted, bars.predicted + bars.residuals]
        values = np.concatenate(parts)
        low, high = float(values.min()), float(values.max())
        span = high - low if high - low > 1e-9 * abs(high) else abs(high) or 1
        return low - 0.14 * span, high + 0.05 * span

    def _panel(self, name: Hashable, low: float, high: float, hover: str) -> Panel:
        lines = self._lines_of(name)
        main = lines[0][1]
        shown = [values for _, curve in lines for values in (curve.grid.values, curve.own_values)]
        canvas = Canvas(Scale(main.grid.column, shown), low, high, hover)
        traces, remarks = data_strip(canvas, main.grid), {}
        if self.plausibility is not None:
            marks = self.plausibility.marks[name]
            traces += rare_bands(canvas, marks.grid, ~marks.plausible)
            remarks = _remarks(marks)
        if self.stability is not None and len(rows := self.stability.rows):
            around = self._curves(self.stability.profiles, name)
            traces.append(neighbour_trace(canvas, around, rows if self.call_row else None))
            if self.residual_bars is not None:
                traces += self.residual_bars.traces(canvas, around.own_values.iloc[1:])
        for place, (pen, curve) in reversed(list(enumerate(lines))):
            bar = (place, len(lines)) if self.bars else None
            drawn = curve_traces(canvas, curve, pen, {} if place else remarks, bar)
            traces += [trace | {"legendrank": place} for trace in drawn]
        value = value_text(main.own_values.iloc[0], digits_for(main.grid.column))
        return Panel(str(name), value, self._note(name, main.grid.hidden_levels), canvas.scale, traces)

    def _note(self, name: Hashable, hidden: int) -> str:
        notes = [f"{count(hidden, 'rare level')} hidden"] if hidden else []
        stability = self.stability
        if stability is not None and len(stability.rows):
            if self.centred:
                notes.append(f"non-additivity {number(stability.non_additivity(name), digits=2)}")
            else:
                notes.append(f"spread {size(stability.target, stability.spread(name))}")
            if (partner := stability.depends_on(name)) is not None:
                notes.append(f"shape depends on {partner}")
        return " · ".join(notes)


def _short(target: Target) -> str:
    """The target's title, cut to fit an axis. The outcome's name goes before the class does."""
    title = (
        target.title if len(target.title) <= 30 or not target.classes else replace(target, name=None).title
    )
    return clipped(title, 30)


def _remarks(marks: "Marks") -> dict[str, str]:
    """For the hover of each rare value."""
    points = zip(marks.grid.values, marks.plausible, marks.conflicts, strict=True)
    return {
        exact_text(value): f"<br>rarely seen with this {plain(conflict)}"
        for value, usual, conflict in points
        if not usual
    }


def _bars_wanted(categorical: str) -> bool:
    if categorical not in ("bars", "lines"):
        raise ParibusError(f'categorical must be "bars" or "lines", not {categorical!r}.')
    return categorical == "bars"


def _with_title(spec: Spec, shown: int, total: int) -> Spec:
    """Says so if panels were left out."""
    if shown < total:
        text = f"The {shown} most important of {total:,} variables. Pass variables= for others."
        place = {"xref": "paper", "yref": "paper", "x": 1, "y": 0, "yanchor": "bottom", "showarrow": False}
        spec["layout"]["annotations"].append({"text": text} | place)
    return spec


def profile_figure(profiles: Sequence[Profile], categorical: str = "bars") -> Spec:
    """Every observation of every profile, named by whatever tells them apart."""
    if strangers := [type(one).__name__ for one in profiles if not isinstance(one, Profile)]:
        raise ParibusError(f"Only profiles can be laid over one, as in plot(a, b), not a {strangers[0]}.")
    every = [(profile, which) for profile in profiles for which in range(len(profile.observations))]
    parts: list[Mapping[int, str]] = [
        dict(enumerate(profile.model for profile, _ in every)),
        dict(enumerate(f'"{exact_text(profile.target_class)}"' for profile, _ in every)),
        dict(enumerate(f"observation {profile.observations[which]}" for profile, which in every)),
    ]
    telling = [part for part in parts if len(set(part.values())) > 1] or parts[:1]
    names = [", ".join(part[place] for part in telling) for place in range(len(every))]
    names = [name if names.count(name) == 1 else f"{name} ({place + 1})" for place, name in enumerate(names)]
    lines = [Line(*one, pen) for one, pen in zip(every, pens(names), strict=True)]
    variables = list(dict.fromkeys(name for profile in profiles for name in profile.by_importance))
    chart = ProfileChart(lines, variables[:_MAX_PANELS], bars=_bars_wanted(categorical))
    return _with_title(chart.figure(), _MAX_PANELS, len(variables))


def stability_figure(stability: "Stability", centred: bool = False, categorical: str = "lines") -> Spec:
    variables = list(stability.profiles.curves)
    own = Line(stability.profiles, 0, Pen("this observation", OWN))
    chart = ProfileChart([own], variables[:_MAX_PANELS], stability, None, centred, _bars_wanted(categorical))
    return _with_title(chart.figure(), _MAX_PANELS, len(variables))
