"""The options that commands share, and the review that they describe."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from paribus.cli.text import note
from paribus.explain_core.utils.limits import DEFAULT_K

if TYPE_CHECKING:
    from paribus.callbacks.review import Review
    from paribus.explain_core.models.target import Task
    from paribus.reading import ReadOptions

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)
READ_OPTIONS = (
    *("header", "separator", "decimal", "percent", "day_first", "first_year"),
    *("encoding", "sheet", "skip", "missing", "text"),
)

neighbours_option = click.option(
    "-k",
    "--k",
    type=click.IntRange(min=1),
    default=DEFAULT_K,
    metavar="N",
    show_default=True,
    help="Neighbours to use.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def stacked(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def read_options(prefix: str = "", *, hidden: bool = False) -> Decorator:
    """The reader's options. One is needed only when a message asks for it."""

    def option(name: str, explanation: str, **settings: Any) -> Decorator:
        flags = "/".join(f"--{prefix}{flag}" for flag in name.split("/"))
        return click.option(flags, help=explanation, hidden=hidden, **settings)

    return stacked(
        option("header/no-header", "Whether the first row names the columns.", default=None),
        option("separator", "The character between fields, 'tab' or 'whitespace'.", metavar="CHAR"),
        option("decimal", "The decimal mark, '.' or ','.", metavar="CHAR"),
        option("percent", "Whether 8.9% is 8.9 or 0.089.", type=click.Choice(["points", "fraction"])),
        option("day-first/month-first", "Whether 01/02/2024 is in February or in January.", default=None),
        option("first-year", "The earliest year that two digits can mean.", type=int, metavar="YEAR"),
        option("encoding", "The text encoding, such as cp1250.", metavar="NAME"),
        option("sheet", "The sheet of a workbook.", metavar="NAME"),
        option("skip", "Leave out this line; the first is 1.", type=int, multiple=True, metavar="LINE"),
        option("missing", "Read this code, such as -999, as missing.", multiple=True, metavar="[COL=]CODE"),
        option("text", "Keep this column as text.", multiple=True, metavar="COL"),
    )


def take_read_options(given: dict[str, Any], prefix: str = "") -> "ReadOptions":
    """Remove the reader's options from a command's arguments, and return those that were set."""
    values = {name: given.pop(prefix + name) for name in READ_OPTIONS}
    codes: dict[str | None, list[str]] = {}
    for typed in values["missing"]:
        column, _, code = typed.rpartition("=")
        codes.setdefault(column or None, []).append(code)
    values["missing"] = codes or None
    return cast("ReadOptions", {name: value for name, value in values.items() if value not in (None, ())})


@dataclass(frozen=True)
class Inputs:
    """The files and columns that a command was given."""

    data: Path
    target: str | None
    #: Paths, or Python objects as module:name.
    models: tuple[str, ...]
    id_column: str | None
    target_class: str | None
    reference: str | None
    task: "Task | None"
    groups: str | None
    no_groups: bool
    time: str | None
    weights: str | None
    exposure: str | None
    read_options: "ReadOptions"

    @property
    def paths(self) -> list[Path]:
        modules = [f"{model.partition(':')[0].removesuffix('.py')}.py" for model in self.models]
        return [self.data, *(Path(name) for name in (*self.models, *modules) if Path(name).is_file())]

    def open(self, *, one_model: bool = False, finds_id: bool = False) -> "Review":
        from paribus.explain_core.models.adapters import adapt
        from paribus.explain_core.utils.errors import ParibusError, listing
        from paribus.loading import load_model
        from paribus.opening import review_table
        from paribus.reading import Fix, Note, read_table
        from paribus.reading.names import matching

        models = [(_label(model), load_model(model)) for model in self.models[: 1 if one_model else None]]
        adapters = [adapt(model) for _, model in models]
        text = [name for adapter in adapters for name in adapter.text_columns or ()]
        if self.id_column and all(
            one.columns and not one.reads(self.id_column) and not matching(one.columns, self.id_column)
            for one in adapters
        ):
            text.append(self.id_column)  # no model reads it, so it stays as written: 1.10 is not 1.1
        notes: list[Note] = []
        options = self.read_options | {"kinds": dict.fromkeys(text, "text")}
        table = read_table(self.data, on_note=notes.append, **options)
        # Shown at once, as they may explain an error that follows.
        note(*(one.worded(Fix.flags) for one in notes))
        if self.target is None:
            raise ParibusError(
                f"Name the outcome with --target. The columns are {listing(table.columns, 100)}."
            )
        review = review_table(
            table,
            self.target,
            models=models,
            id_column=self.id_column,
            target_class=self.target_class,
            reference=self.reference,
            title=self.data.name,
            task=self.task,
            challenger=not one_model,
            finds_id=finds_id,
            reading_notes=notes,
            groups=False if self.no_groups else self.groups,
            time=self.time,
            weights=self.weights,
            exposure=self.exposure,
        )
        note(*review.remarks[len(notes) :])
        return review


def _label(model: str) -> str:
    return Path(model).stem if Path(model).expanduser().is_file() else model.rpartition(":")[2]


def with_inputs(*, required: bool = True) -> Decorator:
    """Give a command DATA and the options about it, as one argument `inputs`: None if there is no DATA."""

    def gather(command: Command) -> Command:
        @wraps(command)
        def gathered(**given: Any) -> None:
            given["read_options"] = take_read_options(given)
            own = {field.name: given.pop(field.name) for field in fields(Inputs)}
            if own["data"] is None and any(own.values()):
                raise click.UsageError("Those options are about a table. Give its path as DATA.")
            if own["groups"] and own["no_groups"]:
                raise click.UsageError("Give --groups or --no-groups, not both.")
            command(inputs=own["data"] and Inputs(**own), **given)

        return gathered

    return stacked(
        click.argument("data", type=INPUT, required=required),
        click.option("--target", metavar="COL", help="The column with the outcome.  [required]"),
        click.option(
            "--model",
            "models",
            multiple=True,
            metavar="FILE",
            help="A saved model, or module:name. Without one, Paribus fits its own.",
        ),
        click.option("--id", "id_column", metavar="COL", help="The column that names the rows."),
        click.option("--target-class", metavar="CLASS", help="The class to explain.  [default: the last]"),
        click.option(
            "--reference",
            type=click.Choice(["held-out", "training"], case_sensitive=False),
            help="Whether the model never saw DATA, or was fitted on any of it.",
        ),
        click.option(
            "--task",
            type=click.Choice(["regression", "classification"], case_sensitive=False),
            help="Whether the outcome is a number or a class, if Paribus chooses wrongly.",
        ),
        click.option(
            "--groups", metavar="COL", help="The column that names each row's person, site or policy."
        ),
        click.option(
            "--no-groups", is_flag=True, help="Take the rows as independent, and look for no groups."
        ),
        click.option("--time", metavar="COL", help="The column that says when each row arose."),
        click.option("--weights", metavar="COL", help="The column that says how much each row counts."),
        click.option("--exposure", metavar="COL", help="The exposure over which the outcome was counted."),
        gather,
    )
