"""All the outlines of an image, a tile at a time, at whatever scale its valves have."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from diatomgui.core.contours import finder, geometry, published, tracer
from diatomgui.core.contours.upright import Frame
from diatomgui.core.imaging.picture import ALL_IN_FOCUS, Picture, sharpness
from diatomgui.core.imaging.source import Box

EXTRACTORS = ("learned", "published")
ONE_TILE, TILE, TILE_MARGIN = 6500, 4096, 512
VIEW_PIXELS = 200_000  # the finder sees an ordinary field at about this size
VIEW_UM = 0.14  # and was trained at about this many µm per pixel
SHORTEST = 24  # pixels; a shorter object cannot be told from dirt
MOST_CANDIDATES = 3000  # per tile and scale


@dataclass(frozen=True)
class Found:
    """One outline in image coordinates. `whole` is the chance that it is a whole valve."""

    outline: np.ndarray
    whole: float
    quality: float
    plane: int = 0
    diatom: float = 1.0

    @property
    def is_whole(self) -> bool:
        return self.whole >= 0.5


def tiles(region: Box) -> list[Box]:
    left, top, right, bottom = region
    if max(right - left, bottom - top) <= ONE_TILE:
        return [region]
    return [
        (x, y, min(x + TILE, right), min(y + TILE, bottom))
        for y in range(top, bottom, TILE)
        for x in range(left, right, TILE)
    ]


def extract(picture: Picture, um_per_px: float | None = None, extractor: str = "learned") -> list[Found]:
    found: list[Found] = []
    for tile in tiles(picture.box):
        found += new_among(extract_tile(picture, tile, um_per_px, extractor), [f.outline for f in found])
    return found


def extract_tile(picture: Picture, tile: Box, um_per_px: float | None, extractor: str) -> list[Found]:
    """The outlines centred in a tile or just beyond it, in reading order.

    Neighbouring tiles may both report one on their seam: pass the result through `new_among`.
    """
    box = (tile[0] - TILE_MARGIN, tile[1] - TILE_MARGIN, tile[2] + TILE_MARGIN, tile[3] + TILE_MARGIN)
    if extractor == "published":
        window = picture.read_region(box, 1, ALL_IN_FOCUS)
        found = [Found(window.to_image(t.outline), t.whole, t.quality) for t in published.outlines(window.pixels)]
        found = [replace(f, plane=sharpest_plane(picture, f.outline)) for f in found]
    else:
        found = _learned(picture, box, um_per_px)
    low, high = np.array(tile[:2]) - 16, np.array(tile[2:]) + 16
    owned = [f for f in found if ((low <= f.outline.mean(0)) & (f.outline.mean(0) < high)).all()]
    return sorted(owned, key=lambda f: (not f.is_whole, *f.outline.mean(0)[::-1]))


def new_among(found: list[Found], present: Sequence[np.ndarray]) -> list[Found]:
    """Those that are not one of the outlines already there, or a part of one."""
    if not present or not found:
        return found
    low, high = np.array([o.min(0) for o in present]), np.array([o.max(0) for o in present])

    def is_new(outline: np.ndarray) -> bool:
        near = np.flatnonzero(((low <= outline.max(0)) & (high >= outline.min(0))).all(1))
        return not any(_same(outline, present[i]) for i in near)

    return [f for f in found if is_new(f.outline)]


def _same(outline: np.ndarray, other: np.ndarray) -> bool:
    iou, inside = geometry.overlap(outline, other)
    return iou > 0.4 or inside > 0.7


def sharpest_plane(picture: Picture, outline: np.ndarray) -> int:
    def detail(plane: int) -> float:
        window = picture.around(outline, 0, plane)
        inside = geometry.rasterise(window.to_window(outline), window.pixels.shape)
        return float((sharpness(window.pixels) * inside).sum())

    return max(range(picture.planes), key=detail) if picture.planes > 1 else 0


def trace(picture: Picture, box: Frame, plane: int | None = None) -> Found | None:
    """The margin of the object in a rough box, on the given plane or else where it is sharpest."""
    plane = sharpest_plane(picture, box.corners()) if plane is None else plane
    window = picture.around(box.corners(), 0.9, plane)
    traced = tracer.trace(window.pixels, box.within(window))
    if traced is None or geometry.area(traced.outline) < 4:
        return None
    return Found(window.to_image(traced.outline), traced.whole, traced.quality, plane, traced.diatom)


def proposals(picture: Picture, box: Box, shrink: float, levels: Sequence[float]) -> Iterator[finder.Candidate]:
    """Rough outlines in image coordinates, for each level of belief, the likeliest valves first."""
    window = picture.read_region(box, shrink, ALL_IN_FOCUS)
    if min(window.pixels.shape) < 4 or window.pixels.min() == window.pixels.max():
        return
    belief = finder.maps(window.pixels)
    for level in levels:
        ranked = sorted(finder.candidates(belief, level), key=lambda c: -c.strength * (1 + c.whole))
        for candidate in ranked[:MOST_CANDIDATES]:
            yield replace(candidate, outline=window.to_image(candidate.outline))


def first_shrink(picture: Picture, um_per_px: float | None) -> float:
    """How much to reduce an image for the first look."""
    fitted = math.sqrt(picture.width * picture.height / VIEW_PIXELS)
    longest = max(picture.width, picture.height)
    coarsest = 4.5 if um_per_px is None else max(1.3 * VIEW_UM / um_per_px, 1)
    return max(min(fitted, coarsest), min(longest / 640, 1.5), 0.4)


def _learned(picture: Picture, box: Box, um_per_px: float | None) -> list[Found]:
    if min(picture.width, picture.height) < 6 or max(picture.width, picture.height) < SHORTEST:
        return []
    found: list[Found] = []
    tried: list[np.ndarray] = []

    def look(shrink: float, only_valves: bool) -> list[float]:
        """Trace what is new at one scale. Returns the lengths there of the likely valves."""
        lengths = []
        for candidate in proposals(picture, box, shrink, (0.5, 0.8, 0.25)):
            rough = Frame.around(candidate.outline)
            if candidate.whole > 0.5:
                lengths.append(rough.length / shrink)
            if rough.length < 0.7 * SHORTEST or (candidate.whole < 0.25 and (only_valves or candidate.strength < 0.6)):
                continue
            if any(geometry.overlap(candidate.outline, o)[0] > 0.6 for o in tried):
                continue
            if any(f.whole > 0.8 and geometry.overlap(candidate.outline, f.outline)[1] > 0.8 for f in found):
                continue
            tried.append(candidate.outline)
            if (traced := trace(picture, rough)) and (judged := _judged(picture, traced, candidate)):
                found.append(judged)
        return lengths

    shrink = first_shrink(picture, um_per_px)
    lengths = look(shrink, only_valves=False)
    look(2.2 * shrink, only_valves=True)
    while shrink > 1.3 and (
        shrink * um_per_px > 2.2 * VIEW_UM if um_per_px else not lengths or np.percentile(lengths, 30) < 36
    ):
        shrink = max(shrink / 2.2, 1)
        lengths = look(shrink, only_valves=True)
    return _distinct(found + _filling(picture, found))


def _judged(picture: Picture, traced: Found, candidate: finder.Candidate) -> Found | None:
    """Both networks' opinions together; nothing if they do not make a valve or a part of one."""
    agreement = geometry.overlap(candidate.outline, traced.outline)[0]
    whole = _logistic(0.7 * _logit(traced.whole) + 0.5 * _logit(candidate.whole * candidate.strength))
    judged = replace(traced, whole=whole)
    if Frame.around(traced.outline).length < SHORTEST or traced.diatom < 0.5:
        return None
    if judged.is_whole or (candidate.strength > 0.85 and traced.diatom > 0.9 and agreement > 0.6):
        return judged
    return None


