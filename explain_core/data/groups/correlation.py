"""Whether the rows of a group have similar residuals. Only then does a grouping matter."""

from collections.abc import Iterable

import numpy as np

from paribus.explain_core.data.groups.grouping import Grouping
from paribus.explain_core.utils.arrays import Floats, Mask, Positions, magnitude

#: A one-sided p-value of about 0.0001. A higher limit would be out of reach with few groups.
_MIN_Z = 3.7
#: The least factor by which the grouping must raise the variance of a mean.
_MIN_DESIGN_EFFECT = 1.1


def best_supported(candidates: Iterable[Grouping], residuals: Floats) -> list[Grouping]:
    """The candidates whose groups clearly share their residuals, the clearest first. NaN is no residual."""
    known = ~np.isnan(residuals)
    values = _standardised(residuals[known]) if known.any() else np.empty(0)
    scores = {one: _z_score(one, known, values) for one in candidates} if values.any() else {}
    return sorted((one for one in scores if scores[one] >= _MIN_Z), key=lambda one: -scores[one])


def _standardised(residuals: Floats) -> Floats:
    """Centred, at most 1 in size, and clipped at the 0.5% and 99.5% quantiles."""
    clipped = np.clip(residuals, *np.quantile(residuals, [0.005, 0.995]))
    centred = clipped - clipped.mean()
    scaled: Floats = centred / magnitude(centred)
    return scaled


def _z_score(grouping: Grouping, known: Mask, values: Floats) -> float:
    """The sum of products of residuals within groups, over its standard error for independent rows."""
    codes = grouping.codes[known]
    sizes, sums, squares, fourths = (
        np.bincount(codes, values**power, grouping.count).astype(float) for power in (0, 1, 2, 4)
    )
    products = sums**2 - squares
    total, variance = products.sum(), 2 * (squares**2 - fourths).sum()
    if total < (_MIN_DESIGN_EFFECT - 1) * squares.sum() or variance <= 0:
        return 0.0
    # Bias in one or two groups, or along a column's values, is a weak spot rather than a sign of groups.
    if np.sort(products)[-2:].sum() > 0.75 * total:
        return 0.0
    within = total / (sizes @ (sizes - 1))
    if any(
        _between_adjacent(grouping.codes, order, sizes, sums) > within / 2 for order in grouping.ordered_by
    ):
        return 0.0
    return float(total / np.sqrt(variance))


def _between_adjacent(codes: Positions, values: Floats, sizes: Floats, sums: Floats) -> float:
    """The covariance of residuals between groups that are next to each other in a column's order."""
    of_group = np.empty(len(sizes))
    of_group[codes] = values
    order = np.argsort(of_group, kind="stable")
    sizes, sums = sizes[order], sums[order]
    return float(sums[1:] @ sums[:-1]) / max(float(sizes[1:] @ sizes[:-1]), 1)
