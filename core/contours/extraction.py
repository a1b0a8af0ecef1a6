"""All the outlines of an image, a tile at a time, at whatever scale its valves have."""

from dataclasses import replace

import numpy as np

from diatomgui.core.contours import published, search
from diatomgui.core.contours.found import Found, new_among, sharpest_plane
from diatomgui.core.imaging.picture import ALL_IN_FOCUS, Picture
from diatomgui.core.imaging.source import Box

EXTRACTORS = ("learned", "published")
ONE_TILE, TILE, TILE_MARGIN = 6500, 4096, 512


def tiles(region: Box) -> list[Box]:
    left, top, right, bottom = region
    if max(right - left, bottom - top) <= ONE_TILE:
        return [region]
    return [
        (x, y, min(x + TILE, right), min(y + TILE, bottom))
        for y in range(top, bottom, TILE)
        for x in range(left, right, TILE)
    ]


def extract(
    picture: Picture, um_per_px: float | None = None, extractor: str = "learned"
) -> list[Found]:
    found: list[Found] = []
    for tile in tiles(picture.box):
        found += new_among(
            extract_tile(picture, tile, um_per_px, extractor), [f.outline for f in found]
        )
    return found


def extract_tile(
    picture: Picture, tile: Box, um_per_px: float | None, extractor: str
) -> list[Found]:
    """The outlines centred in a tile or just beyond it, in reading order.

    Neighbouring tiles may both report one on their seam: pass the result through `new_among`.
    """
    box = (
        tile[0] - TILE_MARGIN,
        tile[1] - TILE_MARGIN,
        tile[2] + TILE_MARGIN,
        tile[3] + TILE_MARGIN,
    )
    if extractor == "published":
        window = picture.read_region(box, 1, ALL_IN_FOCUS)
        found = [
            Found(window.to_image(t.outline), t.whole, t.quality)
            for t in published.outlines(window.pixels)
        ]
        found = [replace(f, plane=sharpest_plane(picture, f.outline)) for f in found]
    else:
        found = search.search(picture, box, um_per_px)
    low, high = np.array(tile[:2]) - 16, np.array(tile[2:]) + 16
    owned = [f for f in found if ((low <= f.outline.mean(0)) & (f.outline.mean(0) < high)).all()]
    return sorted(owned, key=lambda f: (not f.is_whole, *f.outline.mean(0)[::-1]))
