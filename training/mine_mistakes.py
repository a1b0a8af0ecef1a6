"""Collect the debris that the networks in the work folder take for diatoms, to teach the tracer."""

import json
import os

import numpy as np

from diatomgui.core.contours import geometry, search
from diatomgui.core.contours.upright import Frame
from diatomgui.core.imaging.picture import Picture
from training import data
from training.optics import log_uniform


def main() -> None:
    options = data.arguments(__doc__).parse_args()
    os.environ["DIATOMGUI_WEIGHTS"] = str(options.work)
    rng, mistakes = np.random.default_rng(0), {}
    for field in data.fields(options.data):
        picture, outlines = Picture.of(data.grey(field.path)), []
        for candidate in search.proposals(
            picture, picture.box, log_uniform(rng, 3, 5), (0.4, 0.15)
        ):
            shared = (
                geometry.overlap(candidate.outline, o)
                for o in [o for _, o in field.objects] + outlines
            )
            if Frame.around(candidate.outline).length > 50 and all(
                iou < 0.12 and inside < 0.25 for iou, inside in shared
            ):
                outlines.append(candidate.outline)
        mistakes[field.path.name] = [outline.round(1).tolist() for outline in outlines[:8]]
    (options.work / "mistakes.json").write_text(json.dumps(mistakes))
    print(sum(map(len, mistakes.values())), "mistakes")


if __name__ == "__main__":
    main()
