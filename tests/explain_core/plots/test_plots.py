import json

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsRegressor

import paribus
from paribus.explain_core.plots.style import NEGATIVE, POSITIVE


def named(figure, name, axis="x"):
    return [trace for trace in figure.data if trace.name == name and trace.xaxis == axis]


def intervals(trace):
    """The colour, rows, places, starts and ends of residual bars."""
    if trace.type == "bar":
        return trace.marker.color, trace.customdata, trace.x, np.array(trace.base), trace.base + trace.y
    return trace.line.color, trace.customdata[::3], trace.x[::3], trace.y[::3], trace.y[1::3]


def test_panels_go_by_importance_and_share_their_y_axis(explainer, home):
    layout = explainer.profile(home).plot().layout
    assert [note.text.split("</b>")[0] for note in layout.annotations] == [
        "<b>surface",
        "<b>district",
        "<b>floor",
    ]
    assert layout.yaxis.range == layout.yaxis2.range == layout.yaxis3.range
    assert layout.xaxis2.type == "category"


def test_a_line_has_its_dot_and_bars_start_at_the_prediction(explainer, home):
    figure = explainer.profile(home).plot()
    (line,), (bars,) = named(figure, "price"), named(figure, "price", "x2")
    np.testing.assert_allclose(line.y, 10 * line.x + 85)
    dots = [(t.x[0], t.y[0]) for t in figure.data if t.type == "scatter" and len(t.x) == 1]
    assert dots == [(61.5, 700), ("north", 700), (3, 700)]
    assert (bars.type, bars.base, list(bars.y)) == ("bar", 700, [-100, 0, 300])
    assert named(explainer.profile(home).plot(categorical="lines"), "price", "x2")[0].type == "scatter"


def test_overlays_are_named_by_what_differs(explainer, homes, home):
    rival = paribus.Explainer(lambda rows: rows["surface"], homes, label="rival")
    by_model = explainer.profile(home).plot(rival.profile(home))
    by_row = explainer.profile(homes.iloc[[4, 9]]).plot()
    assert {"price", "rival"} <= {trace.name for trace in by_model.data}
    assert {"observation 4", "observation 9"} <= {trace.name for trace in by_row.data}


@pytest.mark.parametrize("variable", ["surface", "district"])
def test_residual_bars_stand_at_each_neighbours_value(explainer, homes, pricing, home, variable):
    diagnosis = explainer.diagnose(home, k=30, variables=[variable])
    figure = diagnosis.stability.plot()
    (up,), (down,) = named(figure, "outcome higher"), named(figure, "outcome lower")
    assert {*up.customdata, *down.customdata} == set(diagnosis.neighbours.rows)
    for trace, sign, wanted in ((up, 1, POSITIVE), (down, -1, NEGATIVE)):
        colour, rows, x, start, end = intervals(trace)
        assert colour == wanted
        assert (np.sign(end - start) == sign).all()
        assert list(x) == homes[variable][rows].tolist()
        np.testing.assert_allclose(start, pricing(homes.iloc[rows]))
        np.testing.assert_allclose(end, explainer.context.y[rows])
    names = [trace.name for trace in figure.data]
    assert names.index("neighbours") < names.index("this observation")


def test_out_of_fold_bars_still_end_at_the_outcome(homes, explainer):
    table = homes[["surface"]]
    model = KNeighborsRegressor(1).fit(table, explainer.context.y)
    refitted = paribus.Explainer(model, table, explainer.context.y, reference="training")
    (bars,) = named(refitted.diagnose({"surface": 70}).stability.plot(), "outcome higher")
    _, rows, _, _, end = intervals(bars)
    np.testing.assert_allclose(end, explainer.context.y[rows])


def test_centred_curves_of_an_additive_model_coincide(explainer, home):
    figure = explainer.diagnose(home, k=5, variables=["floor"]).stability.plot(centred=True)
    (own,), (others,) = named(figure, "this observation"), named(figure, "neighbours")
    np.testing.assert_allclose(others.y[~np.isnan(others.y)], np.tile(own.y, 5), atol=1e-9)


