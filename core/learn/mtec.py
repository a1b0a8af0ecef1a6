"""Multi-task ensemble creation (Liu and Chen)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from diatomgui.core.errors import InputError
from diatomgui.core.learn import matrices, neighbour_kernels, selection_kernels, sorted_kernels
from diatomgui.core.learn.hierarchy import in_order
from diatomgui.core.progress import Progress, each, silent

BASES = ("c45", "knn")
ENSEMBLES = ("MTCF", "FMTFS", "WMTFS")
MOST_CLASSES = 20_000
Tree = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def related_classes(classes: list[Any]) -> np.ndarray:
    """Whether two classes are the same, or one is a path that continues the other."""
    index = {label: i for i, label in enumerate(classes)}
    related = np.eye(len(classes), dtype=bool)
    for i, label in enumerate(classes):
        for depth in range(1, len(label) if isinstance(label, tuple) else 0):
            if (ancestor := index.get(label[:depth])) is not None:
                related[i, ancestor] = related[ancestor, i] = True
    return related


@dataclass(eq=False)
class MTEC:
    """Three ensembles of one-against-the-rest classifiers, fused by majority vote.

    Each class's classifier sees all features (MTCF), those that CFS picks for it (FMTFS), or those in
    Prism's rules for it (WMTFS). `base` is C4.5 or five nearest neighbours; `scale` maps each feature
    to 0..1 for the neighbours. Labels may be paths: a row labelled only to genus is then left out of
    the tasks of that genus's species, and the other way round. NaN takes the feature's median.
    """

    base: str = "c45"
    scale: bool = True
    n_jobs: int = 1

    def fit(self, X: Any, labels: Sequence[Any], progress: Progress = silent) -> "MTEC":
        if self.base not in BASES:
            raise InputError(f"base must be one of {', '.join(BASES)}, not {self.base!r}")
        X = matrices.feature_matrix(X)
        matrices.check_labels(X, labels)
        labels = labels.tolist() if isinstance(labels, np.ndarray) else labels
        classes = in_order(labels)
        if len(classes) > MOST_CLASSES:
            raise InputError(f"there are {len(classes):,} classes; the limit is {MOST_CLASSES:,}")
        index = {label: i for i, label in enumerate(classes)}
        y = np.array([index[label] for label in labels], np.int32)
        by_class = np.argsort(y, kind="stable")
        X, y = X[by_class], y[by_class]
        fill = np.nanmedian(np.where(np.isnan(X).all(0), 0, X), 0).astype(np.float32)
        X = np.where(np.isnan(X), fill, X)
        arrays: dict[str, np.ndarray] = {
            "fill": fill,
            "low": np.zeros_like(fill),
            "span": np.ones_like(fill),
        }
        if self.base == "knn" and self.scale:
            span = np.minimum(np.ptp(X.astype(float), axis=0), 3e38).astype(np.float32)
            arrays |= {"low": X.min(0), "span": np.where(span > 0, span, np.float32(1))}

        tasks = _Tasks(X.T.copy(), y, related_classes(classes), self.base == "c45")
        threads = matrices.thread_count(self.n_jobs)
        chosen, trees = zip(*each(tasks.learn, range(len(classes)), threads, progress), strict=True)
        arrays["chosen"] = np.stack(chosen, 1)
        if self.base == "knn":
            arrays |= {"columns": ((X - arrays["low"]) / arrays["span"]).T.copy(), "y": y}
        else:
            arrays |= _joined([tree for ensemble in zip(*trees, strict=True) for tree in ensemble])
        self._adopt(classes, arrays)
        return self

    def posteriors(self, X: Any) -> np.ndarray:
        """Each binary classifier's positive posterior: `(rows, 3 ensembles, classes)`."""
        if not hasattr(self, "classes_"):
            raise InputError("the ensemble is not fitted yet")
        a = self._arrays
        X = matrices.feature_matrix(X, len(a["fill"]))
        X = (np.where(np.isnan(X), a["fill"], X) - a["low"]) / a["span"]
        if self.base == "knn":
            flat = neighbour_kernels.posteriors(X, a["columns"], a["y"], *self._search)
        else:
            leaves = sorted_kernels.reach_leaves(
                X, a["roots"], a["feature"], a["threshold"], a["left"]
            )
            flat = a["posterior"][leaves]
        return flat.reshape(len(X), len(ENSEMBLES), len(self.classes_))

    def predict_proba(self, X: Any) -> np.ndarray:
        """`(rows, len(classes_))`: the three ensembles' posteriors, summed and scaled to 1."""
        support = self.posteriors(X).sum(1, dtype=float) + 1e-9
        return support / support.sum(1, keepdims=True)

    def predict(self, X: Any) -> Any:
        """The majority of the three ensembles; without one, the class with the most support.

        An ensemble abstains if none of its classifiers claims the row.
        """
        posteriors = self.posteriors(X).astype(float)
        support = posteriors.mean(1, keepdims=True)
        answers = (posteriors + 1e-6 * support).argmax(2)  # the others settle a tie within one
        votes = (answers[:, :, None] == np.arange(len(self.classes_))) & (posteriors > 0.5)
        winners = (votes.sum(1) + support[:, 0]).argmax(1)
        if isinstance(self.classes_[0], tuple):
            return [self.classes_[i] for i in winners]
        return np.array(self.classes_)[winners]

    @property
    def selected_features_(self) -> dict[str, dict[Any, list[int]]]:
        """For each ensemble and class, the columns that its classifier sees."""
        return {
            name: {
                c: np.flatnonzero(row).tolist() for c, row in zip(self.classes_, rows, strict=True)
            }
            for name, rows in zip(ENSEMBLES, self._arrays["chosen"], strict=True)
        }

    def arrays(self) -> dict[str, np.ndarray]:
        return self._arrays

    @classmethod
    def restored(cls, arrays: dict[str, np.ndarray], labels: list[Any], width: int) -> "MTEC":
        """The fitted ensemble from its `arrays()` and the labels that it was fitted on."""
        classes, stored = in_order(labels), matrices.stored
        matrices.require(0 < len(classes) <= MOST_CLASSES, "it has no classes, or too many")
        a = {name: stored(arrays, name, np.float32, width) for name in ("fill", "low", "span")}
        a["chosen"] = stored(arrays, "chosen", bool, len(ENSEMBLES), len(classes), width)
        matrices.require(
            a["chosen"].any(2).all() and (a["span"] > 0).all(), "a task has no features"
        )
        if "columns" in arrays:
            a["y"] = y = stored(arrays, "y", np.int32, None)
            a["columns"] = stored(arrays, "columns", np.float32, width, len(y))
            complete = np.array_equal(np.unique(y), np.arange(len(classes)))
            matrices.require(complete and (np.diff(y) >= 0).all(), "its rows are out of order")
        else:
            a["roots"] = stored(arrays, "roots", np.int32, len(ENSEMBLES) * len(classes))
            a["feature"] = feature = stored(arrays, "feature", np.int32, None)
            a["left"] = stored(arrays, "left", np.int32, len(feature))
            a |= {
                name: stored(arrays, name, np.float32, len(feature))
                for name in ("threshold", "posterior")
            }
            matrices.check_trees(a["roots"], feature, a["left"], width)
            matrices.require((a["posterior"] >= 0).all(), "a share is out of range")
        ensemble = cls("knn" if "columns" in arrays else "c45")
        ensemble._adopt(classes, a)
        return ensemble

    def _adopt(self, classes: list[Any], arrays: dict[str, np.ndarray]) -> None:
        self.classes_, self._arrays = classes, arrays
        if self.base == "knn":
            chosen = arrays["chosen"].reshape(-1, len(arrays["fill"]))
            self._search = (
                np.searchsorted(arrays["y"], np.arange(len(classes) + 1)),
                related_classes(classes),
                np.r_[0, np.cumsum(chosen.sum(1))],
                np.nonzero(chosen)[1].astype(np.int32),
            )


