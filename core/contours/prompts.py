"""An outline from a click, a box or a rough stroke."""

import numpy as np

from diatomgui.core.contours import geometry, search, tracer
from diatomgui.core.contours.found import Found, trace
from diatomgui.core.contours.upright import Frame
from diatomgui.core.imaging.picture import Picture

REACH = 224  # pixels of the finder's view on each side of a click


def _merit(found: Found) -> float:
    return found.quality + 0.3 * found.whole + 0.3 * found.diatom


def _best(
    picture: Picture, boxes: list[Frame], plane: int | None, point: np.ndarray, keep: int
) -> Found | None:
    """Glance at every box, and trace the `keep` most promising that hold the point."""
    window = picture.around(np.vstack([box.corners() for box in boxes]), 0.3, plane or 0)
    glances = []
    for box in boxes:
        if glance := tracer.trace_once(window.pixels, box.within(window)):
            glances.append(
                Found(
                    window.to_image(glance.outline), glance.whole, glance.quality, 0, glance.diatom
                )
            )
    glances = sorted((g for g in glances if geometry.contains(g.outline, point)), key=_merit)[
        -keep:
    ]
    traced = (trace(picture, Frame.around(g.outline), plane) for g in glances)
    held = [f for f in traced if f and f.diatom > 0.3 and geometry.contains(f.outline, point)]
    return max(held, key=_merit, default=None)


def from_click(
    picture: Picture, point: np.ndarray, um_per_px: float | None, plane: int | None = None
) -> Found | None:
    """The valve under a point, however faintly the finder believes in it."""
    shrink = search.first_shrink(picture, um_per_px)
    left, top, right, bottom = map(int, np.r_[point - REACH * shrink, point + REACH * shrink])
    seen = search.proposals(picture, (left, top, right, bottom), shrink, (0.8, 0.5, 0.2, 0.05))
    boxes = [Frame.around(c.outline) for c in seen if geometry.contains(c.outline, point)]
    found = _best(picture, boxes, plane, point, keep=1) if boxes else None
    if found and found.is_whole:
        return found
    guesses = [
        Frame(
            point, np.array([np.cos(angle), np.sin(angle)]), length * shrink, 0.28 * length * shrink
        )
        for length in (60, 140)
        for angle in np.arange(6) * np.pi / 6
    ]
    options = [f for f in (found, _best(picture, guesses, plane, point, keep=2)) if f]
    return max(options, key=_merit, default=None)


def from_box(
    picture: Picture, corner: np.ndarray, opposite: np.ndarray, plane: int | None = None
) -> Found | None:
    """The valve that a level box was drawn round: it lies along a side or a diagonal."""
    centre, size = (corner + opposite) / 2, np.maximum(np.abs(opposite - corner), 4)
    level = tracer.filling_box((size[1], size[0]))
    boxes, diagonal = [Frame(centre, level.down, level.length, level.width)], float(np.hypot(*size))
    for sign in (1, -1):
        for share in (0.15, 0.35):
            run = np.maximum(size - share * size.min(), 1) * [1, sign]
            boxes.append(
                Frame(
                    centre,
                    run / np.hypot(*run),
                    (0.95 - share / 2) * diagonal,
                    share * min(diagonal, 2 * size.min()),
                )
            )
    return _best(picture, boxes, plane, centre, keep=2)


def snapped(picture: Picture, rough: np.ndarray, plane: int | None = None) -> Found | None:
    """The margin that a rough outline follows, unless the network goes off to something else."""
    found = trace(picture, Frame.around(rough), plane)
    return found if found and geometry.overlap(found.outline, rough)[0] > 0.3 else None
