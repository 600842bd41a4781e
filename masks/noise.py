"""Random fields that make damage uneven."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from .coverage import Shape


def smooth_noise(shape: Shape, wavelength: float, rng: np.random.Generator) -> NDArray[np.float32]:
    """A field of about unit deviation whose features are `wavelength` pixels wide."""
    rows, columns = shape
    knots = rng.standard_normal((math.ceil(rows / wavelength) + 1, math.ceil(columns / wavelength) + 1), np.float32)
    return np.asarray(cv2.resize(knots, (columns, rows), interpolation=cv2.INTER_CUBIC), np.float32)


def fractal_noise(shape: Shape, widest: float, finest: float, rng: np.random.Generator) -> NDArray[np.float32]:
    """Octaves of smooth noise, each half as wide as the last and a little weaker."""
    field = smooth_noise(shape, widest, rng)
    for octave in range(1, int(math.log2(max(widest / finest, 1))) + 1):
        field += 0.7**octave * smooth_noise(shape, widest / 2**octave, rng)
    return field
