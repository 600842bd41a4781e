"""The random walk of the Dunhuang challenge."""

import numba
import numpy as np
from numpy.typing import NDArray

from ..core.errors import LacunarError
from ..core.pixels import Mask
from .coverage import Shape, hole_pixels

STEPS_PER_WORD = 32
WORDS_PER_DRAW = 2048
# A walker gives way to a new one after this many steps per pixel. Only long thin strips get that far: one walker
# would need the square of their length.
STAMINA = 100


def random_walk(
    shape: Shape, coverage: float = 0.3, rng: np.random.Generator | int | None = None, *, seeds: int = 1
) -> Mask:
    """The trail of a four-connected walk that may revisit pixels and ends when `coverage` is met, to the pixel.

    `shape` is (rows, columns). With several `seeds`, that many walkers start at random places and share the coverage.
    """
    total = hole_pixels(shape, coverage)
    if seeds < 1:
        raise LacunarError(f"A random walk needs at least one seed, not {seeds}.")
    rng = np.random.default_rng(rng)
    mask = np.zeros(shape, bool)
    covered = 0
    for walker in range(1, seeds + 1):
        goal = total * walker // seeds
        while covered < goal:
            covered += _walk(mask, goal - covered, rng)
    return mask


def _walk(mask: Mask, wanted: int, rng: np.random.Generator) -> int:
    """Let one walker mark up to `wanted` new pixels, and return how many it did."""
    row, column = rng.integers(mask.shape).tolist()
    missing = wanted
    for _ in range(0, STAMINA * mask.size, STEPS_PER_WORD * WORDS_PER_DRAW):
        words = rng.integers(-(2**63), 2**63, WORDS_PER_DRAW)
        row, column, missing = _take_steps(mask, row, column, missing, words)
        if not missing:
            break
    return wanted - missing


@numba.njit(cache=True, nogil=True)
def _take_steps(mask: Mask, row: int, column: int, missing: int, words: NDArray[np.int64]) -> tuple[int, int, int]:
    rows, columns = mask.shape
    for word in words:
        for _ in range(STEPS_PER_WORD):
            missing -= not mask[row, column]
            mask[row, column] = True
            if missing == 0:
                return row, column, 0
            # Two bits make a step. Arithmetic, as a branch on random bits is mispredicted half the time.
            sign, vertical = (word & 2) - 1, word & 1
            word >>= 2
            row = min(max(row + sign * vertical, 0), rows - 1)
            column = min(max(column + sign * (1 - vertical), 0), columns - 1)
    return row, column, missing
