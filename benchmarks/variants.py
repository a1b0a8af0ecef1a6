"""Copies of images as another laboratory might have taken them."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks import common
from training import data


def _rotated(grey: np.ndarray) -> np.ndarray:
    return np.array(
        Image.fromarray(grey).rotate(
            37, Image.Resampling.BICUBIC, True, fillcolor=int(np.median(grey))
        )
    )


def _shrunk(grey: np.ndarray, factor: float) -> np.ndarray:
    return cv2.resize(
        grey,
        np.maximum(np.round(np.array(grey.shape[::-1]) * factor), 1).astype(int).tolist(),
        interpolation=cv2.INTER_AREA,
    )


def _without_relief(grey: np.ndarray) -> np.ndarray:
    """An imitation of bright field: the broad shading goes, and the ground is pale."""
    detail = grey - cv2.GaussianBlur(grey.astype(np.float32), (0, 0), max(grey.shape) / 100)
    return np.clip(200 + 0.7 * detail, 0, 255).astype(np.uint8)


# Each change, and whether it resizes the image.
CHANGES: dict[str, tuple[Callable[[np.ndarray], np.ndarray], bool]] = {
    "as they are": (lambda grey: grey, False),
    "rotated": (_rotated, False),
    "mirrored": (np.fliplr, False),
    "shrunk to a third": (lambda grey: _shrunk(grey, 1 / 3), True),
    "shrunk to 150 px": (lambda grey: _shrunk(grey, 150 / max(grey.shape)), True),
    "imitated bright field": (_without_relief, False),
    "no pixel size": (lambda grey: grey, False),
}


def index_of(crops: list[data.Crop], change: str, folder: Path) -> Path:
    """Changed copies under their own names, so that the scorer knows them."""
    alter, resizes = CHANGES[change]
    rows = []
    for crop in crops:
        changed = alter(grey := data.grey(crop.path))
        Image.fromarray(changed).save(folder / crop.path.name, "PNG", compress_level=1)
        scale = crop.um_per_px and crop.um_per_px * (len(grey) / len(changed) if resizes else 1)
        rows.append((crop.path.name, "" if change == "no pixel size" else scale))
    return common.write_index(folder / "index.csv", ("file", "um_per_px"), rows)
