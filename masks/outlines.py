"""Masks that are built up from filled outlines, one after another."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.pixels import Mask
from .coverage import Shape, hole_pixels, lowest

Outline = NDArray[np.float64]
"""The corners of a polygon, as rows of x, y."""


def fill_until(shape: Shape, coverage: float, outlines: Iterator[Outline], *, norm: float = 2) -> Mask:
    """Fill `outlines` until `coverage` is met. The last keeps the pixels nearest, by `norm`, to its first corner."""
    missing = hole_pixels(shape, coverage)
    mask = np.zeros(shape, bool)
    while missing:
        corners = np.rint(next(outlines)).astype(np.int32)
        left, top = np.maximum(corners.min(axis=0), 0).tolist()
        right, bottom = np.maximum(corners.max(axis=0) + 1, 0).tolist()
        window = mask[top:bottom, left:right]
        if not window.size:
            continue
        filled = np.zeros(window.shape, np.uint8)
        cv2.fillPoly(filled, [corners], 1, offset=(-left, -top))
        new = filled.view(bool) & ~window
        count = int(np.count_nonzero(new))
        if count > missing:
            distance = np.linalg.norm(np.argwhere(new) + np.array([top, left]) - corners[0, ::-1], norm, axis=1)
            new[new.copy()] = lowest(distance, missing)
        window |= new
        missing -= min(count, missing)
    return mask


def anywhere(shape: Shape, rng: np.random.Generator) -> NDArray[np.float64]:
    """A random x, y inside the picture."""
    return rng.random(2) * shape[::-1] - 0.5


def unit_vectors(angles: NDArray[np.float64] | float) -> NDArray[np.float64]:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)
