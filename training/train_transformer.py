"""Tune the transformer, the second of the two networks that describe a valve."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from diatomgui.core.features.portrait import PORTRAIT_SHAPE
from diatomgui.core.learn.whitening import Whitener
from training import data, export, loop
from training.lessons import Lessons, cosine_logits
from training.transformer import ShippedTransformer, Transformer

BATCH, REAL, EMBEDDING = 32, 24, 256
EARLY_PATCHES, LATE_PATCHES = 44, 72


class Teacher(nn.Module):
    """The transformer with cosine heads for taxon and genus, which are dropped afterwards."""

    def __init__(self, taxa: int, genera: int) -> None:
        super().__init__()
        self.transformer = Transformer()
        self.standard = nn.BatchNorm1d(Transformer.size, affine=False)
        self.neck = nn.Linear(Transformer.size, EMBEDDING, bias=False)
        self.taxa = nn.Parameter(0.01 * torch.randn(taxa, EMBEDDING))
        self.genera = nn.Parameter(0.01 * torch.randn(genera, EMBEDDING))

    def embedding(self, features: torch.Tensor) -> torch.Tensor:
        return self.neck(self.standard(features))

    def forward(self, view: torch.Tensor) -> list[torch.Tensor]:
        return cosine_logits(self.embedding(self.transformer(view)), self.taxa, self.genera)

    @torch.no_grad()
    def aim(self, lessons: Lessons, rows: np.ndarray, with_neck: bool) -> None:
        """Start the heads of these rows at their means, which saves the first epochs."""
        features = torch.cat(
            [
                self.transformer(lessons.views(part, len(part), PORTRAIT_SHAPE))
                for part in np.array_split(rows, len(rows) // BATCH)
            ]
        )
        if with_neck:
            whitener = Whitener(EMBEDDING, 0.4).fit(
                self.standard(features), lessons.labels[rows, 0]
            )
            self.neck.weight[:] = torch.from_numpy(
                0.06 * whitener.matrix_.T / whitener.matrix_.std()
            )
        embedding = functional.normalize(self.embedding(features))
        for head, labels in zip((self.taxa, self.genera), lessons.labels[rows].T, strict=True):
            for label in set(labels):
                head[label] = functional.normalize(embedding[labels == label].sum(0), dim=0)


def main() -> None:
    parser = data.network_arguments(__doc__)
    parser.add_argument("--steps", type=int, required=True)
    options = parser.parse_args()
    loop.use_threads(options.threads)
    lessons = Lessons(options.data, options.work, options.network, options.steps)
    model = Teacher(len(lessons.taxa), len(lessons.genera))
    model.transformer.patches = EARLY_PATCHES
    checkpoint = options.work / f"transformer-{options.network}.pt"
    if options.network == "all":
        loop.restore(model, options.work / "transformer-held-out.pt")
    if not checkpoint.exists():
        model.aim(lessons, np.arange(len(lessons.labels)), with_neck=options.network != "all")

    def losses(done: float) -> loop.Losses:
        model.transformer.patches = EARLY_PATCHES if done < 0.85 else LATE_PATCHES
        rows = lessons.draw(BATCH)
        return lessons.losses(model(lessons.views(rows, REAL, PORTRAIT_SHAPE)), rows, REAL)

    loop.train(
        model, losses, options.steps, 8e-4 if options.network == "all" else 1.2e-3, checkpoint
    )
    (folder := options.work / options.network).mkdir(exist_ok=True)
    export.quantised(
        ShippedTransformer(model.transformer), (1, 1, *PORTRAIT_SHAPE), folder / "transformer.onnx"
    )


if __name__ == "__main__":
    main()
