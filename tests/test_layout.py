"""Imports point one way, and the heavy libraries load only when they are needed."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = ["explain_core", "components", "callbacks"]


def imported(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_below_it(layer):
    used = {name.split(".")[1] for name in imported(layer) if name.startswith("paribus.")}
    assert used <= set(LAYERS[: LAYERS.index(layer) + 1])


def test_a_notebook_pays_for_neither_dash_nor_numba():
    script = (
        "import sys, pandas, paribus\n"
        "ex = paribus.Explainer(lambda rows: rows['x'], pandas.DataFrame({'x': range(99)}), range(99))\n"
        "ex.diagnose(ex.row(0)).stability.plot()\n"
        "print({'dash', 'flask', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
