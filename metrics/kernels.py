"""The compiled loops that the per-pixel metrics share.

They work on flat float32 planes of one tile, so that each compiles once, whatever the image's type and size.
"""

import cv2
import numpy as np
from numba import njit

F = np.float32

# Fused multiply-adds, but no reordering or reciprocals: those would change the rounding that the formulas rely on.
kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "nnan", "nsz"})
_reduction = njit(cache=True, nogil=True, fastmath={"reassoc", "nnan", "nsz"})

_TAPS_PER_PASS = 6
_BLOCK = 2048


class Scratch:
    """Buffers reused from tile to tile, since fresh memory costs more than the arithmetic done in it."""

    def __init__(self) -> None:
        self._buffers: dict[str, np.ndarray] = {}

    def planes(self, name: str, count: int, size: int) -> np.ndarray:
        """`count` planes of at least `size` finite values, each starting on a cache line."""
        pitch = -(-size // 16) * 16
        if name not in self._buffers or self._buffers[name].size < count * pitch:
            memory = np.zeros(count * pitch + 16, np.float32)
            self._buffers[name] = memory[-memory.ctypes.data % 64 // 4 :]
        return self._buffers[name][: count * pitch].reshape(count, pitch)


@kernel
def mix_channels(pixels: np.ndarray, scale: np.float32, weights: np.ndarray, plane: np.ndarray) -> None:
    """A weighted sum of interleaved RGB over `scale`. Dividing first gives 8 and 16 bits the very same floats."""
    red, green, blue = weights[0], weights[1], weights[2]
    for i in range(pixels.size // 3):
        plane[i] = (
            red * (F(pixels[3 * i]) / scale)
            + green * (F(pixels[3 * i + 1]) / scale)
            + blue * (F(pixels[3 * i + 2]) / scale)
        )


@_reduction
def add_up(values: np.ndarray, hole: np.ndarray, top: int, left: int) -> tuple[float, float, int]:
    """A tile's sum, its sum inside the hole, and the hole's size there. A hole of one row serves every row."""
    total = inside = 0.0
    count = 0
    for y in range(values.shape[0]):
        row, hidden = values[y], hole[min(top + y, hole.shape[0] - 1)][left:]
        for x in range(row.size):
            value = np.float64(row[x])
            total += value
            inside += value * (hidden[x] != 0)
            count += hidden[x] != 0
    return total, inside, count


@kernel
def _filter_along(source: np.ndarray, step: int, taps: np.ndarray, out: np.ndarray, centre: int, add: bool) -> None:
    """Symmetric filter down columns whose rows are `step` apart; out[0] is centred on source[centre]."""
    # One flat loop over blocks and groups of taps: nested, LLVM peels the first group and vectorises only that.
    groups = taps.size // _TAPS_PER_PASS
    for turn in range(-(-out.size // _BLOCK) * groups):
        start, first = turn // groups * _BLOCK, turn % groups * _TAPS_PER_PASS
        k0, k1, k2 = taps[first], taps[first + 1], taps[first + 2]
        k3, k4, k5 = taps[first + 3], taps[first + 4], taps[first + 5]
        # Padding taps are zero, and may read anything in bounds. Unsigned indices let the loop vectorise.
        d0 = np.uint64(first * step)
        d1 = np.uint64(min((first + 1) * step, centre))
        d2 = np.uint64(min((first + 2) * step, centre))
        d3 = np.uint64(min((first + 3) * step, centre))
        d4 = np.uint64(min((first + 4) * step, centre))
        d5 = np.uint64(min((first + 5) * step, centre))
        kept = F(add or first > 0)
        for i in range(np.uint64(start), np.uint64(min(start + _BLOCK, out.size))):
            at = i + np.uint64(centre)
            out[i] = (
                kept * out[i]
                + k5 * (source[at - d5] + source[at + d5])
                + k4 * (source[at - d4] + source[at + d4])
                + k3 * (source[at - d3] + source[at + d3])
                + k2 * (source[at - d2] + source[at + d2])
                + k1 * (source[at - d1] + source[at + d1])
                + k0 * (source[at - d0] + source[at + d0])
            )


class SeparableFilter:
    """`weight` times a symmetric filter along both axes, given its taps from the centre outwards."""

    def __init__(self, taps: np.ndarray, weight: float = 1.0) -> None:
        paired = np.pad(taps, (0, -taps.size % _TAPS_PER_PASS))
        paired[0] /= 2  # the centre is paired with itself
        self._down, self._across = paired.astype(F), (weight * paired).astype(F)

    def apply(
        self, plane: np.ndarray, shape: tuple[int, ...], halo: int, out: np.ndarray, scratch: Scratch, add: bool = False
    ) -> None:
        """Filter a tile of `shape` into `out`, without its `halo` and transposed.

        Turning it between the two passes lets both go down columns, whose aligned loads are twice as fast.
        """
        rows, columns = shape[0] - 2 * halo, shape[1]
        halfway, turned = scratch.planes("filter", 2, rows * columns)[:, : rows * columns]
        _filter_along(plane, columns, self._down, halfway, halo * columns, False)
        cv2.transpose(halfway.reshape(rows, columns), turned.reshape(columns, rows))
        _filter_along(turned, rows, self._across, out[: rows * (columns - 2 * halo)], halo * rows, add)
