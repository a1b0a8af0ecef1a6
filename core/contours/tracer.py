"""From a rough box to the valve's margin, by the close-up network."""

from dataclasses import dataclass

import cv2
import numpy as np

from diatomgui.core import shipped
from diatomgui.core.contours import geometry, views
from diatomgui.core.contours.upright import Frame

OUTLINE_POINTS = 128
SETTLED = 0.06  # a box that moves by less than this share of its size has converged


@dataclass(frozen=True)
class Trace:
    """An outline with the chances that it is a whole valve, or any diatom part, and its likely IoU."""

    outline: np.ndarray
    whole: float
    diatom: float
    quality: float


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _margin(logits: np.ndarray) -> np.ndarray | None:
    """The zero level of the mask logits, to a fraction of a pixel."""
    regions = geometry.borders(logits > 0)
    if not regions or geometry.area(regions[0]) < 30:
        return None
    rough = geometry.smooth(geometry.resample(regions[0], 2 * OUTLINE_POINTS), 1.5)
    outward = geometry.normals(rough)
    inner, outer = (
        cv2.remap(
            logits, (rough + step * outward)[None].astype(np.float32), None, cv2.INTER_LINEAR
        )[0]
        for step in (-0.5, 1.5)
    )
    shift = np.clip(2 * inner / np.maximum(inner - outer, 1e-3) - 0.5, -0.5, 1.5)
    return geometry.smooth(rough + shift[:, None] * outward, 2)


def trace_once(grey: np.ndarray, box: Frame, both_ways: bool = False) -> Trace | None:
    """One pass. `both_ways` averages it with a pass over the view turned half round."""
    frame = views.close_frame(box)
    view = views.close_view(grey, frame)
    batch = np.stack([view, view[:, ::-1, ::-1]]) if both_ways else view[None]
    masks, verdicts = shipped.run_network("tracer", batch)
    logits = (masks[0, 0] + masks[1, 0, ::-1, ::-1]) / 2 if both_ways else masks[0, 0]
    margin = _margin(logits)
    if margin is None:
        return None
    outline = geometry.transform(margin, frame.matrix(views.CLOSE_SHAPE))
    outline = np.clip(outline, -0.5, np.array(grey.shape[::-1]) - 0.5)
    verdict = verdicts.mean(0)
    kinds = np.exp(verdict[:3] - verdict[:3].max())
    kinds /= kinds.sum()
    return Trace(
        geometry.clockwise(geometry.resample(outline, OUTLINE_POINTS)),
        float(kinds[views.WHOLE]),
        float(1 - kinds[views.NOTHING]),
        float(sigmoid(verdict[3])),
    )


def trace(grey: np.ndarray, box: Frame, passes: int = 4) -> Trace | None:
    """Trace again from each result's own box until it settles, then once more with care."""
    for done in range(passes):
        found = trace_once(grey, box)
        if found is None or found.diatom < 0.1 or found.whole < (0.06 if done else 0.015):
            return found
        before, box = box, Frame.around(found.outline)
        moved = np.abs(before.to_local(box.centre)) + np.abs(
            [box.width - before.width, box.length - before.length]
        )
        if (moved < SETTLED * np.array([2 * box.width, box.length])).all():
            break
    return trace_once(grey, box, both_ways=True) if found and found.whole >= 0.06 else found


def filling_box(shape: tuple[int, ...]) -> Frame:
    """The box of a valve that fills a tightly cropped image."""
    rows, columns = shape
    down = np.array([0.0, 1.0] if rows >= columns else [1.0, 0.0])
    centre = np.array([columns - 1, rows - 1]) / 2
    return Frame(centre, down, 0.93 * max(shape), 0.76 * min(shape))
