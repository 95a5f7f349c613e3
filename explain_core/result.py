"""What all results share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from paribus.explain_core.models.target import Target
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.notebook import display, in_notebook

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Result(ABC):
    """Every result says which model and which output it is about. A notebook shows its chart."""

    model: str
    target: Target

    def __repr__(self) -> str:
        return f"{type(self).__name__} of {self.heading}\n{self.frame()}"

    @abstractmethod
    def frame(self) -> pd.DataFrame: ...

    @abstractmethod
    def plot(self) -> "Figure": ...

    def _repr_html_(self, folded: bool = False) -> str:
        """Its table, under whatever its own `repr` says in words, since that may hold caveats."""
        has_words = type(self).__repr__ is not Result.__repr__
        words = repr(self) if has_words else f"{type(self).__name__} of {self.heading}"
        # Without these classes, a notebook would set the text between two dollar signs as mathematics.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f'<pre style="white-space: pre-wrap">{escape(words)}</pre>'
            f"<details{'' if folded else ' open'}><summary>Table</summary>"
            f"{self.frame().to_html(max_rows=60, max_cols=30)}</details></div>"
        )

    def _ipython_display_(self) -> None:
        if not in_notebook():
            raise NotImplementedError  # IPython then prints the repr, and opens no browser
        try:
            figure = self.plot()
        except ParibusError:  # such as a result for more observations than one chart takes
            figure = None
        display({"text/plain": repr(self), "text/html": self._repr_html_(figure is not None)}, raw=True)
        if figure is not None:
            display(figure)

    @property
    def target_class(self) -> Any:
        return self.target.target_class

    @property
    def heading(self) -> str:
        return f"{self.model}, {self.target.title}"
