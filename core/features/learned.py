"""The learned descriptor: pooled network features, whitened within species."""

from functools import cache

import numpy as np

from diatomgui.core import shipped
from diatomgui.core.contours.upright import Frame
from diatomgui.core.features.portrait import portrait


def network_features(view: np.ndarray) -> np.ndarray:
    """Averaged over the four flips, so that neither mirroring nor the choice of pole matters."""
    flips = np.stack([view, view[::-1], view[:, ::-1], view[::-1, ::-1]])
    return shipped.run_network("describer", flips[:, None])[0].mean(0)


@cache
def _projection() -> np.ndarray:
    """The matrix, with the mean to subtract as its first column."""
    return np.load(shipped.weights("projection.npy")).astype(np.float32)


def width() -> int:
    return _projection().shape[1] - 1


def describe(grey: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """A unit vector."""
    features, projection = (
        network_features(portrait(grey, outline, Frame.around(outline))),
        _projection(),
    )
    whitened = (features - projection[:, 0]) @ projection[:, 1:]
    return whitened / np.linalg.norm(whitened)
