"""From a file of rows to a file of verdicts."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path

import pyarrow as pa
from tqdm import tqdm

from paribus.bulk.cluster import connect, on_cluster
from paribus.bulk.output import SUFFIXES, table_writer
from paribus.bulk.rows import RowsFile
from paribus.bulk.summary import Summary
from paribus.explain_core.diagnostics.scoring import Scorer, on_threads
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.limits import DEFAULT_K, whole_number
from paribus.reading import ReadOptions
from paribus.writing import check_output, whole_file


def score_file(
    explainer: Explainer,
    rows_path: str | PathLike[str],
    output_path: str | PathLike[str],
    *,
    k: int = DEFAULT_K,
    reasons: int = 0,
    id_column: str | None = None,
    scheduler: str | None = None,
    inputs: Iterable[str | PathLike[str]] = (),
    read_options: ReadOptions | None = None,
) -> Summary:
    """Write what `Explainer.score` gives for a file's rows, after each row's id or position.

    Parameters
    ----------
    explainer : Explainer
        It needs honest residuals.
    rows_path : str or path
        Any file that `read_table` reads. CSV and Parquet take bounded memory.
    output_path : str or path
        A name that ends in .csv or .parquet. The file appears whole or not at all.
    k : int, default 50
        The number of neighbours.
    reasons : int, default 0
        How many of each row's largest contributions to add.
    id_column : str, optional
        The column that names the rows, as the index of the reference rows does.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then do the scoring.
    inputs : list of paths, optional
        Files that the output must not replace, besides `rows_path`.
    read_options : dict, optional
        The keywords of `read_table`.

    Returns
    -------
    Summary
        The number of `rows`, how many stayed `unscored`, and each check's number of `warnings`.

    Examples
    --------
    >>> import numpy as np, pandas as pd, paribus
    >>> flats = pd.DataFrame({"area": range(20, 220)})
    >>> price = 3 * flats["area"] + np.tile([5, -5], 100)
    >>> ex = paribus.Explainer(lambda rows: 3 * rows["area"], flats, price, reference="held-out")
    >>> pd.DataFrame({"area": [80, 900]}).to_csv("offers.csv", index=False)
    >>> from paribus.bulk import score_file
    >>> score_file(ex, "offers.csv", "scores.csv").warnings["support"]
    1
    """
    source, output, *others = (Path(path).expanduser() for path in (rows_path, output_path, *inputs))
    check_output(output, [source, *others], SUFFIXES)
    k, reasons, summary = whole_number("k", k, 1), whole_number("reasons", reasons, 0), Summary()
    with ExitStack() as stack:
        client = None if scheduler is None else stack.enter_context(connect(scheduler))
        file = stack.enter_context(whole_file(output))
        scorer = Scorer(explainer.context, k, explainer.context.metric("auto"), reasons)
        rows = RowsFile(source, explainer.context.table, scorer.batch_rows, id_column, read_options or {})
        schema = _schema(scorer, rows)
        write = stack.enter_context(table_writer(file, output.suffix, schema))
        results = on_threads(scorer, rows) if client is None else on_cluster(client, scorer, rows)
        # A stream's length is not known, so this counts rows instead of filling a bar.
        counter = stack.enter_context(tqdm(desc="Scoring", unit=" rows", delay=1, leave=False, disable=None))
        for scores in stack.enter_context(closing(results)):
            scores.insert(0, schema.names[0], rows.ids.popleft())
            write(scores)
            summary = summary.including(scores)
            counter.update(len(scores))
        if summary.rows and summary.unscored == summary.rows:
            _refuse_empty_result(output, scores["problem"].iloc[-1])
    return summary


def _refuse_empty_result(output: Path, reason: str) -> None:
    """A list of unreadable cells is worth writing, but not over an earlier result."""
    if output.exists() or reason.startswith("The model"):
        raise ParibusError(f"No row could be scored, so {output} was not written. {reason}")


def _schema(scorer: Scorer, rows: RowsFile) -> pa.Schema:
    """Fixed ahead, so that it does not depend on what the first batch happens to hold."""
    results = scorer.template.dtypes
    name = "row" if rows.id_column is None else "id" if rows.id_column in results else rows.id_column
    fields = [
        (column, pa.float64() if dtype.kind == "f" else pa.string()) for column, dtype in results.items()
    ]
    target = scorer.context.target.stamp(scorer.template.copy()).attrs
    return pa.schema(
        [(name, rows.id_type), *fields], metadata={key: str(value) for key, value in target.items()}
    )
