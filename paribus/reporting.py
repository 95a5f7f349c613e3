"""Write one prediction's review to a file."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from paribus.callbacks.page_results import PageResults
from paribus.callbacks.report import report_html
from paribus.callbacks.review import Review
from paribus.callbacks.selection import selection_of
from paribus.callbacks.workspace import Workspace
from paribus.components.view import View
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.utils.limits import DEFAULT_K, whole_number
from paribus.writing import check_output, whole_file


def report(
    explainers: Explainer | Sequence[Explainer] | Review,
    obs: Any,
    path: str | PathLike[str],
    *,
    k: int = DEFAULT_K,
    note: str = "",
    with_rows: bool = False,
) -> Path:
    """Write one HTML file that opens offline: the observation, verdict, charts, tests and settings.

    The first explainer is reviewed, and the others are laid over it. Other rows' ids and records
    are left out unless `with_rows` is true.
    """
    if isinstance(explainers, Review):
        review = explainers
    else:
        review = Review([explainers] if isinstance(explainers, Explainer) else list(explainers))
    view = View(
        k=whole_number("k", k, 1),
        metric="auto",
        overlays=tuple(review.labels[1:]),
        note=note,
        with_rows=with_rows,
    )
    path = Path(path).expanduser()
    check_output(path, ())
    content = report_html(PageResults(Workspace(review), view, selection_of(review, obs)))
    with whole_file(path) as file:
        file.write(content.encode())
    return path
