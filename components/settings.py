"""The card that chooses variables, neighbours and models, with the rare settings folded away."""

from collections.abc import Mapping, Sequence

from dash import html

from paribus.components.controls import Control, Controls, control, select, switch
from paribus.components.view import GRIDS, MAX_NOTE_LETTERS, MAX_PANELS, METRICS, RANGES, REPORTS, View
from paribus.components.widgets import Node, action, button, group
from paribus.explain_core.models.target import Target
from paribus.explain_core.neighbours.metric import MAX_NARROW_VARIABLES
from paribus.explain_core.utils.formatting import exact_text

_SLIDER_END = 200


def variables(ranked: Mapping[str, str], shown: Sequence[str], view: View) -> list[Node]:
    """`ranked` has the variables' labels by name."""
    label = "Variables, most important first"
    chooser = control("checklist", "var", label, shown, options=list(ranked.items()), max=MAX_PANELS)
    automatic = [button("Show the most important", {"var": None}, "link")] if view.variables else []
    return [
        html.H2("Variables"),
        group([Controls("variables", [chooser]), *automatic]),
    ]


def neighbours(view: View, rows: int, columns: int, default_k: int) -> list[Node]:
    end = max(view.k, min(_SLIDER_END, rows))
    slider = control(
        "range", "k", "How many", str(view.k), default=str(default_k), min=min(5, view.k), max=end
    )
    parts = [Controls("k", [slider])]
    if columns > MAX_NARROW_VARIABLES:
        # Among many columns, the ones that the model ignores outweigh the ones that matter.
        on = "weighted" if view.metric == "weighted" else "auto"
        label = "Match on what the model uses"
        toggle = control("switch", "metric", label, view.metric, default="gower", on=on)
        parts.append(Controls("weighted", [toggle]))
    return [html.H2("Neighbours"), group(parts)]


def models(view: View, labels: Sequence[str], rivals: Sequence[str], target: Target) -> list[Node]:
    items: list[Control] = []
    if len(labels) > 1:
        items.append(select("model", "Explain", view.model or labels[0], labels))
    if rivals:
        items.append(control("checklist", "with", "Overlay", view.overlays, options=rivals, titled=True))
    if len(target.choices) > 1:
        classes = [exact_text(label) for label in target.choices]
        items.append(select("class", "Class", exact_text(target.target_class), classes, default=None))
    if len(target.choices) > 2:
        items.append(switch("classes", "Show all classes", view.all_classes))
    return [html.H2("Models" if len(labels) > 1 else "Model"), Controls("models", items)] if items else []


def rare_settings(view: View, labels: Mapping[str, str], metrics: Sequence[str]) -> Node:
    items = [
        switch("centred", "Centre the curves", view.centred),
        switch("bars", "Levels as bars", view.bars),
        switch("alone", "Hide the neighbours", view.alone),
        select("grid", "Grid", view.grid, GRIDS),
        control("text", "points", "Grid points", str(view.points), default="101"),
        select("range", "Grid range", view.range, RANGES),
        select("metric", "Distance", view.metric, {key: METRICS[key] for key in (*metrics, view.metric)}),
    ]
    if view.metric != "proximity":
        label = "Distance over (all, if none is ticked)"
        options = list(labels.items())
        items.append(control("checklist", "by", label, view.distance_variables, options=options, titled=True))
    content: list[Node] = [html.Summary("Settings"), Controls("rare", items)]
    return html.Details(content, id="rare", disable_n_clicks=True)


def share(view: View, about: str) -> Node:
    """`about` tells the observation from all others, so that each has a note of its own."""
    items = [
        control("note", "note", "Your note on this case", view.note, about=about, max=MAX_NOTE_LETTERS),
        select("report", "About", view.report, REPORTS),
        switch("records", "Include other rows' ids and values", view.with_rows),
    ]
    download = action("Download report", "report", True, "primary")
    save = action("Save these settings as a review file", "review", True, "link")
    return [html.P("One file that opens offline and prints well."), Controls("share", items), download, save]
