"""The heavy libraries load only when they are needed, and each class has a name of its own."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path


def test_a_notebook_pays_for_neither_dash_nor_numba():
    script = (
        "import sys, pandas, paribus\n"
        "ex = paribus.Explainer(lambda rows: rows['x'], pandas.DataFrame({'x': range(99)}), range(99))\n"
        "ex.diagnose(ex.row(0)).stability.plot()\n"
        "print({'dash', 'flask', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_no_two_classes_share_a_name():
    root = Path(__file__).parents[1]
    folders = ("paribus", "callbacks", "components", "explain_core")
    source = "".join(path.read_text("utf-8") for name in folders for path in (root / name).rglob("*.py"))
    uses = Counter(re.findall(r"^class (\w+)", source, re.MULTILINE))
    assert uses["Explainer"] == 1 and [name for name in uses if uses[name] > 1] == []
