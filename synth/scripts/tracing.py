"""Recover the pen strokes of a letter from its picture."""

from itertools import combinations, pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

Stroke = NDArray[np.float64]
"""Points along one pen stroke, a row each: x, y and the half width of the ink there."""

Pixel = tuple[int, int]


def trace(ink: NDArray[np.bool_], *, spur: float) -> list[Stroke]:
    """The centre lines of the ink, in pixels, less side branches shorter than `spur` times the half width."""
    from skimage.morphology import skeletonize

    padded = np.pad(ink, 1)
    distance = cv2.distanceTransform(padded.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    # OpenCV's last bits depend on its number of threads; the squares are whole numbers.
    radius = np.sqrt(np.square(distance, dtype=np.float64).round())
    neighbours = _neighbours(skeletonize(padded))

    def is_spur(branch: list[Pixel]) -> bool:
        tip, root = sorted((branch[0], branch[-1]), key=lambda pixel: len(neighbours[pixel]))
        return len(neighbours[tip]) == 1 and len(neighbours[root]) > 2 and len(branch) < spur * radius[root]

    branches = _branches(neighbours)
    strokes = []
    for path in _joined([branch for branch in branches if not is_spur(branch)] or branches):
        rows, columns = np.array(path).T
        stroke = np.column_stack([columns - 0.5, rows - 0.5, radius[rows, columns] - 0.25])
        # Scribes pull the pen downwards and to the right.
        pulled = (stroke[-1, :2] - stroke[0, :2]) @ (0.5, 1) >= 0
        strokes.append(_smoothed(stroke if pulled else stroke[::-1]))
    return strokes


def resampled(stroke: Stroke, step: float) -> Stroke:
    """The stroke with evenly spaced points, two at least, at most `step` apart."""
    along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(stroke[:, :2], axis=0).T))])
    stops = np.linspace(0, along[-1], max(2, int(np.ceil(along[-1] / step)) + 1))
    return np.column_stack([np.interp(stops, along, column) for column in stroke.T])


def _neighbours(skeleton: NDArray[np.bool_]) -> dict[Pixel, list[Pixel]]:
    pixels = [(row, column) for row, column in np.argwhere(skeleton).tolist()]
    present = set(pixels)
    return {
        (y, x): [
            (y + dy, x + dx)
            for dy in (-1, 0, 1)
            for dx in (-1, 0, 1)
            if (dy or dx)
            and (y + dy, x + dx) in present
            # A diagonal beside a corner would make a false junction.
            and not (dy and dx and ((y + dy, x) in present or (y, x + dx) in present))
        ]
        for y, x in pixels
    }


def _branches(neighbours: dict[Pixel, list[Pixel]]) -> list[list[Pixel]]:
    """The runs between tips and junctions, then the closed loops."""
    branches = [[pixel] for pixel, around in neighbours.items() if not around]
    walked: set[tuple[Pixel, Pixel]] = set()
    for start in sorted(neighbours, key=lambda pixel: len(neighbours[pixel]) == 2):
        for first in neighbours[start]:
            if (start, first) in walked:
                continue
            path = [start, first]
            while len(neighbours[path[-1]]) == 2 and path[-1] != start:
                path.append(next(pixel for pixel in neighbours[path[-1]] if pixel != path[-2]))
            walked.update(pairwise(path), pairwise(reversed(path)))
            branches.append(path)
    return branches


def _joined(branches: list[list[Pixel]]) -> list[list[Pixel]]:
    """Carry strokes on through junctions, the straightest pair of branches first."""

    def heading(path: list[Pixel]) -> complex:
        step = complex(*path[min(8, len(path) - 1)]) - complex(*path[0])
        return step / (abs(step) or 1)

    while True:
        meetings = [
            ((heading(a) * heading(b).conjugate()).real, i, j, a, b)
            for i, j in combinations(range(len(branches)), 2)
            for a in (branches[i], branches[i][::-1])
            for b in (branches[j], branches[j][::-1])
            if a[0] == b[0]
        ]
        if not meetings or min(meetings)[0] > -0.5:
            return branches
        _, i, j, a, b = min(meetings)
        branches = [branch for k, branch in enumerate(branches) if k not in (i, j)] + [a[::-1] + b[1:]]


def _smoothed(stroke: Stroke) -> Stroke:
    if len(stroke) < 3:
        return stroke
    # Reflecting through the ends keeps them in place.
    padded = np.pad(stroke, ((6, 6), (0, 0)), mode="reflect", reflect_type="odd")
    return cv2.GaussianBlur(padded, (1, 13), 0, sigmaY=2.0)[6:-6].astype(np.float64)
