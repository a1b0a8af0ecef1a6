"""A linear map under which the classes of a table are round, so that trees and distances work."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


def class_numbers(labels: Sequence[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], int)


def class_means(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The mean row of each class number, over the values that are not NaN."""
    order = np.argsort(y, kind="stable")
    rows, starts = X[order], np.searchsorted(y[order], np.arange(y.max() + 1))
    missing = np.isnan(rows)
    rows[missing] = 0
    counts = np.add.reduceat(~missing, starts, dtype=X.dtype)
    return np.add.reduceat(rows, starts) / np.where(counts > 0, counts, np.nan)


@dataclass(eq=False)
class Whitener:
    """Shrunken linear discriminant analysis; keeps the directions in which the classes differ most."""

    components: int = 128
    shrinkage: float = 0.1

    def fit(self, X: Any, labels: Sequence[Hashable]) -> "Whitener":
        X, y = np.asarray(X, float), class_numbers(labels)
        self.mean_ = X.mean(0)
        means = class_means(X, y)
        scatter = X - means[y]
        within = scatter.T @ scatter / len(X)
        ridge = self.shrinkage * (np.trace(within) / len(within) or 1)
        spread, axes = np.linalg.eigh((1 - self.shrinkage) * within + ridge * np.eye(len(within)))
        rounding = axes / np.sqrt(np.maximum(spread, 1e-12))
        between = (means - self.mean_) @ rounding
        self.matrix_ = (
            rounding @ np.linalg.eigh(between.T @ between)[1][:, ::-1][:, : self.components]
        )
        return self

    def transform(self, X: Any) -> np.ndarray:
        return (np.asarray(X, float) - self.mean_) @ self.matrix_
