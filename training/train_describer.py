"""Train the network whose pooled features describe a valve."""

from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from diatomgui.core.contours.views import OTHER, WHOLE
from diatomgui.core.features.portrait import PORTRAIT_SHAPE
from training import data, loop
from training.networks import Describer, ShippedDescriber
from training.portraits import disturbed_portrait, invented_relative
from training.scenes import Item, Scene, cut_out

BATCH, EARLY_SHAPE = 48, (224, 64)
REAL = 26  # of a batch; the rest are invented relatives, which teach only the genus


class Teacher(nn.Module):
    """The describer with cosine heads for taxon and genus, which are dropped afterwards."""

    def __init__(self, taxa: int, genera: int) -> None:
        super().__init__()
        self.describer = Describer()
        self.neck = nn.Sequential(
            nn.BatchNorm1d(Describer.size),
            nn.Dropout(0.2),
            nn.Linear(Describer.size, 384),
            nn.BatchNorm1d(384),
        )
        self.taxa = nn.Parameter(0.03 * torch.randn(taxa, 384))
        self.genera = nn.Parameter(0.03 * torch.randn(genera, 384))

    def forward(self, view: torch.Tensor) -> list[torch.Tensor]:
        embedding = functional.normalize(self.neck(self.describer(view)))
        return [18 * embedding @ functional.normalize(head).T for head in (self.taxa, self.genera)]


def crop_scenes(crops: list[data.Crop], outlines: dict[str, np.ndarray]) -> list[Scene]:
    return [Scene(data.without_bar(c), [Item(outlines[c.path.name], WHOLE, 1)]) for c in crops]


def field_clutter(folder: Path) -> list[Scene]:
    """Fragments and debris from some training fields."""
    return [
        cut_out(Scene(data.grey(field.path), []), Item(outline, OTHER, 1))
        for field in data.fields(folder)[:60]
        for kind, outline in field.objects
        if kind == "other"
    ]


def main() -> None:
    parser = data.arguments(__doc__)
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument(
        "--all", action="store_true", help="go on from the held-out network, on all crops"
    )
    options = parser.parse_args()
    loop.use_threads(options.threads)
    rng = np.random.default_rng(options.steps)
    outlines, listed = data.load_outlines(options.work / "traced.json"), data.crops(options.data)
    taxa = sorted({crop.taxon for crop in listed})
    genera = sorted({taxon.split()[0] for taxon in taxa})
    crops = [c for c in listed if c.path.name in outlines and (options.all or not c.held_out)]
    labels = np.array([(taxa.index(c.taxon), genera.index(c.taxon.split()[0])) for c in crops])
    scenes, clutter = crop_scenes(crops, outlines), field_clutter(options.data)
    # Crops that the network has not met yet are drawn more often.
    chance = np.array([1.8 if crop.held_out else 1.0 for crop in crops])
    model = Teacher(len(taxa), len(genera))
    if options.all:
        loop.restore(model, options.work / "describer-held-out.pt")

    def losses(done: float) -> loop.Losses:
        shape = EARLY_SHAPE if done < (0.5 if options.all else 0.65) else PORTRAIT_SHAPE
        rows = rng.choice(len(crops), BATCH, p=chance / chance.sum())
        batch = [disturbed_portrait(scenes[row], clutter, rng, shape) for row in rows]
        for i in range(REAL, BATCH):
            congener = scenes[rng.choice(np.flatnonzero(labels[:, 1] == labels[rows[i], 1]))]
            batch[i] = invented_relative(
                batch[i], disturbed_portrait(congener, clutter, rng, shape), rng
            )
        flipped = np.stack([view[:: rng.choice([1, -1]), :: rng.choice([1, -1])] for view in batch])
        taxon, genus = model(loop.channels_last(torch.from_numpy(flipped[:, None])))
        wanted = torch.from_numpy(labels[rows])
        return {
            "taxon": 0.7
            * functional.cross_entropy(taxon[:REAL], wanted[:REAL, 0], label_smoothing=0.1),
            "genus": functional.cross_entropy(genus, wanted[:, 1], label_smoothing=0.1),
        }

    name = "all" if options.all else "held-out"
    rate = 1.2e-3 if options.all else 2e-3
    loop.train(model, losses, options.steps, rate, options.work / f"describer-{name}.pt")
    (options.work / name).mkdir(exist_ok=True)
    loop.export(
        ShippedDescriber(model.describer),
        (1, 1, *PORTRAIT_SHAPE),
        options.work / name / "describer.onnx",
    )


if __name__ == "__main__":
    main()
