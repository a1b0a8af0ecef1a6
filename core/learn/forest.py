"""Ensembles of predictive clustering trees (Dimitrovski, Kocev, Loskovska and Džeroski, 2011)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from diatomgui.core.errors import InputError
from diatomgui.core.learn import matrices, pct_kernels
from diatomgui.core.learn.hierarchy import Hierarchy, Path, row_paths
from diatomgui.core.learn.trees import Trees
from diatomgui.core.progress import Progress, each, silent

METHODS = ("random_forest", "bagging", "extra_trees")


def dense_ranks(columns: np.ndarray) -> np.ndarray:
    """Each value's place among the distinct values of its feature."""
    ranks = np.empty(columns.shape, np.uint32)
    for column, out in zip(columns, ranks, strict=True):
        order = np.argsort(column)
        ordered = column[order]
        out[order[0]] = 0
        out[order[1:]] = np.cumsum(ordered[1:] > ordered[:-1])
    return ranks


@dataclass(eq=False)
class PCTEnsemble:
    """Unpruned trees that predict a probability for every node of a label hierarchy.

    `max_features` is a share (rounded up) or a count, drawn at each node; bagging uses them all.
    A label node at depth `d` weighs `w0 ** d`. Each side of a split needs `min_leaf_weight`: by
    default 2, as in CLUS, and 1 for extra trees. `bootstrap` defaults to all but extra trees, so one
    plain tree is `PCTEnsemble(1, "bagging", bootstrap=False)`. `oob` sets `oob_proba_` and
    `oob_score_`, from the trees that did not draw each row.
    """

    n_trees: int = 100
    method: str = "random_forest"
    max_features: float = 0.1
    seed: int = 0
    n_jobs: int = 1
    w0: float = 0.75
    min_leaf_weight: float | None = None
    bootstrap: bool | None = None
    oob: bool = False

    def fit(
        self, X: Any, paths: Sequence[Any], sample_weight: Any = None, progress: Progress = silent
    ) -> "PCTEnsemble":
        """`paths` has a tuple per row, root first, or a list of tuples. NaN in `X` is missing."""
        X = matrices.feature_matrix(X)
        matrices.check_labels(X, paths)
        extra = self.method == "extra_trees"
        bootstrap = not extra if self.bootstrap is None else self.bootstrap
        least = (1.0 if extra else 2.0) if self.min_leaf_weight is None else self.min_leaf_weight
        self._check_settings(bootstrap, least)
        tries, weights = self._tries(X.shape[1]), _row_weights(sample_weight, len(X))
        labels = [row_paths(label) for label in paths]
        hierarchy = Hierarchy(path for row in labels for path in row)
        offsets, members = hierarchy.members(labels)
        columns = X.T.copy()
        ranks = np.empty((0, 0), np.uint32) if extra else dense_ranks(columns)
        gaps, node_weight = np.isnan(columns).any(1), float(self.w0) ** hierarchy.depth
        drawable = np.flatnonzero(weights)
        shuffle = tries < X.shape[1] or self.n_trees > 1  # in bagging, it breaks ties at random

        def grow(seed: np.random.SeedSequence) -> tuple[Trees, np.ndarray, np.ndarray]:
            rng, drawn = np.random.default_rng(seed), weights
            if bootstrap:
                drawn = weights * np.bincount(rng.choice(drawable, len(drawable)), minlength=len(X))
            *arrays, gains = pct_kernels.grow(
                columns, ranks, gaps, offsets, members, node_weight, drawn,
                tries, least * (1 - 1e-9), extra, shuffle, int(rng.integers(2**62)),
            )  # fmt: skip
            return Trees(np.zeros(1, np.int32), *arrays), gains, drawn == 0

        seeds = np.random.SeedSequence(self.seed).spawn(self.n_trees)
        trees, gains, left_out = zip(
            *each(grow, seeds, matrices.thread_count(self.n_jobs), progress), strict=True
        )
        self._adopt(hierarchy, Trees.joined(trees), X.shape[1])
        self.feature_importances_ = np.sum(gains, 0) / (np.sum(gains) or 1)
        if self.oob:
            self._score_out_of_bag(X, labels, trees, left_out)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """`(rows, len(nodes_))`; a child never scores above its parent."""
        if not hasattr(self, "trees_"):
            raise InputError("the ensemble is not fitted yet")
        X = matrices.feature_matrix(X, self.n_features_in_)
        votes = self.trees_.votes(X, len(self.nodes_))
        votes /= len(self.trees_.roots)
        return np.minimum(votes, 1, out=votes)

    def predict(self, X: Any) -> list[Path]:
        """The most probable label of each row."""
        return self._most_probable(self.predict_proba(X))

    def arrays(self) -> dict[str, np.ndarray]:
        return self.trees_._asdict()

    @classmethod
    def restored(
        cls, arrays: dict[str, np.ndarray], paths: list[Path], width: int
    ) -> "PCTEnsemble":
        """The fitted ensemble from its `arrays()` and the labels that it was fitted on."""
        ensemble, hierarchy = cls(), Hierarchy(paths)
        ensemble._adopt(hierarchy, Trees.checked(arrays, width, len(hierarchy.nodes)), width)
        return ensemble

    def _adopt(self, hierarchy: Hierarchy, trees: Trees, width: int) -> None:
        self.hierarchy_, self.nodes_ = hierarchy, hierarchy.nodes
        self.trees_, self.n_features_in_ = trees, width

    def _most_probable(self, proba: np.ndarray) -> list[Path]:
        return [self.nodes_[i] for i in self.hierarchy_.own_share(proba).argmax(1)]

    def _check_settings(self, bootstrap: bool, least: float) -> None:
        if self.method not in METHODS:
            raise InputError(f"method must be one of {', '.join(METHODS)}, not {self.method!r}")
        if self.n_trees < 1 or not 0 < self.w0 < math.inf or not least > 0:
            raise InputError("n_trees, w0 and min_leaf_weight must be above zero")
        if self.oob and not bootstrap:
            raise InputError("out-of-bag estimates need bootstrap=True")

    def _tries(self, width: int) -> int:
        is_count = isinstance(self.max_features, int | np.integer)
        if not 0 < self.max_features <= (width if is_count else 1):
            raise InputError(f"max_features must be a share up to 1.0 or a count up to {width}")
        if self.method == "bagging":
            return width
        return (
            int(self.max_features)
            if is_count
            else max(math.ceil(self.max_features * width - 1e-9), 1)
        )

    def _score_out_of_bag(
        self,
        X: np.ndarray,
        labels: list[list[Path]],
        trees: Sequence[Trees],
        left_out: Sequence[np.ndarray],
    ) -> None:
        votes, voters = np.zeros((len(X), len(self.nodes_))), np.sum(left_out, 0)
        for tree, rows in zip(trees, left_out, strict=True):
            votes[rows] += tree.votes(X[rows], len(self.nodes_))
        self.oob_proba_ = votes / np.where(voters, voters, np.nan)[:, None]
        guesses = self._most_probable(votes)
        right = [guesses[row] in labels[row] for row in np.flatnonzero(voters)]
        self.oob_score_ = float(np.mean(right)) if right else math.nan


def _row_weights(sample_weight: Any, rows: int) -> np.ndarray:
    weights = np.ones(rows) if sample_weight is None else np.array(sample_weight, np.float64)
    if (
        weights.shape != (rows,)
        or not ((weights >= 0) & (weights < 1e30)).all()
        or not weights.any()
    ):
        raise InputError("sample_weight needs a finite weight of 0 or more per row, not all 0")
    return weights
