"""What the range means, in words for the page and the command line."""

from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.models.amounts import amount

Ends = tuple[float, float]


def describe_interval(here: Neighbourhoods, interval: Ends, mean_interval: Ends | None) -> str:
    """One sentence to put under the range of one observation."""
    target, sampling = here.context.target, here.context.sampling
    if target.is_probability:
        sentence = "This case's true probability lies in such a range 9 times in 10"
    elif sampling.exposure is not None:
        sentence = (
            "Outcomes per unit of exposure lie in such a range 9 times in 10 (less often over a short one)"
        )
    else:
        is_later = sampling.time is not None and here.observations.positions[0] < 0
        sentence = f"{'A later' if is_later else 'The'} outcome lies in such a range 9 times in 10"
    if mean_interval:
        low, high = (amount(target, end) for end in mean_interval)
        sentence += f", and the average for such cases is likely {low} to {high}"
    if way := _direction(here, mean_interval or interval):
        sentence += f"; similar rows turned out {way} than predicted"
    return f"{sentence}."


def _direction(here: Neighbourhoods, ends: Ends) -> str | None:
    """Only where the range excludes the prediction, and the neighbours' mean residual is on the same side."""
    prediction = here.predictions[0]
    if ends[0] <= prediction <= ends[1]:
        return None
    rows, weights = here.independent.rows[0], here.context.sampling.weights
    total = (here.context.residuals.differences[rows] * (1 if weights is None else weights[rows])).sum()
    if prediction < ends[0]:
        return "higher" if total > 0 else None
    return "lower" if total < 0 else None
