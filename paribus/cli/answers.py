"""The commands that answer a question and end."""

import sys
from contextlib import AbstractContextManager, redirect_stdout
from pathlib import Path
from typing import Any

import click

from paribus.cli.choice import Choice, with_choice, with_choices
from paribus.cli.options import (
    INPUT,
    OUTPUT,
    json_option,
    neighbours_option,
    opened,
    read_options,
    take_set_options,
    with_inputs,
)
from paribus.cli.text import json_text, note
from paribus.explain_core.utils.errors import ParibusError
from paribus.review_file.inputs import Inputs, read_options_of
from paribus.review_file.keys import READ_KEYS
from paribus.writing import check_output


def _stdout_kept_clear() -> AbstractContextManager[Any]:
    """Whatever a model prints must not get into the result."""
    return redirect_stdout(sys.stderr)


@click.command()
@with_inputs()
@with_choice
@neighbours_option
@json_option
@read_options()
def diagnose(inputs: Inputs, choice: Choice, k: int, as_json: bool) -> None:
    """Explain one prediction, and say if it can be trusted."""
    from paribus.cli.summaries import diagnosis_json, diagnosis_text

    with _stdout_kept_clear():
        review = opened(inputs, one_model=True)
        position, edits, obs = choice.observation(review)
        found = review.explainers[0].diagnose(obs, k)
        if as_json:
            answer = json_text(diagnosis_json(review, position, found))
        else:
            answer = diagnosis_text(review, position, edits, found)
    click.echo(answer)


@click.command()
@with_inputs()
@with_choices
@neighbours_option
@click.option("-o", "--output", required=True, type=OUTPUT, help="The HTML file to write.")
@click.option("--note", "remark", default="", metavar="TEXT", help="Your own note, for its readers.")
@click.option("--with-rows", is_flag=True, help="Include the neighbours' ids and values.")
@click.option("--with-model", is_flag=True, help="Put the model as a whole before the cases.")
@read_options()
def report(
    inputs: Inputs,
    choices: list[Choice],
    k: int,
    output: Path,
    remark: str,
    with_rows: bool,
    with_model: bool,
) -> None:
    """Write one HTML file on a case, on several, or on the model.

    Repeat --row for a pack of cases. With no case, the report is on the model as a whole.
    """
    check_output(output, inputs.paths)
    from paribus import reporting

    review = opened(inputs)
    cases = [choice.observation(review)[-1] for choice in choices] or None
    reporting.report(review, cases, output, k=k, note=remark, with_rows=with_rows, with_model=with_model)
    note(f"Wrote {output}.")


@click.command()
@with_inputs()
@click.option(
    "--by",
    multiple=True,
    metavar="COL",
    help="Show this column's groups. By default, those that are clearly off.",
)
@json_option
@read_options()
def scan(inputs: Inputs, by: tuple[str, ...], as_json: bool) -> None:
    """Judge a model on all rows: performance, groups and weak spots."""
    from paribus.cli.model_summary import ModelSummary

    with _stdout_kept_clear():
        found = ModelSummary.of(opened(inputs, one_model=len(inputs.keys["models"]) < 2), by)
        answer = json_text(found.json()) if as_json else found.text()
    click.echo(answer)


@click.command(
    epilog="The options for reading apply to both files. --rows-decimal and so on are for --rows alone."
)
@with_inputs()
@click.option("--rows", required=True, type=INPUT, help="The table to score.")
@click.option("-o", "--output", required=True, type=OUTPUT, help="The CSV or Parquet file to write.")
@neighbours_option
@click.option(
    "--reasons",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Add each row's N largest contributions.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@read_options()
@read_options("rows-", hidden=True)
def score(
    inputs: Inputs, rows: Path, output: Path, k: int, reasons: int, scheduler: str | None, **reading: Any
) -> None:
    """Give each row of a table its prediction, range and checks."""
    from paribus.bulk import score_file
    from paribus.bulk.output import SUFFIXES
    from paribus.cli.summaries import note_lines

    check_output(output, [*inputs.paths, rows], SUFFIXES)
    shared = inputs.read_options.copy()
    if not rows.samefile(inputs.data):
        shared |= {"skip": None, "sheet": None, "text": None}
    review = opened(inputs, one_model=True)
    try:
        summary = score_file(
            review.explainers[0],
            rows,
            output,
            k=k,
            reasons=reasons,
            id_column=inputs.id_column,
            scheduler=scheduler,
            inputs=inputs.paths,
            read_options=shared | read_options_of(take_set_options(reading, READ_KEYS, "rows_")),
        )
    except ParibusError as error:
        raise ParibusError(_for_rows(str(error))) from error
    note(*note_lines(review.explainers[0].context), *str(summary).splitlines())


def _for_rows(message: str) -> str:
    """The reader's advice, with the options that apply to the rows to score."""
    for name in (*READ_KEYS, "month_first"):
        message = message.replace(f"(--{name.replace('_', '-')}", f"(--rows-{name.replace('_', '-')}")
    return message
