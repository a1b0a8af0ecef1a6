"""The nearest-prototype member. It fits in milliseconds, so it carries each new label at once."""

import numpy as np

from diatomgui.core.learn.examples import STARTER, Examples
from diatomgui.core.learn.whitening import class_means, class_numbers
from diatomgui.core.model.vectors import DESCRIPTORS, SIZES
from diatomgui.core.taxonomy import names
from diatomgui.core.taxonomy.tree import Lineage

SIZE_SPREAD = np.array([0.25, 0.13, 0.1, 0.18, 0.25], np.float32)  # of log sizes, within a species
SIZE_WEIGHT = np.array([0.012, 0.03, 0.025, 0.02, 0.008], np.float32)
OWN_BONUS, FEW_BONUS = 0.03, 0.08
SOFTNESS = 0.08


def unit(rows: np.ndarray) -> np.ndarray:
    return (rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)).astype(
        np.float32
    )


def genus_of(lineage: Lineage) -> Lineage:
    """The lineage down to its genus, or all of it if it ends higher."""
    return tuple(name for name in lineage if names.named_parent(name) is None)


class Prototypes:
    """One mean per species and source. A label above the species is a mixture, so each of its
    valves stands for itself.

    `labels` are sorted by genus, and every genus has an entry of its own first: "some other species".
    """

    def __init__(self, examples: Examples) -> None:
        genus = {lineage: genus_of(lineage) for lineage in set(examples.lineages)}
        self.labels = sorted(
            {*genus, *genus.values()}, key=lambda label: (genus.get(label, label), label)
        )
        self.is_genus = np.array([genus.get(label, label) == label for label in self.labels])
        self.genus_starts, self.genus_of_label = (
            np.flatnonzero(self.is_genus),
            np.cumsum(self.is_genus) - 1,
        )
        self.species_count = np.add.reduceat(~self.is_genus, self.genus_starts, dtype=int)
        place = {label: i for i, label in enumerate(self.labels)}
        label = np.array([place[lineage] for lineage in examples.lineages])
        own = examples.origins != STARTER
        alone = np.where(self.is_genus[label], np.arange(len(label)) + 2, own)
        keys, member = np.unique(label * (len(label) + 2) + alone, return_inverse=True)
        self._label = keys // (len(label) + 2)
        self._held, self._label_starts = np.unique(self._label, return_index=True)
        self._genus_starts = np.searchsorted(self._label, self.genus_starts)
        self._own = np.bincount(member, own) > 0
        self._means = unit(class_means(examples.vectors[:, DESCRIPTORS], member))
        # A mean of few valves is noisy, and so less like its own kind than a mean of many.
        few = np.where(self.is_genus[self._label], 0, 1 / np.bincount(member) - 0.25)
        self._means *= (1 + FEW_BONUS * few[:, None]).astype(np.float32)
        self._sizes = (class_means(examples.vectors[:, SIZES], member) / SIZE_SPREAD).astype(
            np.float32
        )
        self._genus_means = unit(np.add.reduceat(self._means, self._genus_starts))

    def similarities(self, vectors: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        """Each label's best similarity (0 without examples), and four measures for each genus:
        its best prototype, a soft maximum over them, its mean, and its best of the user's own.
        """
        descriptors = vectors[:, DESCRIPTORS]
        near = descriptors @ self._means.T + np.float32(OWN_BONUS) * self._own
        for ours, theirs, weight in zip(
            (vectors[:, SIZES] / SIZE_SPREAD).T, self._sizes.T, SIZE_WEIGHT, strict=True
        ):
            # Bounded, because a size can be mismeasured; an unknown one counts as a typical match.
            misfit = np.log1p(np.minimum(np.square(ours[:, None] - theirs), 30)) - 0.7
            near -= weight * np.where(np.isnan(misfit), np.float32(0), misfit)
        by_label = np.zeros((len(vectors), len(self.labels)), np.float32)
        by_label[:, self._held] = np.maximum.reduceat(near, self._label_starts, 1)
        best = np.maximum.reduceat(near, self._genus_starts, 1)
        soft = SOFTNESS * np.log(
            np.add.reduceat(np.exp(near / np.float32(SOFTNESS)), self._genus_starts, 1)
        )
        best_own = np.maximum.reduceat(np.maximum(near, 0) * self._own, self._genus_starts, 1)
        return by_label, [best, soft, descriptors @ self._genus_means.T, best_own]


def disagreement(vectors: np.ndarray, labels: list[str]) -> np.ndarray:
    """How much nearer each row lies to another label's mean than to that of its own label's others."""
    rows, y = unit(np.nan_to_num(vectors[:, DESCRIPTORS])), class_numbers(labels)
    counts = np.bincount(y)
    sums = class_means(rows, y) * counts[:, None]
    own = (rows * unit(sums[y] - rows)).sum(1)
    others = rows @ unit(sums).T
    others[np.arange(len(y)), y] = -1
    return np.where(counts[y] > 1, others.max(1) - own, -1)
