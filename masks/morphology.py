"""The three derivatives of a base mask: skeleton, medial axis and dilation.

Both thinnings describe a pixel by one byte, with a bit for each neighbour that is part of the mask, and look up in a
table whether it may go. Removing a pixel clears its bit in its neighbours' bytes, so no pixel is examined in vain.
"""

from functools import cache

import cv2
import numba
import numpy as np
from numpy.typing import NDArray

from ..core.errors import LacunarError
from ..core.pixels import Mask
from .distance import squared_distance

FOOTPRINT = (1, 2)

# The neighbours in the order of their bits: clockwise.
RING = {
    "N": (-1, 0),
    "NE": (-1, 1),
    "E": (0, 1),
    "SE": (1, 1),
    "S": (1, 0),
    "SW": (1, -1),
    "W": (0, -1),
    "NW": (-1, -1),
}
NEIGHBOURHOODS = [frozenset(name for bit, name in enumerate(RING) if code >> bit & 1) for code in range(256)]

# Where scikit-image decides otherwise than Zhang and Suen, for each of the two passes; found by observing its output.
# It spares the ends of lines two pixels thick, and takes the corners of staircases.
SPARED = ("E SE, SE S, E SE S, S SW, SW W, S SW W, W NW", "N NE, NE E, N NE E, SE S, N NW, W NW, N W NW")
TAKEN = (
    "N E, E S, S W, N W, N NE W, N SW W, N NE SW W, N E NW, S W NW",
    "N E, E S, S W, N W, N E SE, E S SW, NE E S SW, SE S W",
)


def skeleton(mask: Mask) -> Mask:
    """Thin `mask` to lines one pixel wide (Zhang and Suen 1984), with the pixels of scikit-image's `skeletonize`."""
    padded, codes, offsets = _describe(mask)
    table = _thinning_table()
    queued = padded & (table[codes] > 0)
    queue = np.empty(np.count_nonzero(padded), np.int64)
    first = np.flatnonzero(queued)
    queue[: first.size] = first
    _peel(padded.ravel(), codes.ravel(), offsets, table, queued.ravel(), queue, first.size, np.empty_like(queue))
    return padded[1:-1, 1:-1].copy()


def medial_axis(mask: Mask, rng: np.random.Generator | int | None = None) -> Mask:
    """The ridges of the distance to the mask's edge, with the pixels of scikit-image's `medial_axis` for that `rng`.

    Pixels are offered for removal once each: the shallowest first, then the most enclosed, and ties at random.
    """
    padded, codes, offsets = _describe(mask)
    pixels = np.flatnonzero(padded)
    # Squared depths are whole numbers, which NumPy sorts in linear time when they are small.
    depth = squared_distance(~mask)[mask].astype(np.int64)
    rank = depth * 9 + (8 - np.bitwise_count(codes.ravel()[pixels]))
    rank = rank.astype(np.min_scalar_type(rank.max(initial=0)))
    shuffled = np.empty_like(pixels)
    shuffled[np.random.default_rng(rng).permutation(pixels.size)] = np.arange(pixels.size)
    order = pixels[shuffled[np.argsort(rank[shuffled], kind="stable")]]
    _remove_in_order(padded.ravel(), codes.ravel(), offsets, _redundancy_table(), order)
    return padded[1:-1, 1:-1].copy()


def dilate(mask: Mask, footprint: tuple[int, int] = FOOTPRINT) -> Mask:
    """Dilate by a rectangle of (rows, columns). The default fits the mean coverage that the mural paper reports."""
    if min(footprint) < 1:
        raise LacunarError(f"A dilation's footprint is at least 1 x 1, not {footprint}.")
    return cv2.dilate(_checked(mask).astype(np.uint8), np.ones(footprint, np.uint8)).astype(bool)


def _checked(mask: Mask) -> Mask:
    if mask.ndim != 2 or mask.dtype != bool or not mask.size:
        raise LacunarError(f"A mask is a boolean array of rows x columns, not {mask.dtype} of shape {mask.shape}.")
    return np.ascontiguousarray(mask)


