"""The options that commands share, and the review that they describe."""

from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from paribus.cli.text import note
from paribus.explain_core.utils.limits import DEFAULT_K
from paribus.review_file.inputs import SETTINGS, Inputs
from paribus.review_file.keys import READ_KEYS

if TYPE_CHECKING:
    from paribus.callbacks.review import Review

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)

_KEYS_OF_ONE_OPTION = ("target", "id", *SETTINGS)
_KEYS_BY_COLUMN = ("limit", "derived", "label", "unit")

neighbours_option = click.option(
    "-k",
    "--k",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"Neighbours to use.  [default: {DEFAULT_K}]",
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


def take_set_options(given: dict[str, Any], names: Iterable[str], prefix: str = "") -> dict[str, Any]:
    """Remove options from a command's arguments, and return those that were set, as a review file's keys."""
    values = {name: given.pop(prefix + name) for name in names}
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in values.items()
        if value not in (None, ())
    }


def opened(inputs: Inputs, **how: bool) -> "Review":
    """The review, with its notes shown."""
    shown: list[str] = []

    def show(text: str) -> None:
        shown.append(text)
        note(text)

    review = inputs.open(on_reading_note=show, **how)
    note(*review.remarks[len(shown) :])
    return review


def assignments(ctx: click.Context, option: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    for text in given:
        if "=" not in text:
            raise click.BadParameter(f"Write {str(option.metavar).lower()}, not {text!r}.")
    return given


def _threshold(ctx: click.Context, option: click.Parameter, typed: str | None) -> float | None:
    try:
        return None if typed is None else float(f"{typed[:-1]}e-2" if typed.endswith("%") else typed)
    except ValueError:
        raise click.BadParameter(f"Write a number such as 0.2 or 20%, not {typed!r}.") from None


def _inputs(given: dict[str, Any]) -> Inputs | None:
    """Takes DATA and the options about it out of a command's arguments."""
    data, no_groups = given.pop("data"), given.pop("no_groups")
    options = take_set_options(given, [*_KEYS_OF_ONE_OPTION, "models", *READ_KEYS])
    if "models" in options:
        options["models"] = [{"path": path} for path in options["models"]]
    for key, texts in take_set_options(given, _KEYS_BY_COLUMN).items():
        for name, _, value in (text.partition("=") for text in texts):
            options.setdefault("columns", {}).setdefault(name.strip(), {})[key] = value.strip()
    if no_groups and "groups" in options:
        raise click.UsageError("Give --groups or --no-groups, not both.")
    options |= {"groups": False} if no_groups else {}
    if data is None:
        if options:
            raise click.UsageError("Those options are about a table. Give its path as DATA.")
        return None
    declared = Inputs.from_file(data) if data.suffix.lower() == ".toml" else Inputs(data, {})
    return declared.overridden(options)


def with_inputs(*, required: bool = True) -> Decorator:
    """Give a command DATA and the options about it, as one argument `inputs`: None if there is no DATA."""

    def gather(command: Command) -> Command:
        @wraps(command)
        def gathered(**given: Any) -> None:
            inputs = _inputs(given)
            if "k" in given and given["k"] is None:
                given["k"] = inputs.keys.get("k", DEFAULT_K) if inputs else DEFAULT_K
            command(inputs=inputs, **given)

        return gathered

    def by_column(key: str, value: str, explanation: str) -> Decorator:
        return click.option(
            f"--{key}", multiple=True, metavar=f"COL={value}", callback=assignments, help=explanation
        )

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
        click.option("--id", metavar="COL", help="The column that names the rows."),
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
        click.option(
            "--transform",
            type=click.Choice(["log", "log1p"], case_sensitive=False),
            help="The model predicts this of the outcome.",
        ),
        click.option("--threshold", metavar="X", callback=_threshold, help="Where the decision changes."),
        click.option("--decision", nargs=2, metavar="BELOW ABOVE", help="The words for its two sides."),
        by_column("limit", "RULE", "How it may change: fixed, free, up, down, 500..2000 or a|b."),
        by_column("derived", "EXPR", "A column that follows others, as in total=a+b."),
        by_column("label", "TEXT", "What to call a column."),
        by_column("unit", "TEXT", "What a column is measured in."),
        gather,
    )
