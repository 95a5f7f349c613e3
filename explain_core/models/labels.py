"""Matches the labels in the outcomes with the classes of a model."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.data.columns.spelling import meaning, natural_order
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ParibusError, listing

#: Gives some outcomes, and the model's outputs for their rows.
Sample = Callable[[], tuple[pd.Series, Floats]]

# A one-sided p-value of about 0.001.
_CONVINCING_Z = 3.1


def in_users_words(
    classes: Sequence[Any], seen: Sequence[Any], sample: Sample, headings: bool
) -> tuple[Any, ...]:
    """The outcomes' label for each of the model's classes. `headings` may be any text, such as "p_yes"."""
    place = {meaning(label): at for at, label in enumerate(classes)} | {c: at for at, c in enumerate(classes)}
    found = [place.get(label, place.get(meaning(label))) for label in seen]
    words = {at: label for at, label in zip(found, seen, strict=True) if at is not None}
    if len(words) == len(seen):
        return tuple(_preferred(words.get(at, label), label) for at, label in enumerate(classes))
    unknown = [label for label, at in zip(seen, found, strict=True) if at is None] or seen
    problem = f"The outcomes include {listing(unknown)}, but the model's classes are {listing(classes)}."
    are_codes = list(classes) in (list(range(len(classes))), [-1, 1])
    if not (are_codes or headings) or len(seen) != len(classes):
        raise ParibusError(problem)
    if matched := as_predicted(seen, sample):
        return matched
    raise ParibusError(
        f"{problem} Its predictions don't show clearly which is which, so give y as the model's own classes."
    )


def _preferred(users: Any, models: Any) -> Any:
    """The user's word, except that 1.0 is just how a column with missing values holds the class 1."""
    return models if isinstance(users, float) and type(models) is int else users


def for_unnamed_outputs(y: pd.Series, seen: Sequence[Any], sample: Sample) -> tuple[Any, ...] | None:
    """The classes of a function's outputs: sorted, as in scikit-learn. None if that is in doubt."""
    if not isinstance(y.dtype, pd.CategoricalDtype):
        return tuple(seen)
    # Whoever gave the categories another order may have written the function in that order too.
    declared = [label for label in y.dtype.categories.tolist() if label in seen]
    return tuple(seen) if declared == list(seen) else as_predicted(seen, sample)


def distinct(y: pd.Series, most: int = 1001) -> tuple[Any, ...]:
    """The labels that occur, sorted. At most `most`: any more, and the outcomes are amounts."""
    labels = y.iloc[: 5 * most].dropna().unique()
    labels = labels if len(labels) >= most else y.dropna().unique()
    return tuple(sorted(labels[:most].tolist(), key=natural_order))


def as_predicted(labels: Sequence[Any], sample: Sample) -> tuple[Any, ...] | None:
    """The label of each output, if each label's rows rank significantly highest on their own output."""
    y, outputs = sample()
    outputs = outputs if outputs.shape[1] > 1 else np.column_stack([-outputs, outputs])
    ranks = pd.DataFrame(outputs).rank().to_numpy()
    ranks = (ranks - ranks.mean(axis=0)) / np.maximum(ranks.std(axis=0, ddof=1), 1e-9)
    member = np.array([y.isin([label]).to_numpy() for label in labels])
    sizes = member.sum(axis=1, keepdims=True)
    # The rank-sum statistic of each label's rows against the others, on each output.
    z = member @ ranks / np.sqrt(sizes * (len(y) - sizes) / len(y))
    best = z.argmax(axis=1)
    if len(set(best)) < len(labels) or z.max(axis=1).min() < _CONVINCING_Z:
        return None
    return tuple(labels[at] for at in np.argsort(best))