def _describe(mask: Mask) -> tuple[Mask, NDArray[np.uint8], NDArray[np.int64]]:
    """The mask with an empty rim, each pixel's neighbourhood byte, and the flat offset that each bit stands for."""
    padded = np.pad(_checked(mask), 1)
    weights = np.zeros((3, 3), np.float32)
    for bit, (down, right) in enumerate(RING.values()):
        weights[1 + down, 1 + right] = 1 << bit
    codes = cv2.filter2D(padded.view(np.uint8), -1, weights, borderType=cv2.BORDER_CONSTANT)
    offsets = np.array([down * padded.shape[1] + right for down, right in RING.values()])
    return padded, np.asarray(codes, np.uint8), offsets


@cache
def _thinning_table() -> NDArray[np.uint8]:
    """For each neighbourhood, bit 0 says that the first pass removes the pixel, and bit 1 that the second does."""
    names = list(RING)
    shields = (({"N", "E", "S"}, {"E", "S", "W"}), ({"N", "E", "W"}, {"N", "S", "W"}))
    table = np.zeros(256, np.uint8)
    for turn in (0, 1):
        spared, taken = ({frozenset(case.split()) for case in text[turn].split(",")} for text in (SPARED, TAKEN))
        for code, present in enumerate(NEIGHBOURHOODS):
            arcs = sum(names[bit] in present and names[bit - 1] not in present for bit in range(8))
            on_edge = 2 <= len(present) <= 6 and arcs == 1 and not any(shield <= present for shield in shields[turn])
            table[code] |= ((on_edge and present not in spared) or present in taken) << turn
    return table


@cache
def _redundancy_table() -> NDArray[np.bool_]:
    """Whether a pixel neither ends a line nor is all that holds its neighbours together."""
    table = np.zeros(256, bool)
    for code, present in enumerate(NEIGHBOURHOODS):
        around = np.zeros((3, 3), np.uint8)
        for name in present:
            around[1 + RING[name][0], 1 + RING[name][1]] = 1
        table[code] = len(present) > 1 and cv2.connectedComponents(around)[0] == 2  # The background and one piece.
    return table


@numba.njit(cache=True, nogil=True)
def _remove(mask: Mask, codes: NDArray[np.uint8], offsets: NDArray[np.int64], pixel: int) -> None:
    mask[pixel] = False
    for bit in range(8):
        codes[pixel - offsets[bit]] &= ~(1 << bit)


@numba.njit(cache=True, nogil=True)
def _peel(
    mask: Mask,
    codes: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    table: NDArray[np.uint8],
    queued: Mask,
    queue: NDArray[np.int64],
    waiting: int,
    doomed: NDArray[np.int64],
) -> None:
    """Alternate the two passes until no pixel is left that either would remove."""
    turn = 1
    while waiting:
        kept = removed = 0
        for place in range(waiting):
            pixel = queue[place]
            verdict = table[codes[pixel]]
            if verdict & turn:
                doomed[removed] = pixel
                removed += 1
            elif verdict:
                queue[kept] = pixel
                kept += 1
            else:
                queued[pixel] = False
        for place in range(removed):
            _remove(mask, codes, offsets, doomed[place])
            for bit in range(8):
                neighbour = doomed[place] + offsets[bit]
                if mask[neighbour] and not queued[neighbour]:
                    queued[neighbour] = True
                    queue[kept] = neighbour
                    kept += 1
        waiting, turn = kept, 3 - turn


@numba.njit(cache=True, nogil=True)
def _remove_in_order(
    mask: Mask, codes: NDArray[np.uint8], offsets: NDArray[np.int64], table: NDArray[np.bool_], order: NDArray[np.int64]
) -> None:
    for pixel in order:
        if table[codes[pixel]]:
            _remove(mask, codes, offsets, pixel)
