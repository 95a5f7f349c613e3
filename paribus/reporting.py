"""Write a report to a file."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from paribus.callbacks.page_results import PageResults
from paribus.callbacks.report import MAX_CASES, pack_html
from paribus.callbacks.review import Review
from paribus.callbacks.selection import selection_of
from paribus.callbacks.workspace import Workspace
from paribus.components.view import Case, View
from paribus.explain_core.data.argument_types import Rows
from paribus.explain_core.data.frames import as_frame
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.limits import DEFAULT_K, whole_number
from paribus.writing import check_output, whole_file


def report(
    explainers: Explainer | Sequence[Explainer] | Review,
    obs: Rows | None,
    path: str | PathLike[str],
    *,
    k: int = DEFAULT_K,
    note: str = "",
    with_rows: bool = False,
    with_model: bool = False,
) -> Path:
    """Write one HTML file that opens offline and prints well: on a case, on several, or on the model.

    Parameters
    ----------
    explainers : Explainer, list of Explainer, or Review
        The first is reviewed, and the others are laid over it.
    obs : observation, several observations, or None
        Several make a pack, with a summary table first. None gives a report on the model as a whole.
    path : str or path
        The file to write.
    k : int, default 50
        How many similar rows each case is judged on.
    note : str
        Your own words, for the top of the report.
    with_rows : bool, default False
        Whether other rows' ids and values may show.
    with_model : bool, default False
        Whether the model as a whole comes before the cases.

    Returns
    -------
    pathlib.Path
        The file that was written.

    Examples
    --------
    >>> import tempfile, pandas as pd, paribus
    >>> ex = paribus.Explainer(lambda rows: 2 * rows["x"], pd.DataFrame({"x": range(100)}))
    >>> paribus.report(ex, [ex.row(3), ex.row(8)], f"{tempfile.mkdtemp()}/pack.html").name
    'pack.html'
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
    workspace = Workspace(review)
    # Results are cached by the view's case, so each observation needs one of its own.
    cases = [
        PageResults(workspace, replace(view, case=Case(find=f"given {number}")), selection_of(review, one))
        for number, one in enumerate(_one_by_one(review, obs))
    ]
    content = pack_html(
        cases[0] if cases else PageResults(workspace, view), cases, with_model=with_model or not cases
    )
    with whole_file(path) as file:
        file.write(content.encode())
    return path


def _one_by_one(review: Review, obs: Any) -> list[Any]:
    """Each stays as the user gave it, since another model may read other columns of it."""
    if obs is None:
        return []
    size = len(review.explainers[0].context.observe(obs))
    if not 1 <= size <= MAX_CASES:
        raise ParibusError(f"A report takes 1 to {MAX_CASES} observations, not {size:,}.")
    if isinstance(obs, list | tuple) and is_list_like(obs[0]):
        return [one for part in obs for one in _one_by_one(review, part)]
    if size == 1:
        return [obs]
    rows = obs if isinstance(obs, pd.DataFrame) else as_frame(obs, review.explainers[0].context.table.names)
    cases = [rows.iloc[[at]] for at in range(size)]
    # Only a frame's own labels can say that a row is a reference row.
    return cases if rows is obs else [dict(case.astype(object).iloc[0].items()) for case in cases]
