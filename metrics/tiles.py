"""Runs a per-pixel metric tile by tile: its mean, hole mean and map come from one pass, in little memory."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar, Literal

import cv2
import numpy as np

from ..core.pixels import Image
from .kernels import add_up
from .metric import Metric, Score
from .pair import Pair

# Tiles of this size stay in the processor's cache. Their rows without the halo, and columns with it, fill cache lines.
_TILE_ROWS, _TILE_COLUMNS = 176, 304
_UNFILTERED_PIXELS = 16_384

# "valid" scores only the pixels whose halo lies inside the image; the others say how the image goes on outside.
Border = Literal["valid", "zero", "mirror"]


@dataclass(frozen=True)
class TileKernel:
    """`run` takes the two RGB tiles with their halo. It returns their map, without the halo."""

    run: Callable[[np.ndarray, np.ndarray], np.ndarray]
    halo: int = 0
    border: Border = "valid"
    # Applied to whole bands of rows, before they are cut into tiles.
    convert: Callable[[Image], np.ndarray] = np.asarray


@dataclass(frozen=True)
class PixelMetric(Metric):
    """A metric that is the mean of a map."""

    regions: ClassVar[tuple[str, ...]] = ("image", "hole")

    def tile_kernel(self, pair: Pair) -> TileKernel:
        raise NotImplementedError

    def score(self, pair: Pair) -> Score:
        self.check_size(pair)
        mask = pair.truth.mask
        hole = np.zeros((1, pair.output.shape[1]), np.uint8) if mask is None else mask.view(np.uint8)
        sums, pixels = [], 0
        for top, left, values in _tiles(pair, self.tile_kernel(pair)):
            sums.append(add_up(values, hole, top, left))
            pixels += values.size
        total, inside, hidden = (math.fsum(column) for column in zip(*sums, strict=True))
        return Score({"image": total / pixels} | ({"hole": inside / hidden} if hidden else {}))

    def map(self, pair: Pair) -> np.ndarray:
        """The float32 map at the image's size, with NaN where the metric is not defined."""
        self.check_size(pair)
        whole = np.full(pair.output.shape[:2], np.nan, np.float32)
        for top, left, values in _tiles(pair, self.tile_kernel(pair)):
            whole[top : top + len(values), left : left + values.shape[1]] = values
        return whole


def _tiles(pair: Pair, kernel: TileKernel) -> Iterator[tuple[int, int, np.ndarray]]:
    """Each tile's top, left and values, which may be overwritten by the next."""
    height, width = pair.output.shape[:2]
    halo = kernel.halo
    margin = halo if kernel.border == "valid" else 0
    if halo or pair.truth.profile:  # a profile's transform is slow to set up, so its bands are tall
        rows, columns = max(_TILE_ROWS, 2 * halo), max(_TILE_COLUMNS - 2 * halo, 4 * halo)
    else:
        rows, columns = max(1, _UNFILTERED_PIXELS // width), width
    for top in range(margin, height - margin, rows):
        first, last = top - halo, min(top + rows, height - margin) + halo
        bands = [kernel.convert(image[max(first, 0) : last]) for image in (pair.truth.image, pair.output)]
        for left in range(margin, width - margin, columns):
            start, stop = left - halo, min(left + columns, width - margin) + halo
            outside = (max(-first, 0), max(last - height, 0), max(-start, 0), max(stop - width, 0))
            # The mirror reaches half the image's length at most, and zeros follow: S-CIELAB's rule.
            reach = (height // 2, height // 2, width // 2, width // 2) if kernel.border == "mirror" else (0,) * 4
            tiles = [_extended(band[:, max(start, 0) : stop], outside, reach) for band in bands]
            yield top, left, kernel.run(*tiles)


def _extended(tile: np.ndarray, outside: tuple[int, ...], reach: tuple[int, ...]) -> np.ndarray:
    """The tile as contiguous RGB, with `outside` more pixels above, below, left and right."""
    if tile.dtype.kind == "f":
        tile = tile.astype(np.float32, copy=False)
    if tile.ndim == 2:
        tile = cv2.cvtColor(tile, cv2.COLOR_GRAY2RGB)
    if any(outside):
        top, bottom, left, right = map(min, outside, reach)
        tile = cv2.copyMakeBorder(tile, top, bottom, left, right, cv2.BORDER_REFLECT)
        top, bottom, left, right = (max(wanted - most, 0) for wanted, most in zip(outside, reach, strict=True))
        tile = cv2.copyMakeBorder(tile, top, bottom, left, right, cv2.BORDER_CONSTANT)
    return np.ascontiguousarray(tile)
