"""From sums of leaves to predictions: base scores, averaging, classes and link functions."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from paribus.explain_core.models.links import LINKS, sigmoid
from paribus.explain_core.models.trees.anatomy import UnsupportedError
from paribus.explain_core.models.trees.nodes import Nodes, flatten
from paribus.explain_core.utils.arrays import Floats, Positions

#: About half a millisecond of work, which pays for starting a thread.
WALKS_PER_THREAD = 4_000
#: A walk down a deeper tree counts as several.
_USUAL_DEPTH = 8
_MAX_ROWS_BY_TREES = 128


def on_cores(work: Callable[[slice], None], rows: int, most_threads: int) -> None:
    """Share the rows, or the trees, out among threads, this one included."""
    threads = max(1, min(most_threads, rows, os.cpu_count() or 1))
    first, *others = (slice(rows * at // threads, rows * (at + 1) // threads) for at in range(threads))
    with ThreadPoolExecutor(threads) as pool:
        running = [pool.submit(work, part) for part in others]
        work(first)
    for future in running:
        future.result()


class Sweep(NamedTuple):
    """Rows and grids as the trees read them. The kernel describes the fields."""

    rows: Floats
    variable: Positions
    shift: Positions
    starts: Positions
    values: Floats


@dataclass(frozen=True)
class Ensemble:
    nodes: Nodes
    tree_class: Positions
    """The class that each tree adds to, or -1 for all of them."""
    base: Floats
    averaged: bool
    link: str
    slope: float
    adds_in_single_precision: bool

    @classmethod
    def from_treelite(cls, model: Any) -> Self:
        field = model.get_header_accessor().get_field
        # Where XGBoost's own answer is the likeliest class, predict_proba gives the softmax.
        link = field("postprocessor").replace("max_index", "softmax")
        if len(field("num_class")) != 1 or link not in {*LINKS, "softmax"}:
            raise UnsupportedError("several targets, or an unknown link function")
        return cls(
            nodes=flatten(model),
            tree_class=field("class_id").copy(),
            base=field("base_scores").copy(),
            averaged=bool(field("average_tree_output")[0]),
            link=link,
            slope=float(field("sigmoid_alpha")[0]) if LINKS.get(link) is sigmoid else 1.0,
            adds_in_single_precision=model.output_type == "float32",
        )

    def predict(self, sweep: Sweep, output: int) -> Floats:
        """One line per row: its prediction at every grid point, and last its own."""
        margin = self.margin(sweep, output)
        with np.errstate(over="ignore"):
            if self.link != "softmax":
                return LINKS[self.link](margin)
            others = (other for other in range(len(self.base)) if other != output)
            return np.asarray(1 / sum((np.exp(self.margin(sweep, other) - margin) for other in others), 1.0))

    def trees_of(self, output: int) -> tuple[Positions, Positions, float]:
        """The trees that add to an output, its leaves, and how far one unit of a leaf moves its margin."""
        nodes, trees = self.nodes, np.flatnonzero((self.tree_class == output) | (self.tree_class < 0))
        step = nodes.unit * self.slope / (len(trees) if self.averaged else 1)
        return trees, nodes.leaves[output if len(nodes.leaves) > 1 else 0], step

    def margin(self, sweep: Sweep, output: int) -> Floats:
        """As `predict`, before the link function."""
        from paribus.explain_core.models.trees.kernel import walk

        trees, leaves, step = self.trees_of(output)
        nodes, roots = self.nodes, self.nodes.roots[trees]
        sizes = int(nodes.sizes.max()), nodes.depth
        sums = np.zeros((len(sweep.rows), sweep.starts[-1] + 1), np.int64)
        # Rows travel in groups, so a few rows share out the trees instead.
        by_trees, parts = len(sums) <= _MAX_ROWS_BY_TREES, []

        def walk_some(some: slice) -> None:
            if not by_trees:
                walk(
                    nodes.splits,
                    nodes.listed,
                    roots,
                    leaves,
                    *sizes,
                    sweep.rows[some],
                    *sweep[1:],
                    sums[some],
                )
                return
            part = np.zeros_like(sums) if some.start else sums
            walk(nodes.splits, nodes.listed, roots[some], leaves, *sizes, *sweep, part)
            parts.extend([part] if some.start else [])

        walks = len(sums) * len(roots) * max(1, nodes.depth // _USUAL_DEPTH)
        # With its own sums, a thread must also have more to walk than to add up.
        threads = min(walks // WALKS_PER_THREAD, 1 + 10 * walks // sums.size if by_trees else walks)
        on_cores(walk_some, len(roots) if by_trees else len(sums), threads)
        for part in parts:
            sums += part
        margin = sums * step
        margin += self.base[output] * self.slope
        return margin
