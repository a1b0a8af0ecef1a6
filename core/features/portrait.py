"""What the descriptor network sees. The training recipe calls the same function."""

import cv2
import numpy as np

from diatomgui.core.contours import geometry
from diatomgui.core.contours.upright import Frame

PORTRAIT_SHAPE = (320, 96)


def portrait(
    grey: np.ndarray, outline: np.ndarray, box: Frame, shape: tuple[int, int] = PORTRAIT_SHAPE
) -> np.ndarray:
    """The upright valve, standardised, with everything beyond its margin faded out.

    Slender valves are widened so that their striae show, but fill less of the patch than broad
    ones, so that the proportions still show too.
    """
    fill = 0.92 * min(box.width / box.length, 1) ** 0.15
    frame = box.sized(1.05 * box.length, box.width / fill)
    patch = frame.cut(grey, shape).astype(np.float32)
    inside = geometry.rasterise(frame.to_patch(outline, shape), shape)
    mean, spread = (float(value[0, 0]) for value in cv2.meanStdDev(patch, mask=inside))
    contrast = np.arcsinh((patch - mean) / (spread + 1e-4 * abs(mean) + 1e-20))
    fade = np.minimum(2 * cv2.GaussianBlur(inside.astype(np.float32), (0, 0), shape[1] / 48), 1)
    return 1.2 * contrast * fade - 0.6 * (1 - fade)
