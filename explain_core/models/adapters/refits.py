"""Fits a copy of a scikit-learn model again, with weights and options handed down to its estimator."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from paribus.explain_core.models.adapters.traits import all_parts
from paribus.explain_core.models.pipelines import is_a, is_sampler
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ModelError


def rate_weights(weights: Floats | None, exposure: Floats | None) -> Floats | None:
    """The weights for outcomes per unit of exposure. Under Poisson loss, they equal an offset."""
    given = [np.asarray(factor, dtype=float) for factor in (weights, exposure) if factor is not None]
    return np.prod(given, axis=0) if given else None


def takes_no_weights(name: str) -> ModelError:
    return ModelError(f"{name} takes no sample weights, so it can't be refitted with weights or exposure.")


def seeded(unfitted: Any) -> Any:
    """The model with a seed wherever it had none."""
    settings = unfitted.get_params()
    for splitter in settings.values():  # a clone has its own copies of these
        if getattr(splitter, "random_state", 0) is None and hasattr(splitter, "get_n_splits"):
            splitter.random_state = 0
    unseeded = [key for key, value in settings.items() if key.endswith("random_state") and value is None]
    return unfitted.set_params(**dict.fromkeys(unseeded, 0)) if unseeded else unfitted


def fit(model: Any, table: Any, y: Any, weights: Floats | None, options: Mapping[str, Any]) -> None:
    """Fit an unfitted model, whether or not the user has switched metadata routing on.

    `options` are for the `fit` of the estimator at the end of its pipelines.
    """
    from sklearn import config_context

    core, prefix = model, ""
    while is_a(core, "Pipeline", "TransformedTargetRegressor"):
        name, core = core.steps[-1] if is_a(core, "Pipeline") else ("", core.regressor)
        prefix += f"{name}__" if name else ""
    routed = False
    if weights is not None:
        options = {**options, "sample_weight": weights}
        routed = _needs_routing(model, core)
    with config_context(enable_metadata_routing=routed), _forest_settings(core, len(y)):
        if routed:
            _request(model, core, options)
        model.fit(table, y, **{("" if routed else prefix) + key: value for key, value in options.items()})


@contextmanager
def _forest_settings(core: Any, rows: int) -> Iterator[None]:
    """A forest grows the same trees on all cores as on one, and draws no more rows than the refit has."""
    if not is_a(core, "BaseForest"):
        yield
        return
    if isinstance(core.max_samples, int):
        core.max_samples = min(core.max_samples, rows)
    own, core.n_jobs = core.n_jobs, core.n_jobs or -1
    yield
    core.n_jobs = own  # threads would add the trees' answers in any order


def _needs_routing(model: Any, core: Any) -> bool:
    """Whether the weights have to go further than to the `fit` of `core`. Refuses if they can't get there."""
    parts = list(all_parts(model))
    if sampler := next(filter(is_sampler, parts), None):
        raise takes_no_weights(type(sampler).__name__)
    inner = [part for part in all_parts(core) if part is not core and hasattr(part, "fit")]
    if not inner and not _takes_weights(core):
        raise takes_no_weights(type(core).__name__)
    nested = any(is_a(part, "Pipeline", "TransformedTargetRegressor") for part in inner)
    return nested or not _takes_weights(core) or any(map(_asks_for_weights, parts))


def _takes_weights(part: Any) -> bool:
    from sklearn.utils.validation import has_fit_parameter

    passes_them_on = is_a(
        part, "VotingClassifier", "VotingRegressor", "StackingClassifier", "StackingRegressor"
    )
    return passes_them_on or bool(has_fit_parameter(part, "sample_weight"))


def _asks_for_weights(part: Any) -> bool:
    """Whether this is a transformer on which the user called `set_fit_request(sample_weight=True)`."""
    is_transformer = hasattr(part, "set_fit_request") and not hasattr(part, "predict")
    return is_transformer and bool(part.get_metadata_routing().consumes("fit", ["sample_weight"]))


def _request(model: Any, core: Any, options: Mapping[str, Any]) -> None:
    """Say which parts get the options. Routing refuses a part that could take one but has not said so."""
    for part in all_parts(model):
        if hasattr(part, "set_fit_request") and _takes_weights(part):
            wanted = hasattr(part, "predict") or _asks_for_weights(part)
            part.set_fit_request(**dict.fromkeys(options if part is core else ["sample_weight"], wanted))
        elif hasattr(part, "predict") and not any(hasattr(p, "fit") for p in list(all_parts(part))[1:]):
            raise takes_no_weights(type(part).__name__)
