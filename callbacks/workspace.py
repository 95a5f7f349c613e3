"""What the server remembers about one review. All of it can be computed again from a link."""

from collections.abc import Hashable
from typing import Any, Self

from paribus.callbacks.review import Review
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.utils.caching import Cache, lazy
from paribus.explain_core.utils.errors import ParibusError


class Workspace:
    def __init__(self, review: Review) -> None:
        self.review = review
        self.models = dict(zip(review.labels, review.explainers, strict=True))
        self.results: Cache[Any] = Cache(64)
        self.rendered: Cache[Any] = Cache(48)
        #: How long each card last took, by model.
        self.seconds: dict[Hashable, float] = {}
        self._variants: Cache[Explainer] = Cache(32)

    def postponing_walks(self) -> Self:
        """For a server: the first page must not wait for the tree walk's compiler."""
        for explainer in self.review.explainers:
            explainer.context.predictor.postpone_walk()
        return self

    def explainer(self, label: str, target_class: str | None, reference: str | None) -> Explainer:
        """A model, for one class. `reference` counts only if the explainer was made without one."""
        explainer = self.models[label]
        if not explainer.context.awaits_reference:
            reference = None

        def variant() -> Explainer:
            chosen = explainer.for_class(target_class) if target_class is not None else explainer
            if chosen.context.target == explainer.context.target:
                chosen = explainer
            if reference is not None:
                chosen = chosen.with_reference(reference)
            return chosen.with_label(label) if chosen.label != label else chosen

        return self._variants.get((label, target_class, reference), variant)

    @lazy
    def with_trees(self) -> set[str]:
        """The models that can measure proximity."""
        labels = set()
        for label, explainer in self.models.items():
            try:
                explainer.context.predictor.adapter.leaves(explainer.context.table.data.iloc[:1])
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
