"""What a caller can say about a file."""

import io
from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from typing import Any, Literal, TypedDict, get_args

from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.explain_core.utils.names import find_column, matching

Kind = Literal["number", "boolean", "date", "text"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Codes = Collection[str | float] | str | float


class ReadOptions(TypedDict, total=False):
    """The keywords of `read_table`, which describes them. None means the same as leaving one out."""

    header: bool | None
    separator: str | None
    decimal: str | None
    percent: Literal["points", "fraction"] | None
    day_first: bool | None
    first_year: int | None
    encoding: str | None
    sheet: str | None
    skip: Collection[int] | None
    missing: Codes | Mapping[Hashable, Codes] | None
    text: Collection[str] | None
    kinds: Mapping[Hashable, Kind] | None
    max_bytes: int | None
    max_cells: int | None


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
    mark = options.get("separator") or ","
    if mark != "whitespace" and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
        raise ParibusError(f"The separator must be one character, 'tab' or 'whitespace', not {mark!r}.")
    if options.get("decimal") not in (None, ".", ","):
        raise ParibusError(f"The decimal mark must be '.' or ',', not {options['decimal']!r}.")
    if options.get("percent") not in (None, "points", "fraction"):
        raise ParibusError(f"A percentage is read as 'points' or 'fraction', not {options['percent']!r}.")
    if options.get("header") is not None and not isinstance(options["header"], bool):
        raise ParibusError(f"header must be True or False, not {options['header']!r}.")
    if wrong := set((options.get("kinds") or {}).values()) - set(KINDS):
        raise ParibusError(f"A column's kind must be one of {listing(KINDS)}, not {listing(wrong)}.")
    try:
        io.TextIOWrapper(io.BytesIO(), encoding := options.get("encoding") or "utf-8")
    except LookupError:
        raise ParibusError(f"There is no encoding {encoding!r}. Try 'utf-8', 'cp1252' or 'utf-16'.") from None
    return options


def kinds_by_column(names: list[Any], options: ReadOptions) -> dict[Hashable, Kind]:
    """The kinds that the caller has fixed, under the file's own column names."""
    kinds: dict[Hashable, Kind] = {}
    for typed, kind in (options.get("kinds") or {}).items():
        if len(matches := matching(names, typed)) == 1 and (matches[0] == typed or matches[0] not in kinds):
            kinds[matches[0]] = kind
    return kinds | {find_column(names, typed): "text" for typed in options.get("text") or ()}


def codes_by_column(names: list[Hashable], options: ReadOptions) -> dict[Hashable, list[str]]:
    """The codes that the caller named, as text. In a mapping, the key None stands for every column."""
    given, codes = options.get("missing"), defaultdict[Hashable, list[str]](list)
    for typed, own in (given if isinstance(given, Mapping) else {None: given}).items():
        listed = own if isinstance(own, Collection) and not isinstance(own, str) else [own]
        for name in () if own is None else names if typed is None else [find_column(names, typed)]:
            codes[name] += map(str, listed)
    return dict(codes)
