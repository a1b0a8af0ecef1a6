"""Batches of disturbed and invented portraits with their names, and the loss on them."""

from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from diatomgui.core.contours.views import OTHER, WHOLE
from training import data, loop
from training.portraits import disturbed_portrait, invented_relative
from training.scenes import Item, Scene, cut_out


class Lessons:
    def __init__(self, source: Path, work: Path, network: str, seed: int) -> None:
        outlines, listed = data.load_outlines(work / "traced.json"), data.crops(source)
        self.taxa = sorted({crop.taxon for crop in listed})
        self.genera = sorted({taxon.split()[0] for taxon in self.taxa})
        crops = [c for c in listed if c.path.name in outlines and c.is_seen_by(network)]
        self.labels = np.array(
            [(self.taxa.index(c.taxon), self.genera.index(c.taxon.split()[0])) for c in crops]
        )
        self._scenes = [
            Scene(data.without_bar(c), [Item(outlines[c.path.name], WHOLE, 1)]) for c in crops
        ]
        self._clutter = [
            cut_out(Scene(data.grey(field.path), []), Item(outline, OTHER, 1))
            for field in data.fields(source)[:60]
            for kind, outline in field.objects
            if kind == "other"
        ]
        # Crops that the network has not met yet are drawn more often.
        chance = np.array([1.8 if crop.held_out else 1.0 for crop in crops])
        self._chance, self._rng = chance / chance.sum(), np.random.default_rng(seed)

    def draw(self, count: int) -> np.ndarray:
        return self._rng.choice(len(self.labels), count, p=self._chance)

    def views(self, rows: np.ndarray, real: int, shape: tuple[int, int]) -> torch.Tensor:
        """Those after the first `real` are invented relatives of their rows."""
        rng = self._rng

        def portrait(row: int) -> np.ndarray:
            return disturbed_portrait(self._scenes[row], self._clutter, rng, shape)

        batch = list(map(portrait, rows))
        for i in range(real, len(rows)):
            congener = rng.choice(np.flatnonzero(self.labels[:, 1] == self.labels[rows[i], 1]))
            batch[i] = invented_relative(batch[i], portrait(congener), rng)
        flipped = np.stack([view[:: rng.choice([1, -1]), :: rng.choice([1, -1])] for view in batch])
        return loop.channels_last(torch.from_numpy(flipped[:, None]))

    def losses(self, logits: list[torch.Tensor], rows: np.ndarray, real: int) -> loop.Losses:
        """Invented relatives teach only the genus."""
        (taxon, genus), wanted = logits, torch.from_numpy(self.labels[rows])
        return {
            "taxon": 0.7
            * functional.cross_entropy(taxon[:real], wanted[:real, 0], label_smoothing=0.1),
            "genus": functional.cross_entropy(genus, wanted[:, 1], label_smoothing=0.1),
        }


def cosine_logits(embedding: torch.Tensor, *heads: torch.Tensor) -> list[torch.Tensor]:
    return [18 * functional.normalize(embedding) @ functional.normalize(head).T for head in heads]
