"""Where in a field the valves and fragments roughly are, by the wide-angle network."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from diatomgui.core import shipped
from diatomgui.core.contours import geometry, views
from diatomgui.core.contours.tracer import sigmoid
from diatomgui.core.contours.upright import Frame

BLOCK, OVERLAP = 768, 64  # a larger view goes through the network in blocks, to bound memory
OBJECT, CORE, WHOLE = range(3)
Wanted = Callable[[float, float], bool]  # of a candidate's strength and its chance of being whole


@dataclass(frozen=True)
class Candidate:
    """A rough outline with the network's mean belief in its core, and that it is a whole valve."""

    outline: np.ndarray
    strength: float
    whole: float


def maps(grey: np.ndarray) -> np.ndarray:
    """Probabilities of object, core and whole valve: `(3, rows / 2, columns / 2)`."""
    rows, columns = grey.shape
    view = np.pad(views.field_view(grey), ((0, -rows % 32), (0, -columns % 32)))
    logits = np.empty((3, view.shape[0] // 2, view.shape[1] // 2), np.float32)
    for y in range(0, rows, BLOCK):
        for x in range(0, columns, BLOCK):
            top, left = max(y - OVERLAP, 0), max(x - OVERLAP, 0)
            block = view[None, None, top : y + BLOCK + OVERLAP, left : x + BLOCK + OVERLAP]
            answer = shipped.run_network("finder", block)[0][0]
            inner = answer[:, (y - top) // 2 :, (x - left) // 2 :][:, : BLOCK // 2, : BLOCK // 2]
            logits[:, y // 2 : (y + BLOCK) // 2, x // 2 : (x + BLOCK) // 2] = inner
    return sigmoid(logits[:, : -(-rows // 2), : -(-columns // 2)])


def candidates(belief: np.ndarray, level: float, wanted: Wanted) -> list[Candidate]:
    """Cores above `level`, each with the object pixels that lie nearest to it."""
    cores = (belief[CORE] > level).astype(np.uint8)
    if not cores.any():
        return []
    distance, nearest = cv2.distanceTransformWithLabels(1 - cores, cv2.DIST_L2, 3)
    owner = np.where((belief[OBJECT] > min(level, 0.5)) & (distance <= 6) | (cores > 0), nearest, 0)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(cores)
    found = []
    for label, (x, y, width, height, size) in enumerate(boxes[1:], 1):
        if size < 3:
            continue
        near = np.s_[max(y - 7, 0) : y + height + 7, max(x - 7, 0) : x + width + 7]
        core = labels[near] == label
        strength, whole = (float(belief[channel][near][core].mean()) for channel in (CORE, WHOLE))
        if not wanted(strength, whole):
            continue
        border = geometry.borders(owner[near] == owner[near][core][0])[0]
        if len(border) < 6 or geometry.area(border) < 2:
            continue
        border = geometry.smooth(geometry.resample(border, 64), 1)
        border += 0.4 * geometry.normals(border) + [near[1].start, near[0].start]
        found.append(Candidate(geometry.rescale(border, 2), strength, whole))
    return found


def halves(outline: np.ndarray) -> list[np.ndarray]:
    """The two ellipses that best explain a blob: valves that touch, cross or lie side by side."""
    box = Frame.around(outline)
    grid = (np.mgrid[:24, :48].reshape(2, -1).T + 0.5) / [24, 48] - 0.5
    inside = geometry.rasterise(box.to_patch(outline, (48, 24)), (48, 24)).T.ravel() > 0
    points = grid[inside] * [box.width, box.length]
    if len(points) < 20:
        return []
    x, y = (points - points.mean(0)).T
    fits = [
        _two_gaussians(points, side)
        for side in (x > 0, y > 0, x * y > 0)
        if 3 < side.sum() < len(side) - 3
    ]
    unit = geometry.ellipse(2.1, 2.1, 32)
    parts = max(fits, key=lambda fit: fit[0])[1] if fits else []
    return [box.to_image(mean + unit @ np.linalg.cholesky(spread).T) for mean, spread in parts]


def _two_gaussians(
    points: np.ndarray, side: np.ndarray
) -> tuple[float, list[tuple[np.ndarray, np.ndarray]]]:
    """Expectation-maximisation from a first split. Returns the log likelihood, and each mean and covariance."""
    x, y = points.T
    terms = np.array([np.ones_like(x), x, y, x * x, x * y, y * y])
    shares = np.array([side, ~side], float)
    for _ in range(12):
        sums = terms @ shares.T + 1e-9
        mx, my, xx, xy, yy = sums[1:] / sums[0]
        xx, xy, yy = xx - mx * mx + 1, xy - mx * my, yy - my * my + 1
        size, dx, dy = xx * yy - xy * xy, x[:, None] - mx, y[:, None] - my
        distance = (yy * dx * dx - 2 * xy * dx * dy + xx * dy * dy) / size
        densities = (sums[0] / np.sqrt(size) * np.exp(-distance / 2)).T + 1e-300
        shares = densities / densities.sum(0)
    parts = [(np.array([mx[k], my[k]]), np.array([[xx[k], xy[k]], [xy[k], yy[k]]])) for k in (0, 1)]
    return float(np.log(densities.sum(0)).sum()), parts
