"""TIFF in its plain, ImageJ, OME, Olympus, Zeiss, FEI, Aperio and pyramidal flavours."""

import logging
import math
import re
import weakref
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from threading import Lock
from typing import Any
from xml.etree import ElementTree

import numpy as np
import tifffile

from diatomgui.core.errors import InputError
from diatomgui.core.imaging import scale
from diatomgui.core.imaging.source import Axes, Box, Source, check_bytes, over_white

logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # faults reach the user as errors

SIDE_PICTURES = ("thumbnail", "label", "macro", "overview", "map")
LARGEST_WHOLE = 64_000_000  # pixels; a larger page is read piece by piece if it is stored so
LARGEST_PIECE = 32_000_000
OLYMPUS_TAG, ORIENTATION_TAG = 33560, 274
PHOTOMETRIC = tifffile.PHOTOMETRIC


def sources(path: Path) -> list[Source]:
    with tifffile.TiffFile(path) as tiff:
        found = []
        for index in _data_series(tiff):
            series = tiff.series[index]
            page = series.keyframe
            axes = Axes(
                {a: n for a, n in zip(series.axes, series.shape, strict=True) if a != "S"}, "RM"
            )
            um_per_px, origin = _pixel_size(tiff, index)
            size = (page.imagewidth, page.imagelength)
            common: dict[str, Any] = {
                "name": series.name,
                "um_per_px": um_per_px,
                "scale_source": origin,
            }
            if size[0] * size[1] > LARGEST_WHOLE and _Scan.possible(page):
                scan = Source(*size, axes.planes, **common, read=_Scan(path, index, axes).read)
                shrinks = tuple(size[0] / level.keyframe.imagewidth for level in series.levels)
                found.append(replace(scan, shrinks=shrinks))
                continue
            if page.tags.valueof(ORIENTATION_TAG, 1) in (5, 6, 7, 8):
                size = size[::-1]
            for position in range(axes.series):
                load = partial(_load, path, index, axes, position)
                found.append(Source(*size, axes.planes, **common, load=load))
            check_bytes(page.nbytes)
        return found


def _data_series(tiff: tifffile.TiffFile) -> list[int]:
    """The series that are images, not previews or labels."""
    if not tiff.series:
        raise InputError("it holds no image")
    pages = dict(enumerate(series.keyframe for series in tiff.series))
    if olympus := [i for i, page in pages.items() if OLYMPUS_TAG in page.tags]:
        return olympus
    largest = max(page.imagewidth * page.imagelength for page in pages.values())

    def is_preview(page: tifffile.TiffPage) -> bool:
        pixels = page.imagewidth * page.imagelength
        thumbnail = not tiff.is_ome and pixels <= 512 * 512 and pixels * 4 <= largest
        return pixels < largest and (page.is_reduced or thumbnail)

    data = [i for i, page in pages.items() if not is_preview(page)]
    return [i for i in data if tiff.series[i].name.lower() not in SIDE_PICTURES] or data


def _pixel_size(tiff: tifffile.TiffFile, index: int) -> tuple[float | None, str]:
    """A vendor's own tag wins over the resolution tag."""
    page = tiff.series[index].keyframe
    x = y = None
    pitch = [1 / r if r else 0.0 for r in page.resolution]
    if tiff.is_ome:
        origin, described = (
            "OME",
            ElementTree.fromstring(tiff.ome_metadata or "").findall(".//{*}Pixels"),
        )
        pixels = described[index].attrib if index < len(described) else {}
        x, y = (
            float(pixels.get(f"PhysicalSize{a}", 0))
            * scale.UM_PER_UNIT.get(pixels.get(f"PhysicalSize{a}Unit", "µm"), 0)
            for a in "XY"
        )
    elif olympus := page.tags.valueof(OLYMPUS_TAG):
        origin, x, y = (
            "Olympus",
            olympus.get("pixelsizex", 0) * 1e6,
            olympus.get("pixelsizey", 0) * 1e6,
        )
    elif "ap_width" in (zeiss := tiff.sem_metadata or {}):
        # Its ap_pixel_size holds for a 1024-pixel frame only.
        _, width, unit = zeiss["ap_width"]
        origin, x = "Zeiss", width * scale.UM_PER_UNIT.get(unit, 0) / page.imagewidth
    elif fei := (tiff.fei_metadata or {}).get("Scan"):
        origin, x, y = "FEI", fei.get("PixelWidth", 0) * 1e6, fei.get("PixelHeight", 0) * 1e6
    elif aperio := re.search(r"\|MPP = ([\d.]+)", page.description):
        origin, x = "Aperio", float(aperio[1])
    elif unit := scale.UM_PER_UNIT.get(str((tiff.imagej_metadata or {}).get("unit")).lower()):
        origin, x, y = "ImageJ", pitch[0] * unit, pitch[1] * unit
    else:
        unit = {2: 25400, 3: 1e4, 4: 1e3, 5: 1}.get(page.resolutionunit, 0)
        size = scale.believable(pitch[0] * unit, pitch[1] * unit, scale.COARSEST_UNNAMED)
        return size, "TIFF resolution tag" if size else ""
    size = scale.believable(x, y)
    return size, f"{origin} metadata" if size else ""


