"""Run a network over an image of any size, in bounded memory and without seams."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.errors import LacunarError
from ..core.parallel import limited_threads
from ..core.pixels import Image, Mask, as_rgb, from_float, to_float
from ..core.seeds import generator
from ..core.settings import check_ranges, one_of, ranged
from ..core.threads import side_by_side

# Tiles (N x H x W x 3, 0-1), their holes (N x H x W) and a seed for each, to N x H x W x C.
Predict = Callable[[NDArray[np.float32], Mask, Sequence[int]], NDArray[np.float32]]
Band = tuple[slice, NDArray[np.float32]]
Place = tuple[int, int]  # a tile's row and column
_MOST_THREADS = 4  # each holds a batch's activations, and a page should fit in 2 GB


@dataclass(frozen=True)
class SizeNeeds:
    """What a network takes, and how it is best tiled."""

    multiple: int  # of which both sides must be
    minimum: int
    tile: int
    overlap: int
    batch: int = 1
    pad_as_hole: bool = False  # otherwise a short side is mirrored
    on_cpu: bool = True  # a GPU gets one batch at a time


@dataclass(frozen=True)
class Tiling:
    """`blend` overlaps tiles; `plain` lays them edge to edge, as the palimpsest paper did; `whole` uses one."""

    mode: str = one_of("blend", ("blend", "plain", "whole"))
    tile: int | None = ranged(None, 16, 20_000)  # unset, each of these is the model's own
    overlap: int | None = ranged(None, 0, 10_000)
    batch: int | None = ranged(None, 1, 1024)

    def __post_init__(self) -> None:
        check_ranges(self)


@dataclass(frozen=True)
class _Axis:
    size: int  # of every tile
    starts: list[int]
    weights: list[NDArray[np.float32]]  # over each tile's part inside the image; they sum to 1


def fill_in_tiles(
    image: Image, mask: Mask, predict: Predict, needs: SizeNeeds, tiling: Tiling | None = None, seed: int = 0
) -> Image:
    """The network's RGB output in the image's shape and type. Only the hole's pixels are meaningful."""
    result = np.zeros_like(image)
    for rows, band in predict_in_bands(image, mask, predict, needs, tiling, seed):
        store_colours(result, rows, band)
    return result


def store_colours(result: Image, rows: slice, band: NDArray[np.float32]) -> None:
    colours = band[..., :3] if result.ndim == 3 else band[..., :3].mean(axis=2)
    if not np.isfinite(colours.sum()):
        raise LacunarError("The network gave values that are not numbers; its weights are damaged or have diverged.")
    result[rows] = from_float(colours, result.dtype)


def predict_in_bands(
    image: Image, mask: Mask, predict: Predict, needs: SizeNeeds, tiling: Tiling | None = None, seed: int = 0
) -> Iterator[Band]:
    """Yield finished rows of the blended output, top to bottom. Tiles without a hole are never run."""
    tiling = tiling or Tiling()
    down, across = (_plan(length, needs, tiling) for length in mask.shape)
    places = [
        (row, column)
        for row, top in enumerate(down.starts)
        for column, left in enumerate(across.starts)
        if mask[top : top + down.size, left : left + across.size].any()
    ]
    batch = tiling.batch or needs.batch
    groups = [places[first : first + batch] for first in range(0, len(places), batch)]

    def run(group: list[Place]) -> NDArray[np.float32]:
        corners = [(down.starts[row], across.starts[column]) for row, column in group]
        tiles = [_cut(image, mask, corner, (down.size, across.size), needs.pad_as_hole) for corner in corners]
        seeds = [int(generator(seed, "tile", *corner).integers(2**63)) for corner in corners]
        return predict(np.stack([tile[0] for tile in tiles]), np.stack([tile[1] for tile in tiles]), seeds)

    band, band_top = None, 0
    with closing(_on_one_thread_each(run, groups, needs.on_cpu)) as batches:
        for (row, column), output in zip(places, chain.from_iterable(batches), strict=True):
            top, left = down.starts[row], across.starts[column]
            height, width = len(down.weights[row]), len(across.weights[column])
            if band is None or top != band_top:
                following = np.zeros((height, mask.shape[1], output.shape[2]), np.float32)
                if band is not None:
                    done, shared = band[: top - band_top], band[top - band_top :]
                    following[: len(shared)] = shared
                    yield slice(band_top, band_top + len(done)), done
                band, band_top = following, top
            weighted = output[:height, :width].reshape(height, -1) * np.repeat(across.weights[column], band.shape[2])
            weighted *= down.weights[row][:, None]
            band[:, left : left + width] += weighted.reshape(height, width, -1)
    if band is not None:
        yield slice(band_top, band_top + len(band)), band


def _on_one_thread_each(
    run: Callable[[list[Place]], NDArray[np.float32]], groups: list[list[Place]], on_cpu: bool
) -> Generator[NDArray[np.float32], None, None]:
    """A convolution that is split among threads rounds differently for each count of them, so we split the tiles."""
    import torch

    count = min(torch.get_num_threads(), _MOST_THREADS, len(groups)) if on_cpu else 1
    with limited_threads(1):
        yield from side_by_side(run, groups, count, prepare=lambda: torch.set_num_threads(1))


def _plan(length: int, needs: SizeNeeds, tiling: Tiling) -> _Axis:
    def allowed(size: float) -> int:
        return math.ceil(max(size, needs.minimum) / needs.multiple) * needs.multiple

    size = allowed(length if tiling.mode == "whole" else tiling.tile or needs.tile)
    if tiling.mode == "plain":
        starts = list(range(0, length, size))
        return _Axis(size, starts, [np.ones(min(size, length - start), np.float32) for start in starts])
    overlap = min(needs.overlap, size // 2) if tiling.overlap is None else tiling.overlap
    if overlap > size // 2 and length > size:
        raise LacunarError(
            f"An overlap of {overlap} px is more than half a tile of {size} px; use {size // 2} or less."
        )
    count = 1 if length <= size else math.ceil((length - overlap) / (size - overlap))
    size = allowed((length + (count - 1) * overlap) / count)  # no larger than the job needs
    starts = [round(start) for start in np.linspace(0, max(length - size, 0), count)]
    # A tile's outermost pixels lack context, so they count for next to nothing.
    rise = np.clip((np.arange(size) + 0.5 - overlap / 4) / max(overlap / 2, 1), 1e-4, 1)
    weights = [
        ((rise if start else 1) * (rise[::-1] if start + size < length else 1) * np.ones(size)) for start in starts
    ]
    total = np.zeros(max(length, size))
    for start, weight in zip(starts, weights, strict=True):
        total[start : start + size] += weight
    shares = (weight / total[start : start + size] for start, weight in zip(starts, weights, strict=True))
    return _Axis(size, starts, [share[:length].astype(np.float32) for share in shares])


def _cut(
    image: Image, mask: Mask, corner: tuple[int, int], shape: tuple[int, int], pad_as_hole: bool
) -> tuple[NDArray[Any], Mask]:
    window = tuple(slice(start, start + size) for start, size in zip(corner, shape, strict=True))
    tile, hole = as_rgb(to_float(image[window])), mask[window]
    if hole.shape == shape:
        return tile, hole
    padding = [(0, wanted - size) for wanted, size in zip(shape, hole.shape, strict=True)]
    if pad_as_hole:
        return np.pad(tile, [*padding, (0, 0)]), np.pad(hole, padding, constant_values=True)
    return np.pad(tile, [*padding, (0, 0)], mode="symmetric"), np.pad(hole, padding, mode="symmetric")
