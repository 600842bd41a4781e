"""How much of a picture a mask covers, and how that share is spread over a numbered series."""

import math

import numpy as np
from numpy.typing import NDArray

from ..core.errors import LacunarError
from ..core.pixels import Mask

Shape = tuple[int, int]
"""Rows, columns."""

GOLDEN_STEP = (math.sqrt(5) - 1) / 2


def hole_pixels(shape: Shape, coverage: float) -> int:
    """The number of hole pixels nearest to `coverage` that leaves a mask neither empty nor full."""
    if len(shape) != 2 or min(shape) < 1 or math.prod(shape) < 2:
        raise LacunarError(f"A mask's shape is (rows, columns) with at least two pixels, not {shape}.")
    if not 0 <= coverage < 1:
        raise LacunarError(f"Coverage is a share from 0 to below 1 (0.3 is 30 %), not {coverage}.")
    area = int(shape[0]) * int(shape[1])
    return min(max(round(coverage * area), 1), area - 1)


def lowest(values: NDArray[np.floating], count: int) -> Mask:
    """Mark exactly the `count` lowest values. Of equal ones the first are taken."""
    limit = np.partition(values, count - 1, axis=None)[count - 1]
    chosen = values < limit
    chosen.flat[np.flatnonzero(values == limit)[: count - np.count_nonzero(chosen)]] = True
    return chosen


def spread(index: int, offset: float) -> float:
    """Term `index` of a sequence that fills 0-1 evenly, however early it is cut off.

    Golden-ratio steps leave no gaps. Each term is followed by its mirror image, so every pair averages one half.
    """
    pair, second = divmod(index, 2)
    distance = (offset + pair * GOLDEN_STEP) % 1 / 2
    return 0.5 + (distance if second == pair % 2 else -distance)


def parse_coverage(text: str) -> tuple[float, float]:
    """Read `LO:HI` or one value, as shares (`0.1:0.3`) or as percentages (`10:30`, `0.5:1%`)."""
    try:
        values = [float(part.strip().removesuffix("%")) for part in text.split(":", 1)]
    except ValueError:
        values = [math.nan]
    unit = 100 if "%" in text or values[-1] > 1 else 1
    low, high = values[0] / unit, values[-1] / unit
    if not 0 <= low <= high < 1:
        raise LacunarError(f"Cannot use the coverage '{text}'. Give LO:HI, rising and below 100 %: 0.1:0.3 or 10:30%.")
    return low, high
