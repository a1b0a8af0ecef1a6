"""The published extractor: pre-segmentation, edge-based thresholding and contour following."""

import cv2
import numpy as np

from diatomgui.core.contours import geometry
from diatomgui.core.contours.tracer import OUTLINE_POINTS, Trace
from diatomgui.core.contours.upright import Frame
from diatomgui.core.imaging.picture import resized

WORKING_SIDE = 1040


def _disc(diameter: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (diameter, diameter))


def _above_otsu(values: np.ndarray, inside: np.ndarray) -> np.ndarray:
    from skimage.filters import threshold_otsu

    return ((values > threshold_otsu(values[inside])) & inside).astype(np.uint8)


def structured_regions(edges: np.ndarray) -> list[np.ndarray]:
    """Pre-segmentation: regions rich in edges, unlike flat debris. Outer borders merge nested ones."""
    structure = np.sqrt(cv2.blur(edges, (11, 11)))
    regions = _above_otsu(structure, np.ones(edges.shape, bool))
    return geometry.borders(cv2.dilate(regions, _disc(9)))


def threshold_region(edges: np.ndarray, region: np.ndarray) -> list[np.ndarray]:
    """Edge-based thresholding inside one region, then following the borders of what is left."""
    corner = region.min(0).astype(int)
    right, bottom = region.max(0).astype(int) + 1
    local = np.pad(edges[corner[1] : bottom, corner[0] : right], 8)
    inside = geometry.rasterise(region - corner + 8, local.shape) > 0
    closed = cv2.morphologyEx(_above_otsu(np.sqrt(local), inside), cv2.MORPH_CLOSE, _disc(7))
    for border in geometry.borders(closed):
        closed = np.maximum(closed, geometry.rasterise(border, closed.shape))
    solid = cv2.erode(cv2.morphologyEx(closed, cv2.MORPH_OPEN, _disc(9)), _disc(3))
    return [border + corner - 8 for border in geometry.borders(solid)]


def outlines(grey: np.ndarray) -> list[Trace]:
    """Smooth, nearly convex objects. Quality is the share of its hull that one fills."""
    shrink = max(max(grey.shape) / WORKING_SIDE, 1)
    rows, columns = (max(round(side / shrink), 1) for side in grey.shape)
    small = cv2.GaussianBlur(resized(grey, columns, rows).astype(np.float32), (0, 0), 1)
    edges = cv2.magnitude(cv2.Sobel(small, -1, 1, 0), cv2.Sobel(small, -1, 0, 1))
    if min(small.shape) < 12 or np.percentile(edges, 99.5) <= 3.5 * np.median(edges):  # only noise
        return []
    found = []
    for region in structured_regions(edges):
        for border in threshold_region(edges, region):
            size = geometry.area(border)
            if size < max(150, 0.001 * small.size):
                continue
            solidity = size / cv2.contourArea(cv2.convexHull(border.astype(np.float32)))
            if solidity < 0.75:
                continue
            on_frame = ((border <= 1) | (border >= [columns - 2, rows - 2])).any(1).mean()
            fills_crop = Frame.around(border).length > 0.8 * max(small.shape)
            outline = geometry.smooth(geometry.resample(border, OUTLINE_POINTS), 1)
            outline = geometry.rescale(
                geometry.clockwise(outline), np.divide(grey.shape, small.shape)[::-1]
            )
            found.append(
                Trace(
                    outline,
                    float(solidity > 0.85 and (fills_crop or on_frame < 0.02)),
                    1.0,
                    solidity,
                )
            )
    return found
