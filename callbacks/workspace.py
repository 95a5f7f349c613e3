"""What the server remembers about one review. All of it can be computed again from a link."""

import hashlib
from collections.abc import Collection, Hashable
from functools import partial
from threading import BoundedSemaphore
from typing import Any, Self, cast

from pandas.util import hash_pandas_object

from paribus.callbacks.review import Review
from paribus.explain_core.data.argument_types import Reference
from paribus.explain_core.explainer import Explainer, contexts_of
from paribus.explain_core.utils.caching import Cache, lazy
from paribus.explain_core.utils.errors import ParibusError

_MAX_HASHED_CELLS = 1_000_000
#: Enough for the cards of a row and of those on either side, twice over.
_MAX_RENDERED = 96


class Workspace:
    def __init__(self, review: Review) -> None:
        self.review = review
        self.models = dict(zip(review.labels, review.explainers, strict=True))
        self.results: Cache[Any] = Cache(128)
        self.rendered: Cache[Any] = Cache(_MAX_RENDERED)
        #: Which of those are complete. Looking in `rendered` would wait for one that is not.
        self.finished: Cache[bool] = Cache(_MAX_RENDERED)
        #: How long each card last took, by model.
        self.seconds: dict[Hashable, float] = {}
        #: The threads that are rendering a card.
        self.rendering: set[int] = set()
        #: Limits the threads that render one slow card for one model, by the same keys.
        self.slow_slots: dict[Hashable, BoundedSemaphore] = {}
        self._variants: Cache[Explainer] = Cache(32)

    @lazy
    def fingerprint(self) -> str:
        """Changes with the models and the data, and is the same in every worker."""
        review = self.review
        digest = hashlib.blake2s(repr((review.title, review.labels, review.notes)).encode(errors="replace"))
        for context in contexts_of(review.explainers):
            data, y = context.table.data, context.y
            step = data.size // _MAX_HASHED_CELLS + 1
            about = (context.predictor.fingerprint, context.reference, context.table.names, len(data))
            digest.update(repr(about).encode(errors="replace"))
            for values in [data] if y is None else [data, y.to_frame()]:
                digest.update(hash_pandas_object(values.iloc[::step]).to_numpy().tobytes())
        return digest.hexdigest()

    def postponing_walks(self) -> Self:
        """For a server: the first page must not wait for the tree walk's compiler."""
        for explainer in self.review.explainers:
            explainer.context.predictor.postpone_walk()
        return self

    def explainer(
        self,
        label: str,
        target_class: str | None,
        reference: str | None,
        independent: bool = False,
        kept: Collection[str] = (),
    ) -> Explainer:
        """A model, for one class. `reference` counts only if the explainer was made without one."""
        explainer = self.models[label]
        if independent := independent and explainer.context.given_sampling.detects_groups:
            explainer = self._variants.get(label, explainer.with_independent_rows)
        keepable = explainer.context.keepable_relations if kept else {}
        if totals := tuple(name for name in keepable if str(name) in kept):
            explainer = self._variants.get((label, independent, totals), partial(explainer.keeping, totals))
        if not explainer.context.awaits_reference:
            reference = None

        def variant() -> Explainer:
            chosen = explainer.for_class(target_class) if target_class is not None else explainer
            if chosen.context.target == explainer.context.target:
                chosen = explainer
            if reference is not None:
                chosen = chosen.with_reference(cast(Reference, reference))
            return chosen.with_label(label) if chosen.label != label else chosen

        return self._variants.get((label, target_class, reference, independent, totals), variant)

    @lazy
    def with_trees(self) -> set[str]:
        """The models that can measure proximity."""
        labels = set()
        for label, explainer in self.models.items():
            predictor = explainer.context.predictor
            try:
                predictor.leaves(predictor.usable_table.data.iloc[:1])
            except ParibusError:
                continue
            labels.add(label)
        return labels

    @lazy
    def walks_requested(self) -> bool:
        """Reading this starts loading the tree walks, once."""
        for explainer in self.review.explainers:
            explainer.context.predictor.load_walk()
        return True
