"""What the reader decided, or why it stopped, as data that each interface can word in its own way."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field

from paribus.explain_core.utils.errors import ParibusError, listing

# A file is not read beyond so many faulty lines.
MAX_FAULTS = 10_000
_SWITCHES = {"day_first": ("--month-first", "--day-first"), "header": ("--no-header", "--header")}


@dataclass(frozen=True)
class Fix:
    """A value for an option of `read_table`. `purpose` says what it does, as in "leave it out"."""

    option: str
    value: object
    purpose: str

    def flags(self) -> str:
        """The option as the command line spells it."""
        if self.option in _SWITCHES:
            return _SWITCHES[self.option][bool(self.value)]
        values = self.value if isinstance(self.value, list) else [self.value]
        return " ".join(f"--{self.option.replace('_', '-')} {value!r}" for value in values)

    def __str__(self) -> str:
        return f"{self.option}={self.value!r} ({self.flags()})"


@dataclass(frozen=True)
class Note:
    """`text` names no option. `lines` has each line that it is about, with what is on it or wrong with it."""

    text: str
    fixes: tuple[Fix, ...] = ()
    columns: tuple[Hashable, ...] = ()
    lines: Mapping[int, str] = field(default_factory=dict)

    def worded(self, spell: Callable[[Fix], str] = str) -> str:
        """The text and its fixes. By default, options are spelt for both Python and the command line."""
        return " ".join([self.text, *(f"To {fix.purpose}, give {spell(fix)}." for fix in self.fixes)])


class ReadError(ParibusError):
    """A file that can't be read. `note` holds the cause, the faulty lines and the options that would help."""

    def __init__(self, text: str, *fixes: Fix, lines: Mapping[int, str] | None = None) -> None:
        self.note = Note(text, fixes, lines=lines or {})
        super().__init__(self.note.worded())


class ReadingWarning(UserWarning):
    """The reader decided something about a file, or left something out."""


def faulty_lines(faults: Mapping[int, str]) -> ReadError:
    """One error for all of them. Its message spells out the first."""
    first, *others = faults
    more = f" Also faulty: line{'s' * (len(others) > 1)} {listing(others)}." if others else ""
    # Hundreds of faulty lines need correcting, or another separator.
    fix = Fix("skip", list(faults), "leave them out" if others else "leave it out")
    return ReadError(faults[first] + more, *[fix] * (len(faults) <= 100), lines=faults)
