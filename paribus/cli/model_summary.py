"""The model over all reference rows, as text for people and as JSON for programs."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from paribus.callbacks.review import Review
from paribus.cli.averages import averages_json, averages_text
from paribus.cli.summaries import about_json
from paribus.cli.text import heading, json_cell, plain, wrapped
from paribus.explain_core.explainer import compare
from paribus.explain_core.models.amounts import amount, beside_threshold, difference
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.formatting import count, number, percent
from paribus.explain_core.utils.names import find_column
from paribus.explain_core.what_if.goal import usual_threshold
from paribus.explain_core.whole_model.actual_vs_predicted import FAIRNESS, ActualVsPredicted, columns_off
from paribus.explain_core.whole_model.comparison import Comparison
from paribus.explain_core.whole_model.performance import Performance
from paribus.explain_core.whole_model.scan import UNREAD_CAVEAT, Scan
from paribus.explain_core.whole_model.unread import time_column

_COLUMNS_SHOWN = 3


@dataclass(frozen=True)
class ModelSummary:
    """About the review's first model."""

    review: Review
    scan: Scan
    performance: Performance
    calibration: ActualVsPredicted
    groups: list[ActualVsPredicted]
    #: With several models: their comparison, or why there is none.
    comparison: Comparison | str | None

    @classmethod
    def of(cls, review: Review, by: Sequence[str]) -> Self:
        """Groups are by period, and by the columns typed in `by` or else those that are most clearly off."""
        explainer, context = review.explainers[0], review.explainers[0].context
        names: list[Hashable] = [find_column([*context.table.names, *context.unread], name) for name in by]
        scan, time = explainer.scan(), time_column(context)
        names = [*([time.name] if time else []), *(names or columns_off(context)[:_COLUMNS_SHOWN])]
        groups = [explainer.actual_vs_predicted(name) for name in dict.fromkeys(names)]
        comparison: Comparison | str | None = None
        try:
            comparison = compare(review.explainers) if len(review.explainers) > 1 else None
        except ParibusError as error:
            comparison = str(error)
        performance = explainer.performance(usual_threshold(explainer.target))
        return cls(review, scan, performance, explainer.actual_vs_predicted(), groups, comparison)

    def text(self) -> str:
        sections = {
            f"{self.scan.heading}, on {count(self.performance.rows, 'row')}": self._metrics(
                of_threshold=False
            ),
            "At the threshold": self._decisions(),
            "Actual against predicted": _group_lines(self.calibration, with_rates=False),
            **{
                f"By {one.by}{', which the model does not read' * one.is_unread}": _group_lines(one)
                for one in self.groups
            },
            "Weak spots": self._spots(),
            "Which model is better": self._comparison(),
        }
        parts = [
            "\n".join([heading(title), *lines]) for title, each in sections.items() if (lines := list(each))
        ]
        return "\n\n".join([*parts, averages_text(self.review.explainers[0])])

    def _metrics(self, *, of_threshold: bool) -> Iterator[str]:
        for one in self.performance.metrics:
            if one.needs_threshold == of_threshold:
                yield wrapped(one.text, f"  {one.title:<21}")
        yield from (wrapped(note, "  ") for note in self.performance.notes if not of_threshold)

    def _decisions(self) -> Iterator[str]:
        threshold, confusion = self.performance.threshold, self.performance.confusion
        if threshold is not None and confusion is not None:
            level = beside_threshold(self.performance.target, threshold)[0]
            rows = [[f"{name}s", *(f"{size:,}" for size in sizes)] for name, sizes in confusion.iterrows()]
            yield from _aligned([["rows", *self._sides(level)], *rows])
            yield from self._metrics(of_threshold=True)

    def _sides(self, level: str) -> list[str]:
        decision = self.performance.target.decision
        words = (decision.below, decision.above) if decision else (None, None)
        sides = zip((f"below {level}", "above"), words, strict=True)
        return [f"{side} ({word})" if word else side for side, word in sides]

    def _spots(self) -> Iterator[str]:
        yield wrapped(self.scan.summary, "  ")
        first_unread = next((spot for spot in self.scan.spots if spot.unread), None)
        for place, spot in enumerate(self.scan.spots, 1):
            yield from [wrapped(UNREAD_CAVEAT, "  ")] * (spot is first_unread)
            sentences = f"{spot.message} A typical case is {self.review.name_of(spot.typical_row)}."
            yield wrapped(sentences, f"{place:>3}. {spot.title:<14}", bold=True)
        yield wrapped(self.scan.scope, "  ")

    def _comparison(self) -> Iterator[str]:
        if isinstance(found := self.comparison, str):
            yield wrapped(found, "  ")
        elif found is not None:
            yield from (
                wrapped(line, "  ") for line in (found.message, *map(found.region_message, found.regions))
            )

    def json(self) -> dict[str, Any]:
        scan, performance, found = self.scan, self.performance, self.comparison
        spots = zip(_records(scan.frame()), scan.spots, strict=True)
        return about_json(self.review.explainers[0]) | {
            "summary": scan.summary,
            "spots": [own | {"rows": spot.rows.tolist()} for own, spot in spots],
            "columns": {
                "variables": list(map(str, scan.variables)),
                "unread": list(map(str, scan.unread_columns)),
                "left_out": {str(name): what for name, what in scan.left_out.items()},
            },
            "performance": _records(performance.frame()),
            "threshold": performance.threshold,
            "confusion": None if performance.confusion is None else performance.confusion.to_dict("index"),
            "by_threshold": None if performance.threshold is None else _records(performance.by_threshold),
            "calibration": _records(self.calibration.frame()),
            "groups": {str(one.by): _records(one.frame()) for one in self.groups},
            "comparison": _comparison_json(found) if isinstance(found, Comparison) else None,
            **averages_json(self.review.explainers[0]),
        }


def _comparison_json(found: Comparison) -> dict[str, Any]:
    tables = {"standings": _records(found.frame()), "regions": _records(found.regions_frame())}
    return {"best": found.best, "message": found.message, **tables}


def _records(frame: pd.DataFrame) -> list[dict[Hashable, Any]]:
    return [{name: json_cell(value) for name, value in row.items()} for row in frame.to_dict("records")]


def _group_lines(result: ActualVsPredicted, with_rates: bool = True) -> Iterator[str]:
    target, with_rates = result.target, with_rates and result.threshold is not None
    rows = [["", "rows", "actual", "predicted", "95% range of the gap", ""]]
    rows[0] += ["above", "false +", "false −", "ratio above", "below"] * with_rates
    for one in result.groups:
        span = (
            "n/a"
            if pd.isna(one.low)
            else " to ".join(difference(target, end, bare=True) for end in (one.low, one.high))
        )
        means = amount(target, one.actual), amount(target, one.predicted)
        rows.append(
            [one.name[:24], f"{len(one.rows):,}", *means, span.replace(" pts", "", 1), "!" * one.is_off]
        )
        if with_rates and one.rates is not None:
            rows[-1] += [percent(share.value) for share in vars(one.rates).values()]
            rows[-1] += [number(ratio.value, digits=2) for ratio in (one.ratio_above, one.ratio_below)]
    yield wrapped(result.summary, "  ")
    yield from _aligned(rows)
    yield from (
        wrapped(note, "  ") for note in (*result.notes, *[FAIRNESS] * (with_rates and result.is_unread))
    )


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    """The first column to the left, and the others to the right."""
    first, *widths = (max(map(len, cells)) for cells in zip(*rows, strict=True))
    for name, *cells in rows:
        yield plain("  ".join(["", name.ljust(first), *map(str.rjust, cells, widths)]).rstrip())
