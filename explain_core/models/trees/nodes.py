"""Flatten a treelite model into the arrays that the kernel walks."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from paribus.explain_core.models.trees.anatomy import UnsupportedError
from paribus.explain_core.utils.arrays import Floats, Mask, Objects, Positions

# A value goes to child[0] if it is at most the threshold. A negative child is the complement of a leaf's
# number. In a categorical split, the "threshold" is where its levels start in `Nodes.listed`.
NODE = np.dtype(
    [
        ("threshold", np.float64),
        ("feature", np.uint32),
        ("child", np.int32, (2,)),
        ("missing_side", np.uint8),
        ("categorical", np.bool_),
    ],
    align=True,
)

# From treelite's serialisation format, version 4.
_LEAF, _CATEGORICAL = 0, 2
_LESS, _LESS_OR_EQUAL = 2, 3


@dataclass(frozen=True)
class Nodes:
    """All trees of a model, end to end."""

    splits: Objects
    listed: Positions
    """For each categorical split, a number of bits, then those bits: set for the levels that go left."""
    roots: Positions
    leaves: Positions
    """One row, or one per class where leaves hold vectors, in whole multiples of `unit`.

    Whole numbers add up exactly in any order, so the kernel can add a leaf and subtract it again.
    """
    unit: float

    @cached_property
    def depth(self) -> int:
        """The most splits on the way to any leaf."""
        depth, level = 0, self.roots
        while len(level := level[level >= 0]):
            depth, level = depth + 1, self.splits["child"][level].ravel()
        return depth

    @cached_property
    def sizes(self) -> Positions:
        """How many splits each tree has. They follow its root in `splits`."""
        sizes, grown = np.zeros(len(self.roots), np.int64), self.roots >= 0
        sizes[grown] = np.diff(self.roots[grown], append=len(self.splits))
        return sizes


def flatten(model: Any) -> Nodes:
    trees = [model.get_tree_accessor(tree) for tree in range(model.num_tree)]

    def field(name: str) -> Objects:
        return np.concatenate([tree.get_field(name) for tree in trees])

    def positions(name: str, within: str) -> Positions:
        """A field that points into another field of its own tree, made to point into all trees' together."""
        lengths = [len(tree.get_field(within)) for tree in trees]
        return np.asarray(field(name).astype(np.int64) + np.repeat(np.cumsum(lengths) - lengths, sizes))

    sizes = [len(tree.get_field("node_type")) for tree in trees]
    kind = field("node_type")
    is_leaf = kind == _LEAF
    inner = np.flatnonzero(~is_leaf)
    leaves_so_far = np.cumsum(is_leaf)
    number = np.where(is_leaf, -leaves_so_far, np.arange(len(kind)) - leaves_so_far)

    splits = np.zeros(len(inner), NODE)
    splits["feature"] = field("split_index")[inner]
    splits["missing_side"] = field("default_left")[inner] == 0
    splits["categorical"] = categorical = kind[inner] == _CATEGORICAL
    for side, name in enumerate(["cleft", "cright"]):
        splits["child"][:, side] = number[positions(name, "node_type")[inner]]
    splits["threshold"] = _thresholds(field("threshold")[inner], field("cmp")[inner], categorical)

    listed: Positions = np.zeros(0, np.uint32)
    if categorical.any():
        begin, end = (positions(f"category_list_{edge}", "category_list") for edge in ("begin", "end"))
        chosen = inner[categorical]
        listed, splits["threshold"][categorical] = pack_levels(
            field("category_list"), begin[chosen], end[chosen]
        )
        mirrored = categorical & (field("category_list_right_child")[inner] != 0)
        splits["child"][mirrored] = splits["child"][mirrored, ::-1]
        splits["missing_side"][mirrored] ^= 1

    width = int(model.get_header_accessor().get_field("leaf_vector_shape").prod())
    if len(vectors := field("leaf_vector")):
        leaves = vectors[positions("leaf_vector_begin", "leaf_vector")[is_leaf] + np.arange(width)[:, None]]
    else:
        leaves = field("leaf_value")[None, is_leaf]
    roots = number[np.cumsum(sizes) - sizes]
    return Nodes(splits, listed, roots, *as_whole_numbers(leaves.astype(np.float64), len(trees)))


def _thresholds(thresholds: Floats, comparisons: Positions, categorical: Mask) -> Floats:
    """The largest value that goes left."""
    strict = comparisons == _LESS
    if not (strict | (comparisons == _LESS_OR_EQUAL) | categorical).all():
        raise UnsupportedError("an unknown kind of split")
    thresholds = thresholds.astype(np.float64)
    return np.nextafter(thresholds, -np.inf, out=thresholds, where=strict)


def pack_levels(levels: Positions, begin: Positions, end: Positions) -> tuple[Positions, Positions]:
    """Pack each levels[begin:end] as `Nodes.listed` describes, and say where each starts."""
    counts = end - begin
    split = np.repeat(np.arange(len(begin)), counts)
    levels = levels[np.arange(len(split)) + (begin - (np.cumsum(counts) - counts))[split]]
    words = np.zeros(len(begin), np.int64)
    np.maximum.at(words, split, levels // 32 + 1)
    starts = np.cumsum(words + 1) - (words + 1)
    listed = np.zeros(starts[-1] + words[-1] + 1, np.uint32)
    listed[starts] = words * 32
    np.bitwise_or.at(listed, starts[split] + 1 + levels // 32, np.uint32(1) << levels % 32)
    return listed, starts


def as_whole_numbers(leaves: Floats, trees: int) -> tuple[Positions, float]:
    """The finest unit in which no sum of leaves, nor a difference of sums, overflows 64 bits."""
    bound = np.abs(leaves).max() * trees
    if not np.isfinite(bound):
        raise UnsupportedError("a leaf is not finite")
    unit = float(np.ldexp(1.0, np.frexp(bound)[1] - 61))
    return np.rint(leaves / unit).astype(np.int64, order="C"), unit