def _filling(picture: Picture, found: list[Found]) -> list[Found]:
    """The valve of a tight crop, which leaves the finder no background to go by."""
    size = picture.width * picture.height
    if size > 4e6 or any(f.is_whole and geometry.area(f.outline) > 0.3 * size for f in found):
        return []
    if picture.overview(64).pixels.std() == 0:
        return []
    box = tracer.filling_box((picture.height, picture.width))
    traced = trace(picture, box)
    if traced is None or traced.diatom < 0.7 or geometry.area(traced.outline) < 0.2 * size:
        return []
    slender = max(picture.width, picture.height) > 1.9 * min(picture.width, picture.height)
    return [traced] if traced.whole > 0.8 or (not any(f.is_whole for f in found) and (slender or traced.quality > 0.85)) else []


def _distinct(found: list[Found]) -> list[Found]:
    kept: list[Found] = []
    for one in sorted(found, key=lambda f: -(f.whole + 2 * f.quality + 2 * f.is_whole)):
        if new_among([one], [k.outline for k in kept]):
            kept = [k for k in kept if geometry.overlap(k.outline, one.outline)[1] < 0.8 or not one.is_whole] + [one]
    return kept


def _logit(chance: float) -> float:
    chance = min(max(chance, 0.01), 0.99)
    return math.log(chance / (1 - chance))


def _logistic(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))
