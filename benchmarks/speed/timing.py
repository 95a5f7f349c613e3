"""Timing, and the tables that show it."""

import time
from dataclasses import dataclass, field
from statistics import median

RATIO_COLUMNS = ("work", "peer", "peer's time", "Paribus", "ratio")


@dataclass
class Timing:
    """Calls of one kind. The first is the warm-up."""

    calls: list[float] = field(default_factory=list)
    #: What the last call gave.
    result: object = None

    def time(self, work, *given):
        start = time.perf_counter()
        result = work(*given)
        self.calls.append(time.perf_counter() - start)
        self.result = result
        return self

    @property
    def seconds(self):
        return median(self.calls[1:])


def race(inputs, *works):
    """Each work's timing on the same inputs. They take turns, so that a busy moment slows all alike."""
    timings = [Timing() for _ in works]
    for given in inputs:
        for timing, work in zip(timings, works, strict=True):
            timing.time(work, given)
    return timings


def figure(number):
    return f"{number:,.0f}" if number >= 99.95 else f"{number:#.3g}"


def duration(seconds):
    return f"{figure(seconds)} s" if seconds >= 0.9995 else f"{figure(1000 * seconds)} ms"


def megabytes(size):
    return f"{size / 1e6:,.0f} MB"


def against(work, peer, theirs, ours):
    """A row that says how many times faster Paribus is."""
    return (work, peer, duration(theirs), duration(ours), f"{figure(theirs / ours)}×")


def within(work, base, grown, show):
    """A row that says how far a cost grew."""
    return (work, show(base), show(grown), f"{figure(grown / base)}×")


def markdown(columns, rows, labels=1):
    """The first `labels` columns are words, and the others figures."""
    rule = ["---"] * labels + ["--:"] * (len(columns) - labels)
    return "\n".join(f"| {' | '.join(line)} |" for line in (columns, rule, *rows))


def section(title, *parts):
    return "\n\n".join([f"## {title}", *parts]) + "\n"
