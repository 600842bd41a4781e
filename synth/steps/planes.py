"""Single-channel float pictures: random textures, blurs and drawn shapes."""

from collections.abc import Iterable
from math import log2

import cv2
import numpy as np
from numpy.typing import NDArray

from .window import Points, Window

Plane = NDArray[np.floating]
"""Always float32, though NumPy's own types lose track of that in arithmetic."""

# The standard deviation that uniform noise on -0.5..0.5 is left with after 0, 1, and more doublings.
_SPREAD = (0.2887, 0.158, 0.142)


def fractal(window: Window, finest: float, coarsest: float, rng: np.random.Generator, slope: float = 0.3) -> Plane:
    """Noise of mean 0 and variance 1 with features from `finest` to `coarsest` pixels, which weigh size^slope.

    It is scaled by its expected variance and not its own, so a small window looks like a crop of a large one.
    """
    first = max(0, round(log2(finest / window.step)))
    last = max(first, round(log2(coarsest / window.step)))
    weights = {level: 2 ** (slope * level) for level in range(first, last + 1)}
    total = sum(weight**2 for weight in weights.values()) ** 0.5
    field = np.zeros([(side >> last + 1) + 5 for side in window.shape], np.float32)
    for level in range(last, -1, -1):
        rows, columns = ((side >> level) + 5 if level else side for side in window.shape)
        # A random shift at each level hides the grid.
        top, left = divmod(int(rng.random() * 4), 2)
        field = cv2.pyrUp(field)[2 + top : 2 + top + rows, 2 + left : 2 + left + columns]
        if level in weights:
            gain = weights[level] / total / _SPREAD[min(level, 2)]
            noise = rng.random((rows, columns), np.float32)
            field = cv2.addWeighted(noise, gain, field, 1, -gain / 2, noise)
    return np.asarray(field, np.float32)


def streaks(window: Window, width: float, length: float, degrees: float, rng: np.random.Generator) -> Plane:
    """Noise of variance near 1, drawn out in one direction."""
    reach = abs(window.extent) / 2
    noise = rng.standard_normal((int(2 * reach / width) + 4, int(2 * reach / length) + 4), np.float32) * np.float32(1.5)
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix = np.array([[cos / length, -sin / length], [sin / width, cos / width]]) * window.step
    origin = (np.array(noise.shape[::-1]) - 1) / 2 - matrix @ np.array(window.shape[::-1]) / 2
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    to_noise = np.column_stack([matrix, origin])
    return np.asarray(cv2.warpAffine(noise, to_noise, window.shape[::-1], flags=flags), np.float32)


def ramp(values: Plane, low: float, high: float) -> Plane:
    """0 at `low` and 1 at `high`, level beyond them."""
    scaled = values - np.float32(low)
    scaled *= np.float32(1 / (high - low))
    return scaled.clip(0, 1, out=scaled)


def blurred(plane: Plane, sigma: float) -> Plane:
    side = 2 * int(2.5 * sigma + 0.75) + 1
    return np.asarray(cv2.GaussianBlur(plane, (side, side), sigma), np.float32) if sigma > 0.2 else plane


def doubled(picture: Plane, window: Window) -> Plane:
    """Bring a picture of `window.halved()` up to the window."""
    return np.asarray(cv2.pyrUp(picture, dstsize=window.shape[::-1]), np.float32)


def drawn(window: Window, outlines: Iterable[Points], *, filled: bool) -> Plane:
    """1 on the lines, or inside the outlines, and 0 elsewhere."""
    canvas = np.zeros(window.shape, np.uint8)
    for outline in outlines:
        vertices = (window.to_pixels(outline) * 16).view(np.float64).reshape(-1, 2).astype(np.int32)
        if filled:
            cv2.fillPoly(canvas, [vertices], (255,), cv2.LINE_AA, 4)
        else:
            cv2.polylines(canvas, [vertices], False, (255,), 1, cv2.LINE_AA, 4)
    return canvas * np.float32(1 / 255)
