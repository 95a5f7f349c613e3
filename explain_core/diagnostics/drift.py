"""Whether the level or the size of the errors changes over time."""

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.diagnostics.prediction_errors import prediction_errors
from paribus.explain_core.diagnostics.wording import differences, too_low_or_high
from paribus.explain_core.statistics.descriptive import mid_ranks
from paribus.explain_core.statistics.errors import PredictionErrors, QuantileErrors
from paribus.explain_core.statistics.errors.base import grouped_variance
from paribus.explain_core.statistics.mean_test import t_pvalue
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.formatting import percent

#: For each of four tests: level and size, each for a steady trend and for a recent change.
_ALPHA = 0.008
#: The least change that matters, as a share of the usual error.
_MIN_CHANGE = 0.2
_MIN_ROWS = 100
#: With this many distinct times, rows of the same time are a cluster, since one odd day is no drift.
_MIN_TIMES = 20


@once_per_context
def drift(context: Context) -> str | None:
    """A sentence on how the latest errors differ from earlier ones, or None if they don't clearly differ."""
    if context.given_sampling.time is None or context.why_no_evidence:
        return None
    errors, time = prediction_errors(context), context.given_sampling.time
    rows = errors.rows[~np.isnan(time[errors.rows])]
    _, moments, counts = np.unique(time[rows], return_inverse=True, return_counts=True)
    if len(rows) < _MIN_ROWS or len(counts) < 2:
        return None
    # From 0 to 1. Rows of the same time share a rank.
    ranks = mid_ranks(counts)[moments]
    is_late, is_early = ranks >= min(0.8, ranks.max()), ranks <= max(0.2, ranks.min())
    clusterings = [moments] * (len(counts) >= _MIN_TIMES) + (
        [] if errors.groups is None else [errors.groups[rows]]
    )

    def compared(values: Floats, usual: Floats) -> tuple[Positions, Positions] | None:
        """The latest rows and the earlier ones from which they clearly differ, if there are such."""
        for contrast, earlier in (ranks, is_early), (is_late * 1.0, ~is_late):
            before, now = (errors.ratio(values, usual, part) for part in (rows[earlier], rows[is_late]))
            if abs(now - before) >= _MIN_CHANGE and (
                _pvalue(errors.weights[rows] * [values[rows], usual[rows]], contrast, clusterings) < _ALPHA
            ):
                return rows[is_late], rows[earlier]
        return None

    sizes, findings = errors.sizes, []
    if parts := compared(errors.scores, errors.usual_scores):
        findings.append(_level_text(context, errors, *parts))
    if parts := compared(sizes, errors.usual):
        now, before = (errors.ratio(sizes, errors.usual, part) for part in parts)
        # Refits for early rows have few rows to learn from, so their errors shrink for no other reason.
        if now > before or errors.residuals.source != "out-of-fold":
            change = f"{abs(now / before - 1):.0%} " if before else ""
            findings.append(
                f"errors are {change}{'larger' if now > before else 'smaller'} than in earlier rows"
            )
    return f"Errors drift over time. In the latest rows, {'; and '.join(findings)}." if findings else None


def _pvalue(weighted: Floats, contrast: Floats, clusterings: list[Positions]) -> float:
    """For a link between the contrast and values over their usual size, by the most cautious variance."""

    values, usual = weighted / weighted[1].mean()
    excess, centred = values - values.mean() * usual, contrast - np.average(contrast, weights=usual)
    products = centred * excess
    # The pooled variance covers a period in which a rare outcome happens not to occur.
    variances = [(max(products @ products, np.mean(centred**2) * (excess @ excess)), len(excess) - 2.0)]
    variances += [grouped_variance(products - products.mean(), usual, each) for each in clusterings]
    return max(
        float(t_pvalue(products.sum() / np.sqrt(variance + 1e-12), freedom)) if freedom >= 1 else 1.0
        for variance, freedom in variances
    )


def _level_text(context: Context, errors: PredictionErrors, late: Positions, early: Positions) -> str:
    if isinstance(errors, QuantileErrors):
        now, before = (percent(float(errors.share_above(part))) for part in (late, early))
        return f"{now} of outcomes exceed their prediction, against {before} in earlier rows"
    means = [errors.test(part).effect for part in (late, early)]
    now, before = (
        f"{size} {too_low_or_high(mean)}"
        for size, mean in zip(differences(context.target, *np.abs(means)), means, strict=True)
    )
    return f"predictions run {now}, against {before} in earlier rows"
