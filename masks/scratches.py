"""Scratches: nearly straight lines and arcs of ellipses, as work on Thanka murals draws them."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..core.pixels import Mask
from .coverage import Shape
from .outlines import Outline, anywhere, fill_until, unit_vectors

POINTS = 48
ALONG = np.linspace(0, 1, POINTS)


def scratches(shape: Shape, coverage: float, rng: np.random.Generator) -> Mask:
    """Tapering lines and arcs of uneven width, some in parallel bundles, and small elliptical gouges."""
    return fill_until(shape, coverage, _marks(shape, coverage, rng))


def _marks(shape: Shape, coverage: float, rng: np.random.Generator) -> Iterator[Outline]:
    side = math.sqrt(math.prod(shape))
    usual_width = side / 256 * (0.7 + 12 * coverage)
    usual_angle = rng.uniform(0, math.pi)
    while True:
        centre = anywhere(shape, rng)
        angle = rng.normal(usual_angle, 0.3) if rng.random() < 0.5 else rng.uniform(0, math.pi)
        axes = unit_vectors(np.array([angle, angle + math.pi / 2]))
        width = usual_width * rng.lognormal(0, 0.55)
        form = rng.random()
        if form < 0.2:
            rim = unit_vectors(2 * math.pi * ALONG) * (1 + 0.12 * _wobble(rng, 12))[:, None]
            yield centre + rim * [width * rng.uniform(1.5, 4), width * rng.uniform(0.7, 1.5)] @ axes
            continue
        length = side * rng.uniform(0.3, 1) ** 2
        course = length * (_arc(rng) if form < 0.4 else _line(rng))
        # Something rough dragged over the wall leaves several tracks side by side.
        for track in range(rng.integers(2, 5) if rng.random() < 0.25 else 1):
            shift = np.array([rng.normal(0, 0.06 * length), track * (2 * width + side / 80) * rng.uniform(0.8, 1.2)])
            yield centre + _ribbon(course + shift, width / (1 + track), rng) @ axes


def _line(rng: np.random.Generator) -> NDArray[np.float64]:
    bow = rng.normal(0, 0.15) * (ALONG - 0.5) ** 2
    return np.column_stack([ALONG - 0.5, bow + 0.004 * _wobble(rng, 7)])


def _arc(rng: np.random.Generator) -> NDArray[np.float64]:
    arc = unit_vectors(rng.uniform(0, 2 * math.pi) + rng.uniform(1.2, 4) * ALONG) * [0.4, rng.uniform(0.1, 0.3)]
    return arc - arc[POINTS // 2]


def _ribbon(course: NDArray[np.float64], width: float, rng: np.random.Generator) -> Outline:
    """The outline of a groove along `course` that bites quickly, trails off, and has two ragged sides."""
    dx, dy = np.gradient(course, axis=0).T
    normals = unit_vectors(np.arctan2(dx, -dy))
    reach = width / 2 * np.sin(math.pi * ALONG**0.6) * np.exp(0.3 * _wobble(rng, 9))
    left, right = (normals * (reach * rng.lognormal(0, 0.3, POINTS))[:, None] for _ in range(2))
    return np.concatenate([course + left, (course - right)[::-1]])


def _wobble(rng: np.random.Generator, knots: int) -> NDArray[np.float64]:
    return np.interp(ALONG, np.linspace(0, 1, knots), rng.standard_normal(knots))
