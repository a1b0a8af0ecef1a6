"""Random changes that stand in for another microscope, camera and focus."""

import cv2
import numpy as np


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def other_microscope(image: np.ndarray, rng: np.random.Generator, grain: float = 1.0) -> np.ndarray:
    """`grain` is how many pixels of this image make one pixel of the network's view."""
    image = image.astype(np.float32)
    mean, spread = float(image.mean()), float(image.std()) + 1e-3
    x = (image - mean) / spread
    if rng.random() < 0.3:  # relief from another side
        angle, soft = rng.uniform(0, 2 * np.pi), cv2.GaussianBlur(x, (0, 0), grain * 0.8)
        slope = cv2.Sobel(soft, -1, 1, 0) * np.cos(angle) + cv2.Sobel(soft, -1, 0, 1) * np.sin(
            angle
        )
        x = x + np.float32(rng.uniform(0.2, 0.9) / (slope.std() + 1e-6)) * slope
    if rng.random() < 0.4:  # more or less of the broad shading, as bright field and halos give
        x = x - np.float32(rng.uniform(-0.6, 0.95)) * cv2.blur(
            x, (int(grain * rng.uniform(5, 16)),) * 2
        )
    if rng.random() < 0.3:
        x = cv2.GaussianBlur(x, (0, 0), grain * rng.uniform(0.4, 1.2))
    if rng.random() < 0.15:  # the other side of focus, or phase contrast
        x = -x
    if rng.random() < 0.5:
        x = x + np.float32(rng.uniform(-0.35, 0.35)) * np.abs(x)
    if rng.random() < 0.15:  # blown highlights
        x = np.minimum(x, np.float32(rng.uniform(1, 3)) * x.std())
    if rng.random() < 0.5:
        x = x + rng.standard_normal(x.shape, np.float32) * log_uniform(rng, 0.02, 0.2) * grain**0.5
    return (128 + 20 * x).astype(np.float32)
