"""The examples in docstrings run, and every public name is documented."""

import doctest
import inspect
import pkgutil
import re
import typing
from importlib import import_module

import pytest
from waitress.server import BaseWSGIServer

import paribus
from paribus.bulk import score_file
from paribus.explain_core.result import Result
from paribus.reading import read_batches

PACKAGES = ["paribus", "paribus.explain_core", "paribus.components", "paribus.callbacks"]
EXPORTED = [getattr(paribus, name) for name in paribus.__all__]
METHODS = [one for name, one in inspect.getmembers(paribus.Explainer, inspect.isfunction) if name[0] != "_"]
CALLS = [paribus.Explainer, *METHODS, *filter(inspect.isfunction, EXPORTED), read_batches, score_file]
each_call = pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__qualname__)


@pytest.fixture(autouse=True)
def harmless(tmp_path, monkeypatch):
    """Examples may write files, and `dashboard` serves until Ctrl-C."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(BaseWSGIServer, "run", lambda server: server.task_dispatcher.shutdown())


def modules(package):
    found = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    return [import_module(one.name) for one in found if not one.name.endswith("__main__")]


def sections(documented):
    _, *parts = re.split(r"^(\w+)\n-+\n", inspect.getdoc(documented), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


@pytest.mark.parametrize("package", PACKAGES)
def test_examples_in_docstrings(package):
    assert not [module.__name__ for module in modules(package) if doctest.testmod(module).failed]


@each_call
def test_a_public_call_describes_its_parameters_and_its_result(call):
    described = re.findall(r"^(\S.*?)(?: : .*)?\n    \S", sections(call).get("Parameters", ""), re.MULTILINE)
    names = {name.lstrip("*") for line in described for name in line.split(", ")}
    expected = dict(inspect.signature(call).parameters)
    expected.pop("self", None)
    if "options" in expected.keys() - names:  # its keywords are described one by one
        expected |= typing.get_args(expected.pop("options").annotation)[0].__annotations__
    assert names == set(expected)
    assert inspect.isclass(call) or re.match(r"\S.*\n    \S", sections(call)["Returns"])


@each_call
def test_a_public_call_has_an_example_that_runs_on_its_own(call):
    example = doctest.DocTestParser().get_doctest(sections(call)["Examples"], {}, call.__name__, None, 0)
    assert any(f"{call.__name__}(" in line.source for line in example.examples)
    assert not doctest.DocTestRunner().run(example).failed


@each_call
def test_a_public_call_has_real_types(call):
    """Only a mapping's keys may be Any, as they are invariant: dict[str, X] is no Mapping[Hashable, X]."""
    signature = inspect.signature(call)
    types = [one.annotation for name, one in signature.parameters.items() if name != "self"]
    for each in [*types, signature.return_annotation]:
        assert not {typing.Any, signature.empty} & {each, *typing.get_args(each)[-1:]}


def test_every_result_class_is_exported_and_documented():
    found = {
        one for module in modules("paribus.explain_core") for one in vars(module).values() if is_result(one)
    }
    assert len(found) > 15
    assert not found - set(EXPORTED)
    assert not [one for one in found if "Examples" not in sections(one)]
    assert not [one for one in found if not (one.frame.__doc__ and one.plot.__doc__)]


def is_result(one):
    return type(one) is type(Result) and issubclass(one, Result) and not inspect.isabstract(one)
