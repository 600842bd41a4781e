"""Parchment from the user's own pictures: find the blank parts, and stitch them without a seam."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from ...core.errors import LacunarError, raise_if_any
from ...core.images import check_files, find_images
from .planes import Plane
from .window import Window

TILE_SIDES = (128, 96, 64, 48, 32)
ENOUGH_TILES = 24
MOST_TILES = 300
FAINTEST_INK = 0.035
"""A mark this much darker than its surroundings is writing, unless the skin's own grain is as strong."""


@dataclass(frozen=True)
class Skin:
    """The blank parts of one picture: their usual colour, and square tiles of relative departures from it."""

    colour: tuple[int, int, int]
    tiles: NDArray[np.float16]


def check_tiles(path: Path) -> None:
    """Stop unless every picture has some blank part."""
    check_files(_pictures(path))
    problems = []
    for picture in _pictures(path):
        try:
            skin_of(picture)
        except LacunarError as error:
            problems.append(str(error))
    raise_if_any(problems)


def any_skin(path: Path, rng: np.random.Generator) -> Skin:
    """A leaf is one skin, so it takes all its tiles from one of the pictures."""
    pictures = _pictures(path)
    return skin_of(pictures[rng.integers(len(pictures))])


def stitched(window: Window, skin: Skin, rng: np.random.Generator) -> Plane:
    """Factors near 1 for each pixel and channel, from tiles taken at random, mirrored and inverted at random."""
    side = skin.tiles.shape[1]
    overlap = side // 4
    stride = side - overlap
    # Squared weights that sum to 1 keep the texture as strong in the overlaps as between them.
    rise = np.sin(np.pi / 2 * (np.arange(overlap) + 0.5) / overlap)
    profile = np.concatenate([rise, np.ones(side - 2 * overlap), rise[::-1]])
    weights = np.repeat(np.outer(profile, profile)[..., None], 3, axis=2).astype(np.float32)
    rows, columns = (length // stride + 3 for length in window.shape)
    canvas = np.ones((rows * stride + overlap, columns * stride + overlap, 3), np.float32)
    for row, column in np.ndindex(rows, columns):
        number, mirror = divmod(int(rng.random() * 4 * len(skin.tiles)), 4)
        tile = skin.tiles[number].astype(np.float32)
        tile = cv2.flip(tile, mirror - 1) if mirror < 3 else tile
        canvas[row * stride : row * stride + side, column * stride : column * stride + side] += tile * weights
    top, left = overlap + rng.integers(stride, size=2)
    return canvas[top : top + window.shape[0], left : left + window.shape[1]]


@lru_cache(maxsize=8)
def _pictures(path: Path) -> list[Path]:
    pictures = [path] if path.is_file() else find_images(path)
    if not pictures:
        raise LacunarError(f"{path} has no pictures. Give a folder of blank tiles or of written pages.")
    return pictures


@lru_cache(maxsize=8)
def skin_of(path: Path) -> Skin:
    raise NotImplementedError