def _page_number(series: Any, index: dict[str, int]) -> int:
    outer = series.ndim - len(series.keyframe.shape)
    place = [index.get(axis, 0) for axis in series.axes[:outer]]
    return int(np.ravel_multi_index(place, series.shape[:outer])) if place else 0


def _load(path: Path, number: int, axes: Axes, position: int, plane: int) -> np.ndarray:
    with tifffile.TiffFile(path) as tiff:
        series = tiff.series[number]
        page = series.keyframe

        def frame(index: dict[str, int]) -> np.ndarray:
            if (
                series.is_truncated
                or page.imagedepth > 1
                or page.samplesperpixel > 1
                and "S" not in series.axes
            ):
                check_bytes(series.nbytes)  # its planes are not pages of their own
                pixels = series.asarray()[tuple(index.get(a, slice(None)) for a in series.axes)]
            else:
                pixels = series.asarray(key=_page_number(series, index))
            planar = page.planarconfig == tifffile.PLANARCONFIG.SEPARATE and pixels.ndim == 3
            pixels = np.moveaxis(pixels, 0, -1) if planar else pixels
            return _as_seen(pixels.reshape(page.imagelength, page.imagewidth, -1), page)

        pixels = axes.plane(frame, position, plane)
        orientation = page.tags.valueof(ORIENTATION_TAG, 1)
    pixels = pixels.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else pixels
    return pixels[
        :: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1
    ]


def _as_seen(samples: np.ndarray, page: tifffile.TiffPage) -> np.ndarray:
    """`(rows, columns, samples)` as grey or RGB."""
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        palette = page.colormap.T
        return (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)[
            samples[..., 0].astype(np.uint16)
        ]
    if page.photometric == PHOTOMETRIC.SEPARATED and samples.shape[2] >= 4:
        paper = 1 - samples[..., :4] / np.float32(2**page.bitspersample - 1)
        return (255 * paper[..., :3] * paper[..., 3:]).astype(np.uint8)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        return ~samples[..., 0] if samples.dtype.kind in "bu" else -samples[..., 0]
    colours = 3 if samples.shape[2] >= 3 else 1
    colour = samples[..., :3] if colours == 3 else samples[..., 0]
    has_alpha = samples.shape[2] > colours and page.extrasamples[:1] in ((1,), (2,))
    return over_white(colour, samples[..., colours]) if has_alpha else colour


class _Scan:
    """A page too large to decode whole, read by its tiles, its strips or straight from the file."""

    def __init__(self, path: Path, series: int, axes: Axes) -> None:
        self._tiff, self._lock, self._axes = tifffile.TiffFile(path), Lock(), axes
        self._levels = self._tiff.series[series].levels
        self._piece = lru_cache(max(2**27 // math.prod(self._levels[0].keyframe.chunks), 1))(
            self._decode
        )
        weakref.finalize(self, self._tiff.close)

    @staticmethod
    def possible(page: tifffile.TiffPage) -> bool:
        interleaved = page.samplesperpixel == 1 or page.planarconfig == tifffile.PLANARCONFIG.CONTIG
        return interleaved and (page.is_final or math.prod(page.chunks) <= LARGEST_PIECE)

    def read(self, plane: int, level: int, box: Box) -> np.ndarray:
        series = self._levels[level]
        return self._axes.plane(
            lambda index: self._region(level, _page_number(series, index), box), 0, plane
        )

    def _page(self, level: int, number: int) -> Any:
        with self._lock:
            return self._levels[level].pages[number]

    def _decode(self, level: int, number: int, piece: int) -> np.ndarray | None:
        page = self._page(level, number)
        with self._lock:
            self._tiff.filehandle.seek(page.dataoffsets[piece])
            data = self._tiff.filehandle.read(page.databytecounts[piece])
        pixels = page.keyframe.decode(data or None, piece, jpegtables=page.keyframe.jpegtables)[0]
        return None if pixels is None else pixels[0]

    def _region(self, level: int, number: int, box: Box) -> np.ndarray:
        left, top, right, bottom = box
        page = self._page(level, number)
        key = page.keyframe
        shape = (key.imagelength, key.imagewidth, key.samplesperpixel)
        if key.is_final and not key.is_tiled:
            stored = self._tiff.byteorder + key.dtype.char
            mapped = np.memmap(self._tiff.filehandle.path, stored, "r", page.dataoffsets[0], shape)
            return _as_seen(np.array(mapped[top:bottom, left:right], key.dtype), key)
        rows, columns = key.chunks[:2]
        check_bytes(rows * columns * key.samplesperpixel * key.dtype.itemsize)
        out = np.zeros((bottom - top, right - left, shape[2]), key.dtype)
        for y in range(top // rows * rows, bottom, rows):
            for x in range(left // columns * columns, right, columns):
                piece = self._piece(
                    level, number, y // rows * -(-shape[1] // columns) + x // columns
                )
                if piece is not None:
                    part = piece[max(top - y, 0) : bottom - y, max(left - x, 0) : right - x]
                    out[max(y - top, 0) :, max(x - left, 0) :][: part.shape[0], : part.shape[1]] = (
                        part
                    )
        return _as_seen(out, key)
