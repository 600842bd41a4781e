"""Kernels of the biharmonic solver. Planes are padded by `PAD`, and only the spans that hold the hole are visited.

Indices are unsigned, which spares numba its test for negative ones and lets the loops vectorise.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Plane = NDArray[np.float32]
Spans = NDArray[np.uint64]  # rows of (first, end), as flat indices
PAD = 2
_BLOCK = 32
_ONE, _TWO = np.uint64(1), np.uint64(2)

_kernel = njit(cache=True, nogil=True, fastmath={"contract"})


def find_spans(hole: NDArray[np.uint8]) -> Spans:
    """Cover each row's hole pixels with runs of whole blocks."""
    stride = hole.shape[1]
    starts = np.arange(PAD, stride - PAD, _BLOCK)
    used = np.pad(np.maximum.reduceat(hole, starts, axis=1), [(0, 0), (1, 1)])
    rows, edges = np.nonzero(used[:, 1:] != used[:, :-1])
    return (rows * stride + np.minimum(PAD + edges * _BLOCK, stride - PAD)).reshape(-1, 2).astype(np.uint64)


@_kernel
def _mirror(plane: Plane) -> None:
    height, width = plane.shape[0] - 2 * PAD, plane.shape[1] - 2 * PAD
    for depth in range(PAD):
        for row in range(PAD, PAD + height):
            plane[row, PAD - 1 - depth] = plane[row, PAD + depth]
            plane[row, PAD + width + depth] = plane[row, PAD + width - 1 - depth]
    for depth in range(PAD):
        for column in range(plane.shape[1]):
            plane[PAD - 1 - depth, column] = plane[PAD + depth, column]
            plane[PAD + height + depth, column] = plane[PAD + height - 1 - depth, column]


@_kernel
def relax(
    out: Plane,
    values: Plane,
    load: Plane,
    hole: NDArray[np.uint8],
    spans: Spans,
    keep: np.float32,
    push: np.float32,
    bend: np.float32,
) -> None:
    """In the hole, out = keep values + push load + bend (the operator on values)."""
    _mirror(values)
    row = np.uint64(values.shape[1])
    o, v, b, inside = out.ravel(), values.ravel(), load.ravel(), hole.ravel()
    for span in range(len(spans)):
        for i in range(spans[span, 0], spans[span, 1]):
            # Differences from the centre are exact on smooth planes, which keeps float32 good in wide holes.
            c, up, down = v[i], i - row, i + row
            near = (v[i - _ONE] - c) + (v[i + _ONE] - c) + (v[up] - c) + (v[down] - c)
            corner = (v[up - _ONE] - c) + (v[up + _ONE] - c) + (v[down - _ONE] - c) + (v[down + _ONE] - c)
            far = (v[i - _TWO] - c) + (v[i + _TWO] - c) + (v[up - row] - c) + (v[down + row] - c)
            bending = far + np.float32(2) * corner - np.float32(8) * near
            o[i] = np.float32(inside[i]) * (keep * c + push * b[i] + bend * bending)


@_kernel
def combine(out: Plane, keep: np.float32, other: Plane, add: np.float32, spans: Spans) -> None:
    o, v = out.ravel(), other.ravel()
    for span in range(len(spans)):
        for i in range(spans[span, 0], spans[span, 1]):
            o[i] = keep * o[i] + add * v[i]


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})
def dot(first: Plane, second: Plane, spans: Spans) -> float:
    a, b, total = first.ravel(), second.ravel(), 0.0
    for span in range(len(spans)):
        for i in range(spans[span, 0], spans[span, 1]):
            total += np.float64(a[i] * b[i])
    return total


@_kernel
def restrict(coarse: Plane, fine: Plane, hole: NDArray[np.uint8], spans: Spans) -> None:
    """The transpose of `prolong`, times 4 for the coarse grid's spacing."""
    _mirror(fine)
    if fine.shape[0] % 2:
        fine[-PAD:] = 0
    if fine.shape[1] % 2:
        fine[:, -PAD:] = 0
    stride, row, three = np.uint64(coarse.shape[1]), np.uint64(fine.shape[1]), np.float32(3)
    o, v, inside = coarse.ravel(), fine.ravel(), hole.ravel()
    for span in range(len(spans)):
        first, end = spans[span, 0], spans[span, 1]
        corner = (_TWO * (first // stride) - _TWO - _ONE) * row + _TWO * (first % stride) - _TWO - _ONE
        for step in range(end - first):
            total, at = np.float32(0), corner + _TWO * step
            for weight in (np.float32(0.25), np.float32(0.75), np.float32(0.75), np.float32(0.25)):
                total += weight * (v[at] + three * (v[at + _ONE] + v[at + _TWO]) + v[at + _TWO + _ONE])
                at += row
            o[first + step] = np.float32(inside[first + step]) * total


@_kernel
def prolong(fine: Plane, coarse: Plane, hole: NDArray[np.uint8], spans: Spans) -> None:
    """Add the coarse plane, enlarged bilinearly about cell centres."""
    _mirror(coarse)
    stride, row = np.uint64(fine.shape[1]), np.uint64(coarse.shape[1])
    o, v, inside = fine.ravel(), coarse.ravel(), hole.ravel()
    most, rest = np.float32(0.75), np.float32(0.25)
    for span in range(len(spans)):
        first, end = spans[span, 0], spans[span, 1]
        line = first // stride
        near = (line // _TWO + _ONE) * row + first % stride // _TWO + _ONE
        far = near + row if line % _TWO else near - row
        # Spans start on even columns; an odd one's last pair ends in the padding, which is no hole.
        for step in range((end - first + _ONE) // _TWO):
            a, b, i = near + step, far + step, first + _TWO * step
            centre = most * (most * v[a] + rest * v[b])
            o[i] += np.float32(inside[i]) * (centre + rest * (most * v[a - _ONE] + rest * v[b - _ONE]))
            o[i + _ONE] += np.float32(inside[i + _ONE]) * (centre + rest * (most * v[a + _ONE] + rest * v[b + _ONE]))
