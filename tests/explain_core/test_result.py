"""Results in a notebook's cell. tests/browser/test_notebook.py has a real one."""

import pytest
from plotly.graph_objects import Figure

import paribus
from paribus.explain_core import result


@pytest.fixture
def explainer(numbers, price):
    table = numbers.rename(columns={"rooms": "<i>rooms"})
    return paribus.Explainer(lambda rows: rows["floor area"] + rows["<i>rooms"], table, price, label="<i>m")


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(result, "in_notebook", lambda: True)
    monkeypatch.setattr(result, "display", lambda output, **_: outputs.append(output))
    return outputs


@pytest.mark.parametrize("method", ["profile", "neighbours", "importance", "contributions", "diagnose"])
def test_words_a_table_and_a_chart(explainer, shown, method):
    getattr(explainer, method)(explainer.row(3))._ipython_display_()
    text, figure = shown
    assert isinstance(figure, Figure)
    assert "<table" in text["text/html"] and "&lt;i&gt;m" in text["text/html"]
    assert "<i>" not in text["text/html"]


def test_the_table_is_open_where_there_is_no_chart(explainer, shown, monkeypatch):
    def refuse(_):
        raise paribus.ParibusError("Too many.")

    profile = explainer.profile(explainer.row(3))
    monkeypatch.setattr(type(profile), "plot", refuse)
    profile._ipython_display_()
    (text,) = shown
    assert "<details open>" in text["text/html"]


def test_a_terminal_gets_the_repr(explainer):
    with pytest.raises(NotImplementedError):
        explainer.profile(explainer.row(3))._ipython_display_()
