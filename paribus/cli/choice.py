"""The options that choose an observation: a row or a new case, and values to set."""

import re
import sys
from collections.abc import Hashable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from paribus.cli.options import Command, assignments, stacked
from paribus.cli.text import note
from paribus.explain_core.utils.errors import ParibusError, listing

if TYPE_CHECKING:
    import pandas as pd

    from paribus.callbacks.review import Review


@dataclass(frozen=True)
class Choice:
    row: str | None
    case: str | None
    #: Each as name=value.
    changes: tuple[str, ...]

    def observation(self, review: "Review") -> tuple[int | None, dict[Hashable, Any], "pd.Series"]:
        """The row's position (None for a new case), the values that were set, and the observation."""
        from paribus.callbacks.selection import new_observation
        from paribus.explain_core.what_if.new_case import TYPICAL

        for one in review.explainers:
            # For one row, the compiled walk takes longer to load than it saves.
            one.context.predictor.postpone_walk()
        explainer = review.explainers[0]
        if explainer.context.awaits_reference:
            note("For bias, error and the range, add --reference held-out or --reference training.")
        edits: dict[Any, Any] = _values(review, dict(_assignment(review, change) for change in self.changes))
        if self.row is None:
            known = (_pasted_values(review, self.case) if self.case is not None else {}) | edits
            obs = new_observation(review, {str(name): value for name, value in known.items()})
            if typical := obs.attrs[TYPICAL]:
                note(f"Typical values stand in for {listing(typical)}.")
            return None, edits, obs
        position = _position(review, self.row)
        obs = explainer.row(position)
        for name, value in edits.items():
            obs[name] = value
        return position, edits, obs


def _position(review: "Review", row: str) -> int:
    """A bare position will do only where it can't be mistaken for an id."""
    position, doubt = (review.find(row), None) if review.has_numeric_ids else review.find_or_position(row)
    note(*filter(None, [doubt]))
    return position


def _assignment(review: "Review", change: str) -> tuple[str, str]:
    from paribus.explain_core.utils.names import find_column, matching

    # A name may hold an equals sign, and so may a value.
    names = list(review.variables)
    cuts = [at for at, character in enumerate(change) if character == "="]
    cut = next((at for at in cuts if matching(names, change[:at])), cuts[0])
    return find_column(names, change[:cut]), change[cut + 1 :]


def _values(review: "Review", typed: dict[str, str]) -> dict[Hashable, Any]:
    from paribus.callbacks.typed_values import parse_value

    columns = {review.variables[name]: text for name, text in typed.items()}
    return {one.name: parse_value(one, text, review.decimal_comma) for one, text in columns.items()}


def _pasted_values(review: "Review", case: str) -> dict[Hashable, Any]:
    from paribus.callbacks.pasted import MAX_LETTERS, read_pasted
    from paribus.reading.notes import ReadError
    from paribus.reading.sources import Source

    try:
        if case == "-":
            case = sys.stdin.read(MAX_LETTERS + 1)
        elif _is_file(case):
            source = Source(Path(case), case, {})
            with source.text() as file:
                case = re.sub(r"\r\n?", "\n", file.read(MAX_LETTERS + 1))
            for remark in source.notes:
                note(f"In {source.name}: {remark.text}")
        pasted = read_pasted(review, case)
    except (ParibusError, UnicodeDecodeError) as error:
        cause = error.note.text if isinstance(error, ReadError) else error
        raise ParibusError(f"Can't read --case, which takes a case or a file of text. {cause}") from None
    if pasted.unknown:
        note(f"The model has no variable {listing(pasted.unknown)}.")
    return _values(review, pasted.values)


def _is_file(text: str) -> bool:
    try:
        return Path(text).is_file()
    except OSError:  # too long to be a path
        return False


def with_choice(command: Command) -> Command:
    """Give a command these options, as one argument `choice`."""

    @wraps(command)
    def with_one(choices: list[Choice], **given: Any) -> None:
        if not choices:
            raise click.UsageError("Give --row for a row of the table, or --case or --set for a new case.")
        if len(choices) > 1:
            raise click.UsageError("Give one --row or --case. For several, use `report` or `score`.")
        command(choice=choices[0], **given)

    return with_choices(with_one)


def with_choices(command: Command) -> Command:
    """As `with_choice`, but the argument `choices` has any number of them. --set applies to each."""

    @wraps(command)
    def gathered(
        rows: tuple[str, ...], cases: tuple[str, ...], changes: tuple[str, ...], **given: Any
    ) -> None:
        choices = [Choice(row, None, changes) for row in rows] + [
            Choice(None, case, changes) for case in cases
        ]
        command(choices=choices or ([Choice(None, None, changes)] if changes else []), **given)

    return stacked(
        click.option(
            "--row",
            "rows",
            multiple=True,
            metavar="ROW",
            help="A value of the --id column, or a position from 0.",
        ),
        click.option(
            "--case",
            "cases",
            multiple=True,
            metavar="TEXT",
            help="A new case: JSON or a line of CSV, a file that holds one, or - for standard input.",
        ),
        click.option(
            "--set",
            "changes",
            multiple=True,
            metavar="NAME=VALUE",
            callback=assignments,
            help="Set a value; none makes it missing. Without --row, the rest of the case is typical.",
        ),
    )(gathered)