class _Tasks:
    """The one-against-the-rest tasks of one table, which share its sorting."""

    def __init__(
        self, columns: np.ndarray, y: np.ndarray, related: np.ndarray, trees: bool
    ) -> None:
        self.columns, self.y, self.related, self.trees = columns, y, related, trees
        self.orders = sorted_kernels.presort(columns)
        self.table = sorted_kernels.entropy_table(len(y))
        self.rule_features, self.rule_bins = sorted_kernels.discretise(
            self.orders, y, len(related), self.table
        )

    def learn(self, label: int) -> tuple[np.ndarray, list[Tree]]:
        """The features that each ensemble uses for one class and, for C4.5, its three trees."""
        positive = self.y == label
        taking_part = positive | ~self.related[label][self.y]
        rows, orders, y = np.flatnonzero(taking_part), self.orders, positive.astype(np.int32)
        if len(rows) < len(y):
            orders, spare = orders.copy(), np.empty(len(y), np.uint32)
            for order in orders:
                sorted_kernels.partition(order, taking_part.view(np.uint8), spare)
            orders = orders[:, : len(rows)].copy()
        chosen = np.zeros((len(ENSEMBLES), len(orders)), bool)
        features, bins = sorted_kernels.discretise(orders, y, 2, self.table)
        chosen[1, features] = selection_kernels.cfs(bins, y, rows, self.table)[0]
        if len(self.rule_features):
            chosen[2, self.rule_features] = selection_kernels.prism(self.rule_bins, positive, rows)
        chosen[~chosen.any(1)] = True
        if not self.trees:
            return chosen, []
        grown = {
            key: sorted_kernels.grow_c45(
                self.columns, orders[mask], np.flatnonzero(mask), y, 2, self.table
            )
            for key, mask in {mask.tobytes(): mask for mask in chosen}.items()
        }
        return chosen, [grown[mask.tobytes()] for mask in chosen]


def _joined(trees: list[Tree]) -> dict[str, np.ndarray]:
    features, thresholds, lefts, counts = zip(*trees, strict=True)
    sizes = [len(feature) for feature in features]
    roots, tally = np.cumsum([0, *sizes[:-1]], dtype=np.int32), np.concatenate(counts)
    return {
        "roots": roots,
        "feature": np.concatenate(features),
        "threshold": np.concatenate(thresholds),
        "left": np.concatenate(lefts) + np.repeat(roots, sizes),
        "posterior": ((tally[:, 1] + 0.5) / (tally.sum(1) + 1)).astype(np.float32),
    }
