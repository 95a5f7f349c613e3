"""What a caller can say about a file, and how messages point to it."""

import io
from collections.abc import Collection, Hashable, Mapping
from typing import Literal, TypedDict

from paribus.explain_core.utils.errors import ParibusError, listing

Kind = Literal["number", "boolean", "date", "text"]
KINDS: tuple[Kind, ...] = ("number", "boolean", "date", "text")


class ReadOptions(TypedDict, total=False):
    """The keywords of `read_table`, which describes them. None means the same as leaving one out."""

    separator: str | None
    decimal: str | None
    day_first: bool | None
    encoding: str | None
    sheet: str | None
    skip: Collection[int] | None
    text: Collection[str] | None
    kinds: Mapping[Hashable, Kind] | None
    max_bytes: int | None
    max_cells: int | None


def option(name: str, value: object) -> str:
    """Spell an option for both Python and the command line.

    >>> option("decimal", ",")
    "decimal=',' (--decimal ',')"
    """
    if name == "day_first":
        return f"day_first={value} ({'--day-first' if value else '--month-first'})"
    return f"{name}={value!r} (--{name} {value[0] if isinstance(value, list) else value!r})"


def checked(options: ReadOptions) -> ReadOptions:
    """Refuse options that make no sense, and bring the others into one form."""
    if unknown := options.keys() - ReadOptions.__annotations__.keys():
        valid = listing(ReadOptions.__annotations__)
        raise ParibusError(f"There is no option {listing(sorted(unknown))}. The options are {valid}.")
    options = options.copy()
    if options.get("separator") in ("\\t", "tab"):
        options["separator"] = "\t"
    if isinstance(text := options.get("text"), str):
        options["text"] = [text]
    separator = options.get("separator")
    if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'):
        raise ParibusError(f"The separator must be one character, such as ';', or 'tab', not {separator!r}.")
    if options.get("decimal") not in (None, ".", ","):
        raise ParibusError(f"The decimal mark must be '.' or ',', not {options['decimal']!r}.")
    if wrong := set((options.get("kinds") or {}).values()) - set(KINDS):
        raise ParibusError(f"A column's kind must be one of {listing(KINDS)}, not {listing(wrong)}.")
    try:
        io.TextIOWrapper(io.BytesIO(), options.get("encoding") or "utf-8")
    except LookupError:
        raise ParibusError(
            f"There is no encoding {options['encoding']!r}. Common ones are 'utf-8', 'cp1252' and 'utf-16'."
        ) from None
    return options


def check_bytes(count: int, options: ReadOptions) -> None:
    limit = options.get("max_bytes")
    if limit is not None and count > limit:
        raise ParibusError(f"Unpacked, it is over the limit of {limit:,} bytes. Use a sample of its rows.")


def check_cells(count: int, options: ReadOptions) -> None:
    limit = options.get("max_cells")
    if limit is not None and count > limit:
        raise ParibusError(f"It is over the limit of {limit:,} cells. Use fewer rows or columns.")
