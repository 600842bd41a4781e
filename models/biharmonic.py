"""Biharmonic fill by conjugate gradients with a multigrid preconditioner: no matrix, so time and memory are linear.

The operator is the square of the five-point Laplacian with mirrored borders, and the unknowns are the hole's pixels.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.pixels import Image, Mask, from_float, to_float
from ..core.threads import side_by_side
from . import stencils
from .stencils import PAD, Plane

Part = tuple[tuple[slice, slice], Mask]  # a window, and its own share of the hole
EXACT = 1e-4  # a fortieth of an 8-bit level
_MOST_ITERATIONS = 2000
_DISTRICT = 320  # px
_MOST_THREADS = 3  # more would wait for the interpreter, and hold more memory
# Richardson steps at Chebyshev nodes damp the operator's eigenvalues from 2 to 64; coarser grids take the rest.
_STEPS = tuple(float(1 / (33 + 31 * np.cos(np.pi * (node + 0.5) / 4))) for node in (0, 3, 1, 2))


@dataclass
class _Level:
    shape: tuple[int, int]
    hole: NDArray[np.uint8]  # padded, as all planes are
    spans: NDArray[np.uint64]
    load: Plane
    correction: Plane
    scratch: Plane

    def relax(self, out: Plane, values: Plane, load: Plane, keep: float, push: float, bend: float) -> None:
        stencils.relax(out, values, load, self.hole, self.spans, np.float32(keep), np.float32(push), np.float32(bend))

    def smooth(self, step: float) -> None:
        self.relax(self.scratch, self.correction, self.load, 1, step, -step)
        self.correction, self.scratch = self.scratch, self.correction


def fill_biharmonic(image: Image, mask: Mask, tolerance: float = EXACT) -> Image:
    """Fill in place, clipped to each channel's known range. It stops when no pixel moves by `tolerance`."""
    planes, known = image.reshape(*mask.shape, -1), (~mask).view(np.uint8)
    ranges = [cv2.minMaxLoc(to_float(planes[..., channel]), known)[:2] for channel in range(planes.shape[2])]

    def fill(part: Part) -> None:
        """It uses only known pixels and writes only its own hole, so parts whose windows overlap do not race."""
        window, hole = part
        levels, shares = _levels(hole), _known_shares(mask[window])
        for channel, (low, high) in enumerate(ranges):
            pixels = planes[(*window, channel)]
            plane = _padded(_spread(to_float(pixels) * shares[0], shares))
            _solve(plane, levels, tolerance)
            pixels[hole] = from_float(plane[PAD:-PAD, PAD:-PAD][hole].clip(low, high), image.dtype)

    threads = min(cv2.getNumThreads(), _MOST_THREADS) if mask.size > _DISTRICT**2 else 1
    list(side_by_side(fill, _independent_parts(mask), threads))
    return image


def _independent_parts(mask: Mask) -> Iterator[Part]:
    """Holes that no stencil joins, gathered by district. Each part fits the cache, and converges at its own pace."""
    even = np.pad(mask, [(0, side % 2) for side in mask.shape])
    cells = even[::2, ::2] | even[1::2, ::2] | even[::2, 1::2] | even[1::2, 1::2]
    _, labels, boxes, centres = cv2.connectedComponentsWithStats(cells.view(np.uint8), connectivity=8)
    districts = np.concatenate([[-1], (centres[1:] // (_DISTRICT // 2)).astype(int) @ (1, len(labels[0]))])
    for district in np.unique(districts[1:]):
        chosen = districts == district
        left, top = np.maximum(boxes[chosen, :2].min(0) - PAD, 0)
        right, bottom = (boxes[chosen, :2] + boxes[chosen, 2:4]).max(0) + PAD
        window = slice(2 * top, 2 * bottom), slice(2 * left, 2 * right)
        own, hole = chosen[labels[top:bottom, left:right]].repeat(2, 0).repeat(2, 1), mask[window]
        yield window, hole & own[: hole.shape[0], : hole.shape[1]]


def _padded(plane: NDArray[Any]) -> NDArray[Any]:
    return cv2.copyMakeBorder(plane, PAD, PAD, PAD, PAD, cv2.BORDER_CONSTANT)


def _levels(hole: Mask) -> list[_Level]:
    levels = []
    while hole.any():
        padded = _padded(hole.view(np.uint8))
        planes = (np.zeros(padded.shape, np.float32) for _ in range(3))
        levels.append(_Level((hole.shape[0], hole.shape[1]), padded, stencils.find_spans(padded), *planes))
        even = np.pad(hole, [(0, side % 2) for side in hole.shape], mode="edge")
        hole = even[::2, ::2] & even[1::2, ::2] & even[::2, 1::2] & even[1::2, 1::2]
        if len(levels) > 1:
            # A clamped edge acts a cell further out on each coarser grid, and would overshoot.
            hole = cv2.erode(hole.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))).view(np.bool_)
    return levels


def _known_shares(hole: Mask) -> list[Plane]:
    shares = [(~hole).astype(np.float32)]
    while shares[-1].min() < 0.01 and max(shares[-1].shape) > 1:
        shares.append(np.asarray(cv2.pyrDown(shares[-1]), np.float32))
    return shares


def _spread(weighted: Plane, shares: list[Plane]) -> Plane:
    """A first guess: each unknown pixel takes the mean of the nearest known ones."""
    share = shares[0]
    if len(shares) == 1:
        return np.divide(weighted, np.maximum(share, np.float32(1e-30)))
    coarse = _spread(np.asarray(cv2.pyrDown(weighted), np.float32), shares[1:])
    return np.add(weighted, (1 - share) * cv2.pyrUp(coarse, dstsize=share.shape[::-1]))


def _solve(plane: Plane, levels: list[_Level], tolerance: float) -> None:
    top = levels[0]
    residual, direction = top.load, np.zeros_like(plane)
    top.relax(residual, plane, residual, 0, 0, -1)
    previous = np.inf
    for _ in range(_MOST_ITERATIONS):
        _precondition(levels)
        energy = stencils.dot(residual, top.correction, top.spans)
        if energy <= 1e-20:
            return
        stencils.combine(direction, np.float32(energy / previous), top.correction, np.float32(1), top.spans)
        top.relax(top.scratch, direction, residual, 0, 0, 1)
        length = energy / stencils.dot(direction, top.scratch, top.spans)
        stencils.combine(plane, np.float32(1), direction, np.float32(length), top.spans)
        if length * cv2.norm(direction, cv2.NORM_INF) < tolerance:
            return
        stencils.combine(residual, np.float32(1), top.scratch, np.float32(-length), top.spans)
        previous = energy
    raise ArithmeticError("The biharmonic fill did not converge.")


def _precondition(levels: list[_Level]) -> None:
    """One symmetric V-cycle, from the first level's load to its correction."""
    level = levels[0]
    stencils.combine(level.correction, np.float32(0), level.load, np.float32(_STEPS[0]), level.spans)
    for step in _STEPS[1:]:
        level.smooth(step)
    if len(levels) > 1:
        coarse = levels[1]
        level.relax(level.scratch, level.correction, level.load, 0, 1, -1)
        stencils.restrict(coarse.load, level.scratch, coarse.hole, coarse.spans)
        _precondition(levels[1:])
        stencils.prolong(level.correction, coarse.correction, level.hole, level.spans)
    for step in _STEPS:
        level.smooth(step)
