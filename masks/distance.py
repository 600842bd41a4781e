"""The exact Euclidean distance transform (Felzenszwalb and Huttenlocher 2012).

OpenCV's rounds differently on one thread than on several, which would make masks depend on `--jobs`.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from ..core.pixels import Mask


def squared_distance(targets: Mask) -> NDArray[np.float32]:
    """From each pixel to the nearest True one. Without any, it is the same great distance everywhere."""
    squares = np.empty(targets.shape, np.float32)
    columns = targets.shape[1]
    _transform(
        np.ascontiguousarray(targets), squares, np.empty(columns, np.int64), np.empty(columns), np.empty(columns)
    )
    return squares


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _transform(
    targets: Mask,
    squares: NDArray[np.float32],
    apexes: NDArray[np.int64],
    heights: NDArray[np.float64],
    starts: NDArray[np.float64],
) -> None:
    rows, columns = targets.shape
    far = np.float32(rows + columns)
    # First the plain distance within each column, downwards and then upwards.
    for row in range(rows):
        for column in range(columns):
            above = squares[row - 1, column] + np.float32(1) if row else far
            squares[row, column] = np.float32(0) if targets[row, column] else min(above, far)
    for row in range(rows - 2, -1, -1):
        for column in range(columns):
            squares[row, column] = min(squares[row, column], squares[row + 1, column] + np.float32(1))
    # Along a row each column then offers a parabola, and the lowest of them counts.
    for row in range(rows):
        count = 0
        for column in range(columns):
            height = np.float64(squares[row, column]) ** 2 + column * column
            start = -np.inf
            while count:
                start = (height - heights[count - 1]) / (2 * (column - apexes[count - 1]))
                if start > starts[count - 1]:
                    break
                count -= 1
            apexes[count], heights[count], starts[count] = column, height, start
            count += 1
        for column in range(columns - 1, -1, -1):
            while starts[count - 1] > column:
                count -= 1
            squares[row, column] = heights[count - 1] + column * (column - 2 * apexes[count - 1])
