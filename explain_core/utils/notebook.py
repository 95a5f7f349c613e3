"""Output in a notebook's cell. IPython is never imported: a notebook has loaded it already."""

import sys
from typing import Any


def in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


def display(shown: object, **options: Any) -> None:
    sys.modules["IPython.display"].display(shown, **options)
