"""An open image: any region at any reduction, in bounded memory."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import RLock

import cv2
import numpy as np

from diatomgui.core.errors import InputError
from diatomgui.core.imaging import files
from diatomgui.core.imaging.source import Box, Source

ALL_IN_FOCUS = -1
CHUNK = 2048  # pixels of a scan that are read at once when reducing
KEPT_BYTES = 300 * 2**20
LARGEST_WINDOW = 4096


@dataclass(frozen=True)
class Window:
    """Pixels that cover `box` of an image, perhaps reduced."""

    pixels: np.ndarray
    box: Box

    @property
    def shrink(self) -> np.ndarray:
        left, top, right, bottom = self.box
        return np.array([right - left, bottom - top]) / self.pixels.shape[1::-1]

    def to_window(self, points: np.ndarray) -> np.ndarray:
        return (points + 0.5 - self.box[:2]) / self.shrink - 0.5

    def to_image(self, points: np.ndarray) -> np.ndarray:
        return (points + 0.5) * self.shrink + self.box[:2] - 0.5


def workable(pixels: np.ndarray) -> np.ndarray:
    """The same values in a type that OpenCV takes, with anything not finite at the darkest."""
    if pixels.dtype.kind == "u" and pixels.itemsize <= 2:
        return np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("="))
    finite = np.isfinite(pixels)
    floats = np.where(finite, pixels, pixels[finite].min() if finite.any() else 0)
    return np.ascontiguousarray(np.clip(floats.astype(np.float32), -1e15, 1e15))


def to_grey(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels


def sharpness(grey: np.ndarray) -> np.ndarray:
    """The energy of fine detail at each pixel."""
    return np.square(cv2.Laplacian(cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 1.2), -1))


def resized(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    if pixels.shape[1::-1] == (width, height):
        return pixels
    method = cv2.INTER_AREA if width <= pixels.shape[1] else cv2.INTER_CUBIC
    return cv2.resize(pixels, (width, height), interpolation=method)


class Picture:
    """Safe to read from several threads."""

    def __init__(self, source: Source, path: Path = Path()) -> None:
        self.source, self.path = source, path
        self.width, self.height, self.planes = source.width, source.height, source.planes
        self.box: Box = (0, 0, self.width, self.height)
        self._kept: dict[tuple[int, bool, int], np.ndarray] = {}
        self._lock = RLock()

    @classmethod
    def open(cls, path: Path, series: int = 0) -> "Picture":
        found = files.sources(path)
        if not 0 <= series < len(found):
            raise InputError(f"it has no image number {series + 1}")
        return cls(found[series], path)

    @classmethod
    def of(cls, pixels: np.ndarray) -> "Picture":
        return cls(Source(pixels.shape[1], pixels.shape[0], load=lambda _: pixels))

    @property
    def nbytes(self) -> int:
        return sum(pixels.nbytes for pixels in list(self._kept.values()))

    def read_region(
        self, box: Box, shrink: float = 1.0, plane: int = 0, grey: bool = True
    ) -> Window:
        """The part of `box` that lies in the image, `shrink` times smaller and area-averaged."""
        left, top = min(max(box[0], 0), self.width - 1), min(max(box[1], 0), self.height - 1)
        box = (
            left,
            top,
            min(max(box[2], left + 1), self.width),
            min(max(box[3], top + 1), self.height),
        )
        plane = min(plane, self.planes - 1) if self.planes > 1 else 0
        size = [max(round((box[axis + 2] - box[axis]) / shrink), 1) for axis in (0, 1)]
        if self.source.load:
            level = self._level(plane, grey, int(math.log2(max(shrink, 1))))
            part = _scaled(box, self.width / level.shape[1], level.shape[1], level.shape[0])
            return Window(resized(level[part[1] : part[3], part[0] : part[2]], *size), box)
        if plane == ALL_IN_FOCUS:
            return Window(
                self._merged(lambda p: self.read_region(box, shrink, p, grey).pixels), box
            )
        return Window(self._from_tiles(box, shrink, size, plane, grey), box)

    def around(
        self, points: np.ndarray, margin: float, plane: int = 0, grey: bool = True
    ) -> Window:
        """The points' surroundings, out to `margin` times their extent."""
        reach = margin * np.ptp(points, axis=0).max() + 4
        left, top, right, bottom = map(int, np.r_[points.min(0) - reach, points.max(0) + reach + 1])
        extent = max(min(right - left, self.width), min(bottom - top, self.height))
        shrink = 2 ** max(math.ceil(math.log2(extent / LARGEST_WINDOW)), 0)
        return self.read_region((left, top, right, bottom), shrink, plane, grey)

    def overview(self, longest: int, plane: int = 0, grey: bool = True) -> Window:
        return self.read_region(
            self.box, max(self.width / longest, self.height / longest, 1), plane, grey
        )

    @cached_property
    def display_range(self) -> tuple[float, float]:
        """Values to show as black and white. Deep images are stretched; 8-bit ones only if very dark."""
        sample = self.overview(
            1024 if self.source.read else LARGEST_WINDOW, self.planes // 2, grey=False
        ).pixels
        if sample.dtype == np.uint8 and not 0 < sample.max() < 64:
            return 0.0, 255.0
        low, high = map(float, np.percentile(sample[::4, ::4], [0.05, 99.95]))
        margin = 0.08 * (high - low) or max(abs(low), 1.0)
        return low - margin, high + margin

    def displayable(self, pixels: np.ndarray) -> np.ndarray:
        low, high = self.display_range
        if pixels.dtype == np.uint8 and (low, high) == (0, 255):
            return pixels
        return np.clip((pixels - np.float32(low)) * np.float32(255 / (high - low)), 0, 255).astype(
            np.uint8
        )

    def _level(self, plane: int, grey: bool, halvings: int) -> np.ndarray:
        key = (plane, grey, halvings)
        with self._lock:
            if (pixels := self._kept.pop(key, None)) is None:
                if halvings:
                    finer = self._level(plane, grey, halvings - 1)
                    pixels = resized(finer, -(-finer.shape[1] // 2), -(-finer.shape[0] // 2))
                elif grey:
                    pixels = to_grey(self._level(plane, False, 0))
                elif plane == ALL_IN_FOCUS:
                    pixels = self._merged(lambda p: self._level(p, False, 0))
                else:
                    assert self.source.load
                    with files.reading(self.path):
                        pixels = workable(self.source.load(plane))
                    if pixels.shape not in (
                        (self.height, self.width),
                        (self.height, self.width, 3),
                    ):
                        raise InputError("its pixels do not match the size in its header")
            self._kept[key] = pixels
            while self.nbytes > KEPT_BYTES and (
                old := next((k for k in self._kept if k[0] != plane), None)
            ):
                del self._kept[old]
            return pixels

    def _merged(self, plane: Callable[[int], np.ndarray]) -> np.ndarray:
        """Each pixel from the planes in which its neighbourhood is sharpest."""
        total, weights = np.zeros(1), np.zeros(1)
        for number in range(self.planes):
            pixels = plane(number)
            weight = cv2.blur(sharpness(to_grey(pixels)), (15, 15)).astype(float) ** 3 + 1e-200
            weight = weight[..., None] if pixels.ndim == 3 else weight
            total, weights = total + weight * pixels, weights + weight
        return (total / weights + 0.5 * (pixels.dtype.kind == "u")).astype(pixels.dtype)

    def _from_tiles(
        self, box: Box, shrink: float, size: list[int], plane: int, grey: bool
    ) -> np.ndarray:
        assert self.source.read
        level = max(i for i, s in enumerate(self.source.shrinks) if s <= max(shrink * 1.01, 1))
        step = self.source.shrinks[level]
        left, top, right, bottom = _scaled(
            box, step, int(self.width / step + 1e-6), int(self.height / step + 1e-6)
        )

        def cuts(start: int, end: int, out: int) -> list[tuple[int, int, int]]:
            marks = np.unique(
                np.linspace(0, out, -(-(end - start) // CHUNK) + 1).round().astype(int)
            )
            places = (start + marks * (end - start) / out).round().astype(int).tolist()
            return list(zip(places, places[1:], np.diff(marks).tolist(), strict=False))

        rows = []
        for y0, y1, height in cuts(top, bottom, size[1]):
            row = []
            for x0, x1, width in cuts(left, right, size[0]):
                with files.reading(self.path):
                    pixels = workable(self.source.read(plane, level, (x0, y0, x1, y1)))
                row.append(resized(to_grey(pixels) if grey else pixels, width, height))
            rows.append(np.hstack(row))
        return np.vstack(rows)


def _scaled(box: Box, shrink: float, width: int, height: int) -> Box:
    """The box in a level of the given size, never empty."""
    left, top = min(round(box[0] / shrink), width - 1), min(round(box[1] / shrink), height - 1)
    right, bottom = min(round(box[2] / shrink), width), min(round(box[3] / shrink), height)
    return left, top, max(right, left + 1), max(bottom, top + 1)
