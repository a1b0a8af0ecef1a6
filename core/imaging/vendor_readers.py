"""Zeiss CZI, Nikon ND2, Leica LIF, and the scanners that OpenSlide reads."""

import warnings
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import cv2
import numpy as np

from diatomgui.core.imaging import scale
from diatomgui.core.imaging.source import Axes, Box, Source, over_white


def _calibration(vendor: str, x: float | None, y: float | None) -> dict[str, Any]:
    size = scale.believable(x, y)
    return {"um_per_px": size, "scale_source": f"{vendor} metadata" if size else ""}


def czi(path: Path) -> list[Source]:
    import czifile

    def blocks(file: Any, index: dict[str, int]) -> list[Any]:
        """The full-resolution blocks at some indices."""
        wanted = [(file.axes.index(axis), step) for axis, step in index.items()]
        return [
            block
            for block in file.filtered_subblock_directory
            if block.stored_shape == block.shape
            and all(block.start[at] - file.start[at] == step for at, step in wanted)
        ]

    def place(block: Any) -> np.ndarray:
        x, y = block.axes.index("X"), block.axes.index("Y")
        corner = np.array([block.start[x], block.start[y]])
        return np.r_[corner, corner + [block.shape[x], block.shape[y]]]

    def load(scene: int, corner: np.ndarray, size: np.ndarray, plane: int) -> np.ndarray:
        def frame(index: dict[str, int]) -> np.ndarray:
            samples = 3 if file.shape[-1] >= 3 else 1
            mosaic = np.zeros((size[1], size[0], samples), file.dtype)
            for block in blocks(file, index):
                left, top, right, bottom = place(block) - np.tile(corner, 2)
                pixels = block.data_segment().data().reshape(bottom - top, right - left, -1)
                mosaic[top:bottom, left:right] = pixels[..., :samples]
            return mosaic if samples == 3 else mosaic[..., 0]

        with czifile.CziFile(path) as file:
            return axes.plane(frame, scene, plane)

    with czifile.CziFile(path) as file:
        axes = Axes(dict(zip(file.axes[:-1], file.shape, strict=False)), "S")
        metadata = ElementTree.fromstring(file.metadata() or "<none/>")
        x, y = (
            float(metadata.findtext(f".//Scaling/Items/Distance[@Id='{a}']/Value") or 0) * 1e6
            for a in "XY"
        )
        found = []
        for scene in range(axes.series):
            places = np.array(
                [place(b) for b in blocks(file, {"S": scene} if axes.series > 1 else {})]
            )
            corner = places[:, :2].min(0)
            size = places[:, 2:].max(0) - corner
            read = partial(load, scene, corner, size)
            found.append(
                Source(
                    int(size[0]),
                    int(size[1]),
                    axes.planes,
                    load=read,
                    **_calibration("Zeiss", x, y),
                )
            )
        return found


def nd2(path: Path) -> list[Source]:
    from nd2 import ND2File

    def load(position: int, plane: int) -> np.ndarray:
        with ND2File(path) as file:
            index = axes.frames(position, plane)[0]
            number = next(
                n for n, loop in enumerate(file.loop_indices) if loop.items() >= index.items()
            )
            pixels = np.array(file.read_frame(number))
        pixels = pixels.mean(0, dtype=np.float32) if "C" in sizes else pixels
        return pixels[..., 2::-1] if "S" in sizes else pixels  # Nikon stores blue first

    with warnings.catch_warnings(action="ignore"), ND2File(path) as file:
        sizes = dict(file.sizes)
        calibrated = file.is_legacy or all(
            c.volume.axesCalibrated[0] for c in file.metadata.channels or ()
        )
        x, y, _ = file.voxel_size() if calibrated else (0, 0, 0)
    axes = Axes({axis: size for axis, size in sizes.items() if axis not in "CS"}, "P")
    calibration = _calibration("Nikon", x if x != 1 else 0, y)  # the reader gives 1 for unknown
    return [
        Source(sizes["X"], sizes["Y"], axes.planes, load=partial(load, position), **calibration)
        for position in range(axes.series)
    ]


def lif(path: Path) -> list[Source]:
    from liffile import LifFile

    def load(number: int, axes: Axes, position: int, plane: int) -> np.ndarray:
        with LifFile(path) as file:
            image: Any = file.images[number]
            return axes.plane(lambda index: image.frame(**index), position, plane)

    found = []
    with LifFile(path) as file:
        for number, image in enumerate(file.images):
            if not {"X", "Y"} <= image.sizes.keys():
                continue
            axes = Axes({axis: size for axis, size in image.sizes.items() if axis != "S"}, "M")
            x, y = (abs(float(np.diff(image.coords.get(a, [0, 0])[:2]).sum())) * 1e6 for a in "XY")
            shape = (image.sizes["X"], image.sizes["Y"], axes.planes, image.name)
            found += [
                Source(
                    *shape,
                    load=partial(load, number, axes, position),
                    **_calibration("Leica", x, y),
                )
                for position in range(axes.series)
            ]
    return found


def scanner(path: Path) -> list[Source]:
    import openslide

    slide = openslide.OpenSlide(path)

    def read(_: int, level: int, box: Box) -> np.ndarray:
        shrink = slide.level_downsamples[level]
        corner, size = (
            (round(box[0] * shrink), round(box[1] * shrink)),
            (box[2] - box[0], box[3] - box[1]),
        )
        pixels = np.asarray(slide.read_region(corner, level, size))
        return over_white(cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB), pixels[..., 3])

    x, y = (float(slide.properties.get(f"openslide.mpp-{axis}", 0)) for axis in "xy")
    width, height = slide.dimensions
    return [
        Source(
            width,
            height,
            read=read,
            shrinks=slide.level_downsamples,
            **_calibration("scanner", x, y),
        )
    ]
