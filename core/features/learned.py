"""The learned descriptor: pooled features of two networks, whitened within species."""

from functools import cache

import numpy as np

from diatomgui.core import shipped
from diatomgui.core.contours.upright import Frame
from diatomgui.core.features.portrait import portrait


def _settled(view: np.ndarray) -> np.ndarray:
    """The one of its four flips that is brighter towards the bottom and the right."""
    down, right = (
        1 if view.sum(axis) @ np.linspace(-1, 1, view.shape[1 - axis]) >= 0 else -1
        for axis in (1, 0)
    )
    return view[::down, ::right]


def network_features(view: np.ndarray) -> np.ndarray:
    """Neither mirroring nor the choice of pole matters. The networks share three of the flips."""
    view = _settled(view)
    texture = shipped.run_network("convnet", np.stack([view[::-1], view[:, ::-1]])[:, None])[0]
    return np.r_[texture.mean(0), shipped.run_network("transformer", view[None, None])[0][0]]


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
