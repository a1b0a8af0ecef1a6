"""Grown trees as flat arrays with sparse leaves, and compiled prediction from them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit, uint32, uint64

from diatomgui.core.learn import matrices

Array = np.ndarray
BLOCK = 2048  # rows that walk one tree together while it is in the cache
FIRST_LEVELS, LATER_LEVELS = 8, 3  # descended between two shortenings of the list


class Trees(NamedTuple):
    """A node's right child follows its left one. At a leaf, `feature` is -1 and `left` numbers it."""

    roots: Array
    feature: Array
    threshold: Array
    left: Array
    left_share: Array
    leaf_offsets: Array
    leaf_nodes: Array
    leaf_means: Array

    @classmethod
    def joined(cls, parts: Sequence["Trees"]) -> "Trees":
        roots, lefts, offsets = [], [], [np.zeros(1, np.int32)]
        nodes = leaves = entries = 0
        for part in parts:
            roots.append(part.roots + nodes)
            lefts.append(part.left + np.where(part.feature >= 0, nodes, leaves).astype(np.int32))
            offsets.append(part.leaf_offsets[1:] + entries)
            nodes += len(part.feature)
            leaves += len(part.leaf_offsets) - 1
            entries += len(part.leaf_nodes)
        plain = cls(*map(np.concatenate, zip(*parts, strict=True)))
        return plain._replace(
            roots=np.concatenate(roots),
            left=np.concatenate(lefts),
            leaf_offsets=np.concatenate(offsets),
        )

    @classmethod
    def checked(cls, arrays: dict[str, Array], width: int, outputs: int) -> "Trees":
        """Trees from stored arrays, which may be damaged."""
        feature = matrices.stored(arrays, "feature", np.int32, None)
        leaf_nodes = matrices.stored(arrays, "leaf_nodes", np.int32, None)
        trees = cls(
            matrices.stored(arrays, "roots", np.int32, None),
            feature,
            matrices.stored(arrays, "threshold", np.float32, len(feature)),
            matrices.stored(arrays, "left", np.int32, len(feature)),
            matrices.stored(arrays, "left_share", np.float32, len(feature)),
            matrices.stored(arrays, "leaf_offsets", np.int32, None),
            leaf_nodes,
            matrices.stored(arrays, "leaf_means", np.float32, len(leaf_nodes)),
        )
        matrices.check_trees(trees.roots, feature, trees.left, width)
        matrices.check_offsets(trees.leaf_offsets, len(leaf_nodes), "the list of leaves")
        leaves, shares = trees.left[feature < 0], np.r_[trees.leaf_means, trees.left_share]
        matrices.require(len(trees.roots) > 0, "it has no trees")
        matrices.require(
            ((leaves >= 0) & (leaves < len(trees.leaf_offsets) - 1)).all(), "a leaf is missing"
        )
        matrices.require(
            ((leaf_nodes >= 0) & (leaf_nodes < outputs)).all(), "a leaf names no label"
        )
        matrices.require(((shares >= 0) & (shares <= 1)).all(), "a share is out of range")
        return trees

    def votes(self, X: Array, outputs: int) -> Array:
        """The sum over the trees of the leaf that each row reaches."""
        total = np.zeros((len(X), outputs))
        _vote(X, total, *self)
        return total


@njit(nogil=True, cache=True)
def _vote(
    X: Array, total: Array, roots: Array, feature: Array, threshold: Array, left: Array,
    left_share: Array, leaf_offsets: Array, leaf_nodes: Array, leaf_means: Array,
) -> None:  # fmt: skip
    at, walking = np.empty(BLOCK, np.uint32), np.empty(BLOCK, np.uint32)
    complete, places = np.empty(BLOCK, np.uint32), np.empty(BLOCK, np.uint32)
    unfinished = np.empty(BLOCK, np.bool_)
    for first in range(0, len(X), BLOCK):
        block, sums, count = X[first : first + BLOCK], total[first : first + BLOCK], 0
        for i in range(len(block)):
            gaps = 0
            for value in block[i]:
                gaps += value != value
            if not gaps:
                complete[count] = i
                count += 1
                continue
            # A missing value sends the row down both branches, weighted as the training rows were.
            pending = [(np.int64(root), 1.0) for root in roots]
            while pending:
                node, share = pending.pop()
                if feature[node] < 0:
                    for e in range(leaf_offsets[left[node]], leaf_offsets[left[node] + 1]):
                        sums[i, leaf_nodes[e]] += share * leaf_means[e]
                elif np.isnan(block[i, feature[node]]):
                    pending.append((np.int64(left[node]), share * left_share[node]))
                    pending.append((np.int64(left[node] + 1), share * (1 - left_share[node])))
                else:
                    pending.append(
                        (left[node] + np.int64(block[i, feature[node]] > threshold[node]), share)
                    )
        # Complete rows descend together, so that no step waits on a mispredicted branch. One that
        # has reached its leaf stays there until the list is next shortened.
        for root in roots:
            for k in range(uint64(count)):
                walking[k], places[k] = complete[k], root
            active, levels = uint64(count), FIRST_LEVELS
            while active:
                for _ in range(levels):
                    for k in range(active):
                        here = places[k]
                        tested = feature[here]
                        beyond = block[walking[k], uint32(max(tested, 0))] > threshold[here]
                        inner = ~(tested >> 31)  # all bits, or none at a leaf
                        places[k] = here + ((left[here] + beyond - here) & inner)
                for k in range(active):
                    at[walking[k]], unfinished[k] = places[k], feature[places[k]] >= 0
                still = uint64(0)
                for k in range(active):
                    walking[still], places[still] = walking[k], places[k]
                    still += uint64(unfinished[k])
                active, levels = still, LATER_LEVELS
            for k in range(uint64(count)):
                row = complete[k]
                leaf = uint32(left[at[row]])
                for entry in range(
                    uint32(leaf_offsets[leaf]), uint32(leaf_offsets[leaf + uint32(1)])
                ):
                    sums[row, uint32(leaf_nodes[entry])] += leaf_means[entry]
