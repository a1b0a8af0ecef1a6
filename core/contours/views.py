"""What the outline networks see. The training recipes call the same functions."""

import cv2
import numpy as np

from diatomgui.core.contours import geometry
from diatomgui.core.contours.upright import Frame

CLOSE_SHAPE = (192, 64)
WHOLE, OTHER, NOTHING = range(3)


def wide_blur(image: np.ndarray, sigma: float) -> np.ndarray:
    """A broad Gaussian blur, computed at an eighth of the size."""
    rows, columns = image.shape
    small = cv2.resize(image, (columns // 8 + 1, rows // 8 + 1), interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(small, (0, 0), sigma / 8), (columns, rows))


def field_view(grey: np.ndarray) -> np.ndarray:
    """Local contrast, free of illumination, exposure and bit depth."""
    image = grey.astype(np.float32)
    detail = image - wide_blur(image, 20)
    power = detail * detail
    spread = np.sqrt(wide_blur(power, 24) + 0.25 * power.mean())
    return np.arcsinh(1.5 * detail / (spread + 1e-4 * np.abs(image).max() + 1e-20))


def close_frame(box: Frame) -> Frame:
    """A candidate's box with room for the outline to grow."""
    return box.sized(1.32 * box.length, 1.5 * box.width + 0.05 * box.length)


def close_view(grey: np.ndarray, frame: Frame) -> np.ndarray:
    """Two channels: the standardised patch, and where it lies off the image."""
    rows, columns = grey.shape
    limits = np.array([[0, 0], [columns, 0], [columns, rows], [0, rows]]) - 0.5
    inside = geometry.rasterise(frame.to_patch(limits, CLOSE_SHAPE), CLOSE_SHAPE)
    patch = frame.cut(grey, CLOSE_SHAPE).astype(np.float32)
    mean, spread = (float(value[0, 0]) for value in cv2.meanStdDev(patch, mask=inside))
    contrast = np.arcsinh(1.5 * (patch - mean) / (spread + 1e-4 * abs(mean) + 1e-20))
    return np.stack([contrast * inside, 1 - inside]).astype(np.float32)
