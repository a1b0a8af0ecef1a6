"""Train the convolutional network, the first of the two that describe a valve."""

import torch
from torch import nn

from diatomgui.core.features.portrait import PORTRAIT_SHAPE
from training import data, export, loop
from training.lessons import Lessons, cosine_logits
from training.networks import Convnet, ShippedConvnet

BATCH, REAL, EARLY_SHAPE = 48, 26, (224, 64)


class Teacher(nn.Module):
    """The convnet with cosine heads for taxon and genus, which are dropped afterwards."""

    def __init__(self, taxa: int, genera: int) -> None:
        super().__init__()
        self.convnet = Convnet()
        self.neck = nn.Sequential(
            nn.BatchNorm1d(Convnet.size),
            nn.Dropout(0.2),
            nn.Linear(Convnet.size, 384),
            nn.BatchNorm1d(384),
        )
        self.taxa = nn.Parameter(0.03 * torch.randn(taxa, 384))
        self.genera = nn.Parameter(0.03 * torch.randn(genera, 384))

    def forward(self, view: torch.Tensor) -> list[torch.Tensor]:
        return cosine_logits(self.neck(self.convnet(view)), self.taxa, self.genera)


def main() -> None:
    parser = data.network_arguments(__doc__)
    parser.add_argument("--steps", type=int, required=True)
    options = parser.parse_args()
    loop.use_threads(options.threads)
    resumed = options.network == "all"
    lessons = Lessons(options.data, options.work, options.network, options.steps)
    model = Teacher(len(lessons.taxa), len(lessons.genera))
    if resumed:
        loop.restore(model, options.work / "convnet-held-out.pt")

    def losses(done: float) -> loop.Losses:
        shape = EARLY_SHAPE if done < (0.5 if resumed else 0.65) else PORTRAIT_SHAPE
        rows = lessons.draw(BATCH)
        return lessons.losses(model(lessons.views(rows, REAL, shape)), rows, REAL)

    checkpoint = options.work / f"convnet-{options.network}.pt"
    loop.train(model, losses, options.steps, 1.2e-3 if resumed else 2e-3, checkpoint)
    (folder := options.work / options.network).mkdir(exist_ok=True)
    export.halved(ShippedConvnet(model.convnet), (1, 1, *PORTRAIT_SHAPE), folder / "convnet.onnx")


if __name__ == "__main__":
    main()