def test_a_gap_stands_apart_from_the_line():
    table = pd.DataFrame({"x": [1.5, 2.5, np.nan, 4.5]})
    figure = paribus.Explainer(lambda rows: rows["x"].fillna(-7), table).profile({"x": 2.5}).plot()
    (gap,) = [trace for trace in figure.data if trace.type == "scatter" and trace.marker.symbol == "diamond"]
    assert gap.y[0] == -7
    assert gap.x[0] > max(named(figure, "model")[0].x) == 4.5


def test_users_text_stays_text_in_every_chart():
    rng, evil = np.random.default_rng(0), "<a href='x'>%{y}</a>"
    table = pd.DataFrame({evil: rng.choice([evil, "b"], 400), "x": rng.random(400)})
    y = pd.Series(table["x"] + (table[evil] == evil) + rng.normal(0, 0.1, 400), name=evil)
    explainer = paribus.Explainer(lambda rows: rows["x"], table, y, label=evil, reference="held-out")
    rival = paribus.Explainer(lambda rows: 2 * rows["x"], table, y, reference="held-out")
    row = explainer.row(0)
    diagnosis = explainer.diagnose(row)
    results = [
        *(explainer.profile(row), explainer.importance(row), explainer.profile_2d(row, (evil, "x"))),
        *(explainer.plausible(row), explainer.flips(row, 0.5), explainer.scan()),
        *(
            diagnosis.stability,
            diagnosis.fidelity,
            diagnosis.neighbours,
            diagnosis.verdict,
            diagnosis.bias_by_k,
        ),
        paribus.compare([explainer, rival], row),
    ]
    for result in results:
        figure = json.loads(result.plot().to_json())
        for trace in figure["data"]:
            if "variable" in trace.get("meta", {}):  # what a click puts in the link; never drawn
                del trace["meta"], trace["customdata"]
        assert "<a href" not in json.dumps(figure), type(result)


@pytest.mark.parametrize("kind", ["heatmap", "surface"])
def test_two_variable_plot(explainer, home, kind):
    field, dot = explainer.profile_2d(home, ("floor", "district")).plot(kind).data
    assert field.type == kind
    assert field.z[list(field.y).index("west"), 10] == 615 - 50 + 400
    assert (dot.x[0], dot.y[0]) == (3, "north")


def test_the_threshold_is_a_line_unless_it_would_flatten_the_curves(homes, pricing, home):
    near, far = (
        paribus.Explainer(pricing, homes, threshold=at).profile(home).plot() for at in (1700, 90_000)
    )
    assert [(shape.y0, shape.y1) for shape in near.layout.shapes] == [(1700, 1700)] * 3
    assert near.layout.yaxis.range[1] > 1700
    assert [shape.name for shape in near.layout.shapes if shape.showlegend] == ["limit 1,700"]
    assert far.layout.shapes[0].name == "limit 90,000, far above"
    assert far.layout.shapes[0].y0 > far.layout.yaxis.range[1] < 2000


def test_titles_axes_and_hovers_use_labels_and_units(homes, pricing, home):
    words = {"labels": {"surface": "Floor area", "price": "Rent"}, "units": {"surface": "m²", "price": "$"}}
    explainer = paribus.Explainer(pricing, homes, pd.Series(pricing(homes), name="price"), **words)
    figure = explainer.profile(home, "surface").plot()
    assert figure.layout.annotations[0].text.startswith("<b>Floor area</b> = 61.5 m²")
    assert figure.layout.yaxis.title.text == "predicted Rent ($)"
    (line,) = named(figure, explainer.label)
    assert line.hovertext[line.text.index("61.5 m²")] == "$700"
    assert (
        explainer.profile_2d(home, ("surface", "floor")).plot().layout.xaxis.title.text == "Floor area (m²)"
    )
    labels = explainer.flips(home, 810).plot().layout.yaxis.ticktext
    assert labels[0].startswith("Floor area: 61.5 → 7")
    assert labels[0].endswith(" m²")
