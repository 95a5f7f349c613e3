import pytest

from paribus.explain_core.neighbours.ranking import Workload


@pytest.fixture
def use(monkeypatch):
    """Chooses the way of searching, whatever the size of the job."""
    return lambda way: monkeypatch.setattr(Workload, "_kernel_pays", lambda *_: way == "kernel")


@pytest.fixture(params=["numpy", "kernel"])
def way(request, use):
    use(request.param)
