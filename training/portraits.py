"""Crops as the descriptor network might meet them in another laboratory."""

from dataclasses import replace

import cv2
import numpy as np

from diatomgui.core.contours import geometry
from diatomgui.core.contours.upright import Frame
from diatomgui.core.features import measure
from diatomgui.core.features.portrait import portrait
from training.optics import log_uniform, other_microscope
from training.scenes import Scene, direction, paste


def disturbed(
    scene: Scene, clutter: list[Scene], rng: np.random.Generator, pixels: float
) -> tuple[np.ndarray, np.ndarray]:
    """The image and outline with other optics, resolution, debris and outlining errors."""
    length = log_uniform(rng, 110, pixels) if rng.random() < 0.2 else 1.5 * pixels
    scene = scene.resized(min(length / max(scene.image.shape), 1))
    scene = scene.mirrored() if rng.random() < 0.5 else scene
    image, outline = scene.image.astype(np.float32), scene.items[0].outline
    box = Frame.around(outline)
    if clutter and rng.random() < 0.2:
        place = outline[rng.integers(len(outline))] + rng.normal(0, box.width / 4, 2)
        size = max(box.width * rng.uniform(0.5, 1.5), 12)
        paste(Scene(image, []), clutter[rng.integers(len(clutter))], place, size, rng)
    if rng.random() < 0.85:
        image = other_microscope(image, rng, grain=max(box.length / 320, 0.7))
    wobble = geometry.smooth(rng.normal(0, 1, (len(outline), 1)), 5)
    swell = box.width * (rng.normal(-0.005, 0.02) + 0.035 * rng.random() * wobble)
    return image, outline + swell * geometry.normals(outline)


def disturbed_portrait(
    scene: Scene, clutter: list[Scene], rng: np.random.Generator, shape: tuple[int, int]
) -> np.ndarray:
    """Broader pole up and convex side right, so that two can be grafted; flip it afterwards."""
    image, outline = disturbed(scene, clutter, rng, shape[0])
    box = Frame.around(outline)
    slender = box.width / box.length
    turn = rng.uniform(0, 7) if slender > 0.88 else rng.normal(0, 0.004 + 0.04 * slender)
    box = replace(
        box.sized(box.length * rng.uniform(0.97, 1.08), box.width * rng.uniform(0.95, 1.08)),
        down=direction(np.arctan2(box.down[1], box.down[0]) + turn),
        centre=box.to_image(rng.normal(0, 1, 2) * [0.015 * box.width, 0.008 * box.length]),
    )
    view = portrait(image, outline, box, shape)
    if rng.random() < 0.2:
        top = rng.integers(shape[0])
        view[top : top + int(shape[0] * rng.uniform(0.05, 0.25)), rng.integers(shape[1] // 2) :] = 0
    left, right = measure.sides(outline, box, 9)
    return view if left[4] + right[4] > (left[[1, 7]] + right[[1, 7]]).mean() else view[:, ::-1]


def invented_relative(
    view: np.ndarray, congener: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A portrait that could be of another species of the same genus: reshaped, and often grafted."""
    rows, columns = view.shape
    along, across = np.linspace(-1, 1, rows)[:, None], np.linspace(-1, 1, columns)
    if rng.random() < 0.6:
        own = np.clip((np.abs(along) - rng.uniform(0.3, 0.7)) * 8 + 0.5, 0, 1)
        share = own if rng.random() < 0.6 else rng.uniform(0.3, 0.7)
        view = share * view + (1 - share) * congener
    waves = np.cos(np.pi * along * [1, 2, 3, 4]) @ rng.normal(0, [0.09, 0.06, 0.04, 0.03])
    narrowing = np.exp(waves - waves.min() - rng.uniform(-0.05, 0.12))[:, None]
    slide = (
        along
        + rng.normal(0, 0.06) * np.sin(np.pi * along)
        + rng.normal(0, 0.02) * np.sin(2 * np.pi * along)
    )
    x, y = np.broadcast_arrays(
        (across * narrowing + 1) * (columns - 1) / 2, (slide + 1) * (rows - 1) / 2
    )
    maps = (x.astype(np.float32), y.astype(np.float32))
    return cv2.remap(view.astype(np.float32), *maps, cv2.INTER_LINEAR, borderValue=-0.6)
