"""Brush strokes and boxes: the kinds of hole that LaMa and MAT are trained on. Sizes follow the picture's."""

import math
from collections.abc import Iterator

import numpy as np

from ..core.pixels import Mask
from .coverage import Shape
from .outlines import Outline, anywhere, fill_until, unit_vectors

HALF_TURN = np.linspace(-math.pi / 2, math.pi / 2, 17)


def strokes(shape: Shape, coverage: float, rng: np.random.Generator) -> Mask:
    """Zigzags of a round brush."""
    return fill_until(shape, coverage, _stroke_segments(shape, coverage, rng))


def boxes(shape: Shape, coverage: float, rng: np.random.Generator) -> Mask:
    """Upright rectangles, which may overlap each other and the picture's edge."""
    return fill_until(shape, coverage, _rectangles(shape, coverage, rng), norm=math.inf)


def _stroke_segments(shape: Shape, coverage: float, rng: np.random.Generator) -> Iterator[Outline]:
    side = math.sqrt(math.prod(shape))
    far = np.array(shape[::-1]) - 1
    while True:
        radius = side * rng.uniform(0.02, 0.09) * math.sqrt(coverage + 0.02)
        start = anywhere(shape, rng)
        heading = rng.uniform(0, 2 * math.pi)
        for corner in range(rng.integers(2, 9)):
            end = start + side * rng.uniform(0.06, 0.3) * unit_vectors(heading)
            # The brush rebounds from the picture's edge, and does not slide along it.
            end = far - np.abs(far - np.abs(end))
            dx, dy = end - start
            cap = radius * unit_vectors(math.atan2(dy, dx) + HALF_TURN)
            # Rolled so that the outline begins at its rear tip, and a segment cut short keeps a round end.
            yield np.roll(np.concatenate([start - cap, end + cap]), -(len(cap) // 2), axis=0)
            start = end
            heading += (-1) ** corner * rng.uniform(0.5, 2.7)


def _rectangles(shape: Shape, coverage: float, rng: np.random.Generator) -> Iterator[Outline]:
    while True:
        half = rng.uniform(0.1, 0.35, 2) * math.sqrt(coverage) * np.array(shape[::-1])
        yield anywhere(shape, rng) + half * [(-1, -1), (1, -1), (1, 1), (-1, 1)]
