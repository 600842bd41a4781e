"""Paint that has come away in flakes."""

import math

import cv2
import numpy as np

from ..core.pixels import Mask
from .coverage import Shape, hole_pixels, lowest
from .noise import fractal_noise, smooth_noise


def flaking(shape: Shape, coverage: float, rng: np.random.Generator) -> Mask:
    """Losses with angular edges and stray flakes around them: whole flakes fall, where the paint holds least."""
    total = hole_pixels(shape, coverage)
    side = math.sqrt(math.prod(shape))
    flake = rng.uniform(4, 9) * max(1, side / 256) ** 0.6
    adhesion = fractal_noise(shape, max(flake, side / rng.uniform(3, 7)), flake, rng)

    # Flakes are the cells around random centres, which crowd in places so that sizes vary.
    centres = rng.random(shape, np.float32) < np.exp(smooth_noise(shape, 4 * flake, rng)) / flake**2
    centres.flat[rng.integers(centres.size)] = True
    _, cells = cv2.distanceTransformWithLabels(
        (~centres).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    hold = np.zeros(int(cells.max()) + 1, np.float32)
    hold[cells[centres]] = adhesion[centres] + rng.laplace(0, rng.uniform(0.15, 0.35), np.count_nonzero(centres))
    # Fine noise chips the edges, and splits the flake at which the coverage is met.
    order = cv2.GaussianBlur(hold[cells], (3, 3), 0.6) + 0.06 * smooth_noise(shape, flake / 3, rng)
    return lowest(np.asarray(order, np.float32), total)
