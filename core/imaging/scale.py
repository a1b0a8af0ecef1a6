"""Pixel sizes: which ones to believe, and reading typed ones."""

import math
import re

import cv2
import numpy as np

from diatomgui.core.errors import InputError

UM_PER_UNIT = {
    **dict.fromkeys(("µm", "μm", "um", "micron", "microns", "micrometer", "\\u00b5m"), 1.0),
    "pm": 1e-6, "nm": 1e-3, "mm": 1e3, "cm": 1e4, "m": 1e6, "inch": 25400.0,
}  # fmt: skip
FINEST, COARSEST = 1e-6, 20.0  # µm per pixel; screen and print resolutions lie far above
COARSEST_UNNAMED = 2.0  # a bare resolution tag may hold a scanner's or a sensor's pitch


def believable(x: float | None, y: float | None = None, coarsest: float = COARSEST) -> float | None:
    """A pixel size from metadata, if a microscope could have it and the pixels are square."""
    if not x or not FINEST <= x <= coarsest or (y and abs(y / x - 1) > 0.01):
        return None
    return float(x)


def number(typed: str) -> float:
    """A positive number with either decimal mark."""
    try:
        value = float(typed.strip().replace(",", "."))
    except ValueError:
        raise InputError(f"“{typed}” is not a number") from None
    if not 0 < value < math.inf:
        raise InputError(f"“{typed}” must be a number above zero")
    return value


def pixel_size(typed: str) -> float:
    """A typed pixel size in µm, with or without its unit."""
    value = number(re.sub(r"(?i)\s*[µμu]m(\s*(/|per)\s*(px|pixel))?\s*$", "", typed))
    if not FINEST <= value <= COARSEST:
        raise InputError(
            f"{value:g} µm per pixel is not a microscope's pixel size (the limit is {COARSEST:g}); "
            f"if that is pixels per µm, give {1 / value:.4g}"
        )
    return value


def burnt_in_bar(grey: np.ndarray) -> tuple[float, float, float, float] | None:
    """The ends of the longest solid black or white bar that stands free, if there is one."""
    low, high = float(grey.min()), float(grey.max())
    bars = []
    for ink in (grey <= low + 0.12 * (high - low), grey >= high - 0.06 * (high - low)):
        count, labels, stats, _ = cv2.connectedComponentsWithStats(ink.view(np.uint8))
        for label in range(1, count):
            x, y, width, height, _ = map(int, stats[label])
            long, short = max(width, height), min(width, height)
            if not max(25, 5 * short) <= long < 0.95 * grey.shape[width > height]:
                continue
            filled = (labels[y : y + height, x : x + width] == label).mean(int(width > height))
            if filled.max() > 0.98 and not ((filled > 0.3) & (filled < 0.8)).sum() > 2:
                across = (y if width > height else x) + float(np.flatnonzero(filled > 0.98).mean())
                ends = (
                    (x - 0.5, across, x + width - 0.5, across),
                    (across, y - 0.5, across, y + height - 0.5),
                )
                bars.append((long, ends[width <= height]))
    return max(bars)[1] if bars else None
