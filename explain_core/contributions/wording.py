"""Contributions in a sentence."""

from collections.abc import Sequence
from typing import Any

from paribus.explain_core.data.columns import Column
from paribus.explain_core.models.amounts import amount, difference, digits_for
from paribus.explain_core.models.target import Target
from paribus.explain_core.utils.formatting import joined, number, value_text, with_unit

METHOD_NOTES = {
    "exact": "These are exact Shapley values.",
    "rescaled": "These are the trees' Shapley values, rescaled to the prediction's units.",
    "sampled": "These Shapley values are sampled. A ± marks twice the standard error.",
}
_MAX_NAMED = 3
#: The smallest contribution that is named, as a share of the largest: for the result, and against it.
_MIN_SHARE, _MIN_OPPOSED_SHARE = 0.2, 1 / 3


def because(target: Target, reasons: Sequence[tuple[str, float]]) -> str:
    """The main reasons for the prediction's side of the baseline, and a large one against it.

    `reasons` holds each variable's label and contribution, largest first.

    >>> probability = Target("probability")
    >>> because(probability, [("income", 0.112), ("debt", 0.06), ("age", -0.01)])
    'Mostly because of income (+11 points) and debt (+6).'
    >>> because(Target("value", unit="$"), [("area", -12000.0), ("garden", 8000.0)])
    'Mostly because of area (−$12,000), despite garden (+$8,000).'
    """
    if not reasons:
        return "No variable moves it from the baseline."
    total, largest = sum(size for _, size in reasons), abs(reasons[0][1])
    way = total or reasons[0][1]
    along = [reason for reason in reasons if reason[1] * way > 0]
    opposed = [one for one in reasons if one[1] * way < 0 and abs(one[1]) >= _MIN_OPPOSED_SHARE * largest][:1]
    main = _main(along, _MAX_NAMED - len(opposed))
    named = _named(target, main, is_first=True)
    despite = f", despite {_named(target, opposed)}" if opposed else ""
    # Many small reasons can outweigh the few that are named.
    most = abs(sum(size for _, size in main)) >= abs(sum(size for _, size in along)) / 2
    return f"{'Mostly' if most else 'Partly'} because of {named}{despite}."


def both_ways(target: Target, reasons: Sequence[tuple[str, float]], baseline: float, is_above: bool) -> str:
    """For a prediction between the threshold and the average, whose main reasons oppose the decision.

    >>> both_ways(Target("probability"), [("income", -0.11), ("debt", 0.07)], 0.28, is_above=True)
    'Raised most by debt (+7 points), though income (−11) keeps it below the average of 28.0%.'
    """
    along = _main([one for one in reasons if (one[1] > 0) == is_above], 2)
    opposed = _main([one for one in reasons if (one[1] > 0) != is_above], 2)
    average = f"{'below' if is_above else 'above'} the average of {amount(target, baseline)}"
    if not along:
        return f"No value {'raises' if is_above else 'lowers'} it: it is {average}."
    return (
        f"{'Raised' if is_above else 'Lowered'} most by {_named(target, along, is_first=True)}, "
        f"though {_named(target, opposed)} keep{'s' * (len(opposed) == 1)} it {average}."
    )


def _main(reasons: Sequence[tuple[str, float]], most: int) -> list[tuple[str, float]]:
    return [one for one in reasons[:most] if abs(one[1]) >= _MIN_SHARE * abs(reasons[0][1])]


def _named(target: Target, reasons: Sequence[tuple[str, float]], is_first: bool = False) -> str:
    return joined(
        [f"{label} ({_size(target, size, is_first and not at)})" for at, (label, size) in enumerate(reasons)]
    )


def written(target: Target, contribution: float, error: float = 0) -> str:
    """A contribution with its sign and unit, and twice its standard error if it has one.

    >>> written(Target("probability"), 0.112, 0.002), written(Target("value", unit="$"), -1200)
    ('+11.2 ± 0.4 pts', '−$1,200')
    """
    text = difference(target, contribution, bare=True).removesuffix(" pts")
    if error:
        text += f" ± {number(2 * error * (100 if target.is_probability else 1), digits=2)}"
    return with_unit(text, "pts" if target.is_probability else target.output_unit)


def cell_text(column: Column, value: Any) -> str:
    """An observation's value, with its unit."""
    return with_unit(value_text(value, digits_for(column)), column.unit)


def _size(target: Target, contribution: float, is_first: bool) -> str:
    if not target.is_probability:
        return written(target, contribution)
    points = 100 * contribution
    text = number(round(points), signed=True) if abs(points) >= 2 else number(points, signed=True, digits=2)
    return f"{text} point{'' if text[1:] == '1' else 's'}" if is_first else text
