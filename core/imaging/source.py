"""What every reader returns, and the limits on it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from diatomgui.core.errors import InputError

MOST_PIXELS = 250_000_000  # of an image that has to be decoded whole
MOST_BYTES = 2 * 2**30  # decoded at once
LONGEST_SIDE = 500_000  # of a tiled scan
MOST_PLANES = 1000
MOST_SERIES = 10_000

Box = tuple[int, int, int, int]  # left, top, right, bottom


@dataclass(frozen=True)
class Source:
    """One image in a file. Pixels come as `(rows, columns)` or `(rows, columns, 3)` RGB.

    `load(plane)` decodes a whole plane. A tiled scan has `read(plane, level, box)` instead, with
    the box in the pixels of a level that is `shrinks[level]` times smaller.
    """

    width: int
    height: int
    planes: int = 1
    name: str = ""
    um_per_px: float | None = None
    scale_source: str = ""
    load: Callable[[int], np.ndarray] | None = None
    read: Callable[[int, int, Box], np.ndarray] | None = None
    shrinks: tuple[float, ...] = (1.0,)

    def __post_init__(self) -> None:
        size = f"{self.width:,} x {self.height:,} pixels"
        if min(self.width, self.height, self.planes) < 1:
            raise InputError("it holds no pixels")
        if max(self.width, self.height) > LONGEST_SIDE:
            raise InputError(f"it claims {size}; the limit is {LONGEST_SIDE:,} a side")
        if self.read is None and self.width * self.height > MOST_PIXELS:
            raise InputError(
                f"it claims {size}; the limit is {MOST_PIXELS // 10**6} megapixels, or a tiled TIFF"
            )
        if self.planes > MOST_PLANES:
            raise InputError(f"it claims {self.planes:,} planes; the limit is {MOST_PLANES:,}")


def check_bytes(count: int) -> None:
    if count > MOST_BYTES:
        raise InputError(
            f"it needs {count / 2**30:.1f} GB to decode; the limit is {MOST_BYTES // 2**30} GB"
        )


class Axes:
    """What the axes of a many-dimensional file mean for a slide of diatoms.

    Depth gives the focal planes; without it, time or an unnamed axis does. Positions are images
    of their own. Channels are averaged. Any other axis stays at its first step.
    """

    def __init__(self, sizes: Mapping[str, int], positions: str = "") -> None:
        self.sizes = {
            axis: int(size) for axis, size in sizes.items() if axis not in "YX" and size > 1
        }
        self._depth = next((axis for axis in "ZTQI" if axis in self.sizes), "")
        self._position = next((axis for axis in positions if axis in self.sizes), "")
        self._channel = next((axis for axis in "CλΛE" if axis in self.sizes), "")
        self.planes, self.series = self.sizes.get(self._depth, 1), self.sizes.get(self._position, 1)
        if max(self.series, self.sizes.get(self._channel, 1)) > MOST_SERIES:
            raise InputError(f"it claims more than {MOST_SERIES:,} images or channels, the limit")

    def frames(self, series: int, plane: int) -> list[dict[str, int]]:
        """The indices of each channel of one plane."""
        places = (
            {self._position: series, self._depth: plane, self._channel: channel}
            for channel in range(self.sizes.get(self._channel, 1))
        )
        return [{axis: place.get(axis, 0) for axis in self.sizes} for place in places]

    def plane(
        self, frame: Callable[[dict[str, int]], np.ndarray], series: int, plane: int
    ) -> np.ndarray:
        first, *others = self.frames(series, plane)
        pixels = frame(first)
        for index in others:
            pixels = pixels.astype(np.float32, copy=False) + frame(index)
        return pixels / (len(others) + 1) if others else pixels


def over_white(colour: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Transparent pixels as a viewer shows them."""
    full = np.iinfo(colour.dtype).max if colour.dtype.kind in "ui" else 1.0
    if alpha.min() >= full:
        return colour
    cover = (alpha / np.float32(full)).reshape(alpha.shape + (1,) * (colour.ndim - 2))
    return (colour * cover + full * (1 - cover)).astype(colour.dtype)
