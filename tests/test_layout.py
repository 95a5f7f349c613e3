"""The heavy libraries load only when they are needed."""

import subprocess
import sys


def test_a_notebook_pays_for_neither_dash_nor_numba():
    script = (
        "import sys, pandas, paribus\n"
        "ex = paribus.Explainer(lambda rows: rows['x'], pandas.DataFrame({'x': range(99)}), range(99))\n"
        "ex.diagnose(ex.row(0)).stability.plot()\n"
        "print({'dash', 'flask', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
