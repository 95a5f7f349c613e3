"""The benchmarks' own checks must be able to fail."""

from importlib import import_module
from pathlib import Path
from threading import Thread

import pandas as pd
import pytest
from werkzeug.serving import make_server

import paribus


@pytest.fixture
def benchmarks(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    return lambda name: import_module(f"benchmarks.{name}")


def test_a_ratio_is_taken_without_the_warm_up(benchmarks):
    timing = benchmarks("speed.timing")
    ours = timing.Timing([9.0, 0.1, 0.25, 0.3]).seconds
    assert timing.against("work", "peer", 1.0, ours)[2:] == ("1.00 s", "250 ms", "4.00×")
    assert timing.within("work", 10, 21, str) == ("work", "10", "21", "2.10×")


def test_curves_must_have_every_point_right(benchmarks):
    assert_has = benchmarks("speed.profiles").assert_has
    curves = pd.DataFrame({"observation": 0, "variable": "x", "value": [1.0, 2.0], "prediction": [5.0, 6.0]})
    expected = curves.astype({"value": object})
    assert_has(curves.iloc[::-1], expected)
    for wrong in (curves.iloc[:1], curves.assign(prediction=[5.0, 6.001])):
        with pytest.raises(AssertionError):
            assert_has(wrong, expected)


def test_a_user_under_load_notices_what_is_wrong(benchmarks):
    load = benchmarks("load")
    flats = pd.DataFrame({"rooms": range(1, 41), "floor": [0, 5, 2, 1] * 10})
    explainer = paribus.Explainer(lambda rows: 100.0 * rows["rooms"] + rows["floor"], flats)
    server = make_server("127.0.0.1", 0, paribus.create_app(explainer).server)
    Thread(target=server.serve_forever, daemon=True).start()
    user = load.User(f"http://127.0.0.1:{server.port}/", "someone", hurried=False)
    try:
        user.follow(load.script(explainer, 0, 4), float("inf"))
        assert not user.faults and len(user.whole_pages) == 4
        user.follow([("row=1", 100.0), ("row=1&k=0", 205.0)], float("inf"))
        assert [kind for kind, _ in user.faults] == ["Foreign", "RuntimeError"]
    finally:
        user.web.close()
        server.shutdown()
