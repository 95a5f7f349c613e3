"""What the model does on average: its variables by rank, and their average profiles."""

import numpy as np

from paribus.explain_core.contributions.overall import MeanContributions
from paribus.explain_core.contributions.wording import written
from paribus.explain_core.plots.context_traces import data_strip
from paribus.explain_core.plots.heights import fitted_range, y_axis
from paribus.explain_core.plots.overflow import arrow_traces
from paribus.explain_core.plots.panels import Panel, lay_out, panel_width
from paribus.explain_core.plots.profile_panel import PanelCurves
from paribus.explain_core.plots.scales import Canvas
from paribus.explain_core.plots.style import (
    NEUTRAL,
    OWN,
    Spec,
    axis,
    clipped,
    distinct,
    figure,
    fixed_format,
    plain,
    titled,
    writer,
)
from paribus.explain_core.profiles.profile import Curves
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.whole_model.average_profile import AverageCurve, AverageProfile

_MAX_PANELS, _MAX_MARKED_POINTS = 60, 12


def ranking_figure(result: MeanContributions, most: int = 30) -> Spec:
    names = list(result.sizes)[:most]
    sizes = [result.sizes[name] for name in names]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": sizes,
        "y": list(map(plain, distinct([result.labels[name] for name in names], 28))),
        "marker": {"color": OWN},
        "text": [plain(written(result.target, size).removeprefix("+")) for size in sizes],
        "textposition": "outside",
        "textfont": {"color": NEUTRAL},
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    across = axis(
        "mean absolute contribution", range=[0, 1.25 * sizes[0] or 1], showticklabels=False, showgrid=False
    )
    down = axis(type="category", autorange="reversed", showgrid=False, ticklabelstandoff=6)
    return figure([bars], 50 + 24 * len(names), xaxis=across, yaxis=down)


def average_figure(result: AverageProfile, width: int = 900) -> Spec:
    if len(result.curves) > _MAX_PANELS:
        raise ParibusError(
            f"A chart takes up to {_MAX_PANELS} variables, not {len(result.curves):,}. Name some."
        )
    target, pixels = result.target, panel_width(len(result.curves), width)
    shown = [_fitted(curve, pixels) for curve in result.curves.values()]
    heights = np.concatenate([one.lines[0].predictions[0] for one in shown])
    floor, ceiling = fitted_range(heights, [], np.empty(0))
    write, y_format = writer(target, floor, ceiling), fixed_format(floor, ceiling, target.is_probability)
    panels = [
        _panel(curve, one, Canvas(one.scale, floor, ceiling, write, y_format, target.output_unit))
        for curve, one in zip(result.curves.values(), shown, strict=True)
    ]
    title = clipped(titled("average prediction", target.output_unit), 30)
    return lay_out(panels, y_axis(title, floor, ceiling, target.is_probability), width)


def _fitted(curve: AverageCurve, pixels: float) -> PanelCurves:
    """A panel always reaches its observation, so the grid's most typical value stands in for one."""
    column = curve.grid.column
    typical = (
        np.nan if np.isnan(column.bounds[0]) else np.nanmedian(column.codes[:: 1 + len(column.codes) // 1000])
    )
    at = int(np.nan_to_num(np.abs(curve.grid.codes - typical), nan=np.inf).argmin())
    line = Curves(curve.grid, curve.predictions[None], curve.grid.values.iloc[[at]], curve.predictions[[at]])
    return PanelCurves.fitted([line], None, line, pixels)


def _panel(curve: AverageCurve, shown: PanelCurves, canvas: Canvas) -> Panel:
    line, scale = shown.lines[0], shown.scale
    x, texts = scale.place(line.grid.values), np.array(list(map(plain, scale.texts(list(line.grid.values)))))
    missing = scale.is_missing(x)
    marked = scale.column.is_category or len(x) <= _MAX_MARKED_POINTS
    hover = f"<b>{canvas.prediction}</b> at {plain(scale.column.label)} = %{{text}}<extra></extra>"
    traces = [
        {
            "type": "scatter",
            "mode": mode,
            "x": x[which],
            "y": line.predictions[0, which],
            "text": texts[which].tolist(),
            "line": {"color": OWN, "width": 2.6},
            "marker": {"color": OWN, "size": 7, "symbol": symbol},
            "hovertemplate": hover,
            "yhoverformat": canvas.y_format,
        }
        for which, mode, symbol in (
            (~missing, "lines+markers" if marked else "lines", "circle"),
            (missing, "markers", "diamond"),
        )
        if which.any()
    ]
    notes = ["local effects"] * (curve.method == "local") + [f"tied to {curve.tied_to}"] * (
        curve.tied_to is not None
    )
    traces = [*data_strip(canvas, line.grid), *arrow_traces(shown.arrows(OWN)), *traces]
    return Panel(scale.column.label, "", [*notes, *shown.notes], [], scale, traces)
