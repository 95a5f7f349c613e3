"""The examples in docstrings run, under the names that their modules are installed with."""

import doctest
import pkgutil
from importlib import import_module

import pytest

PACKAGES = ["paribus", "paribus.explain_core", "paribus.components", "paribus.callbacks"]


@pytest.mark.parametrize("package", PACKAGES)
def test_examples_in_docstrings(package):
    found = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    modules = [import_module(one.name) for one in found if not one.name.endswith("__main__")]
    assert not [module.__name__ for module in modules if doctest.testmod(module).failed]
