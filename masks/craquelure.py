"""A net of cracks, grown as drying paint grows it.

Each new crack splits one of the largest islands. Stress is released across an open crack, so a later one turns to
meet it at a right angle, and ends there.
"""

import math

import cv2
import numba
import numpy as np
from numpy.typing import NDArray

from ..core.pixels import Mask
from .coverage import Shape, hole_pixels, lowest
from .distance import squared_distance
from .noise import smooth_noise

TOUCHING = 1.5
IDLE_ROUNDS = 20  # In a narrow picture most cracks leave it before they reach the net.
CLOSEST_NET = 0.18  # Coverage beyond this opens the cracks wider, and adds no more of them.


def craquelure(shape: Shape, coverage: float, rng: np.random.Generator) -> Mask:
    """One connected crack net, whose older cracks are the wider."""
    total = hole_pixels(shape, coverage)
    area = math.prod(shape)
    # A larger picture shows the same paint closer up, so more of its coverage goes into width.
    width = rng.uniform(1.1, 1.6) * max(1, math.sqrt(area) / 512) ** 0.5
    length = max(1, int(min(total, CLOSEST_NET * area) / width))
    net, old = _grow_net(shape, length, rng)
    gap = np.minimum(_distance_to(net), 0.55 * _distance_to(old))
    gap *= np.exp(0.25 * smooth_noise(shape, 9 * width, rng) + 0.25 * smooth_noise(shape, 60 * width, rng))
    return lowest(gap, total)


def _distance_to(net: Mask) -> NDArray[np.float32]:
    return np.sqrt(squared_distance(net))


def _grow_net(shape: Shape, length: int, rng: np.random.Generator) -> tuple[Mask, Mask]:
    """Centre lines of at most `length` pixels, and the oldest quarter or so of them."""
    net = np.zeros(shape, bool)
    net[tuple(int(side * rng.uniform(0.2, 0.8)) for side in shape)] = True
    old = net.copy()
    brittleness = np.exp(0.22 * smooth_noise(shape, max(2, math.sqrt(net.size) / 3), rng))
    path = np.empty((4 * sum(shape), 2), np.int64)
    # Cracks take their turns from one table, each from a place of its own.
    turns = rng.laplace(0, rng.uniform(0.04, 0.09), 1 << 14)
    jitters = rng.normal(0, 0.2, turns.size)
    drawn, idle = 1, 0
    while drawn < length and idle < IDLE_ROUNDS:
        distance = _distance_to(net)
        starts = _weakest_points(net, distance * brittleness, rng)
        before = drawn
        for (row, column), phase in zip(starts.tolist(), rng.integers(turns.size, size=len(starts)), strict=True):
            drawn += _crack(net, distance, row, column, turns, jitters, phase, path, length - drawn)
        idle = idle + 1 if drawn == before else 0
        if drawn <= length / 4:
            old = net.copy()
    return net, old


def _weakest_points(net: Mask, stress: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.int64]:
    """One highly stressed point in each of the islands that are due to split, the worst first."""
    peak = float(stress.max())
    _, islands = cv2.connectedComponents((~net).view(np.uint8), connectivity=4)
    points = rng.integers(net.size, size=min(net.size, 16 + int(6 * net.size / peak**2)))
    points = points[np.argsort(-stress.flat[points], kind="stable")]
    points = points[stress.flat[points] >= 0.55 * stress.flat[points[0]]]
    firsts = np.sort(np.unique(islands.flat[points], return_index=True)[1])
    return np.column_stack(np.unravel_index(points[firsts], net.shape))


@numba.njit(cache=True, nogil=True)
def _downhill(distance: NDArray[np.float32], row: int, column: int) -> float:
    """The direction of the nearest crack."""
    rows, columns = distance.shape
    return math.atan2(
        distance[max(row - 1, 0), column] - distance[min(row + 1, rows - 1), column],
        distance[row, max(column - 1, 0)] - distance[row, min(column + 1, columns - 1)],
    )


@numba.njit(cache=True, nogil=True)
def _crack(
    net: Mask,
    distance: NDArray[np.float32],
    start_row: int,
    start_column: int,
    turns: NDArray[np.float64],
    jitters: NDArray[np.float64],
    phase: int,
    path: NDArray[np.int64],
    allowance: int,
) -> int:
    """Run a crack both ways from a point, and return how many pixels it added to `net`."""
    rows, columns = net.shape
    added = 0
    for half in range(2):
        y, x = start_row + 0.5, start_column + 0.5
        heading = _downhill(distance, start_row, start_column) + half * math.pi
        bend = 0.0
        steps = 0
        joined = False
        while not joined and steps < len(path) and 0 <= y < rows and 0 <= x < columns:
            row, column = int(y), int(x)
            path[steps, 0], path[steps, 1] = row, column
            steps += 1
            joined = distance[row, column] < TOUCHING
            phase = (phase + 1) % turns.size
            bend = 0.85 * bend + turns[phase]
            miss = _downhill(distance, row, column) - heading
            if math.cos(miss) > -0.3:
                heading += math.sin(miss) * min(0.7, 1.6 / (distance[row, column] + 1))
            heading += 0.15 * turns[phase]
            y += math.sin(heading + bend + jitters[phase])
            x += math.cos(heading + bend + jitters[phase])
        if half == 0 and not joined:
            return 0
        # Drawn outwards from the older crack, so that one cut short by the allowance is still part of the net.
        for step in range(steps):
            place = step if half else steps - 1 - step
            if added < allowance and not net[path[place, 0], path[place, 1]]:
                net[path[place, 0], path[place, 1]] = True
                added += 1
    return added
