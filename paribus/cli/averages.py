"""What the model does on average, as text for people and as JSON for programs."""

from typing import Any

from paribus.cli.text import wrapped
from paribus.explain_core.contributions.wording import written
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.utils.errors import ModelError
from paribus.explain_core.utils.formatting import exact_text

_VARIABLES, _POINTS = 6, 21


def averages_text(explainer: Explainer) -> str:
    try:
        found = explainer.mean_contributions()
    except ModelError as error:
        return wrapped(str(error))
    sizes = [
        f"{found.labels[name]} {written(found.target, size).removeprefix('+')}"
        for name, size in list(found.sizes.items())[:_VARIABLES]
    ]
    return wrapped(f"By mean absolute contribution: {', '.join(sizes)}.")


def averages_json(explainer: Explainer) -> dict[str, Any]:
    """All variables by rank, and the first ones' average profiles. None if the model refuses their rows."""
    try:
        sizes = explainer.mean_contributions().sizes
        curves = explainer.average_profile(list(sizes)[:_VARIABLES], grid_points=_POINTS).curves
    except ModelError:
        return {"mean_contributions": None, "average_profiles": None}
    profiles = {
        str(name): {
            "method": curve.method,
            "tied_to": curve.tied_to,
            "values": curve.grid.codes.tolist()
            if curve.grid.column.kind == "number"
            else [exact_text(value) or None for value in curve.grid.values],
            "predictions": curve.predictions.tolist(),
        }
        for name, curve in curves.items()
    }
    return {
        "mean_contributions": {str(name): size for name, size in sizes.items()},
        "average_profiles": profiles,
    }
