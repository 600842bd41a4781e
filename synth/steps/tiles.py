"""Parchment from the user's own pictures, stitched without a seam."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from ...core.console import progress
from ...core.errors import LacunarError, raise_if_any
from ...core.files import atomic, files_hash
from ...core.images import check_files, find_images
from ...core.weights import cache_folder
from ..stamps import stamp
from . import blank_parts
from .blank_parts import Skin, find_skin
from .planes import Plane
from .window import Window

ENOUGH_VALUES = 3 * 250_000


def check_tiles(path: Path) -> None:
    """Stop unless every picture has some blank part."""
    pictures = _pictures(path, stamp(path))
    check_files(pictures)
    problems = []
    with progress(len(pictures), "Backgrounds") as advance:
        for picture in pictures:
            try:
                _skin(picture)
            except LacunarError as error:
                problems.append(str(error))
            advance()
    raise_if_any(problems)


def skins_for_a_leaf(path: Path, rng: np.random.Generator) -> list[Skin]:
    """A leaf is one skin, so it draws on one picture, or on as few as keep repeats out of sight."""
    pictures, skins = _pictures(path, stamp(path)), []
    for index in rng.permutation(len(pictures)):
        skins.append(_skin(pictures[index]))
        if sum(skin.tiles.size for skin in skins) >= ENOUGH_VALUES:
            break
    return skins


def stitched(window: Window, skins: list[Skin], rng: np.random.Generator) -> Plane:
    """Factors near 1 for each pixel and channel, from tiles taken and mirrored at random."""
    tiles = [tile for skin in skins for tile in skin.tiles]
    side = min(skin.tiles.shape[1] for skin in skins)
    overlap = side // 4
    stride = side - overlap
    # Squared weights that sum to 1 keep the texture as strong in the overlaps as between them.
    rise = np.sin(np.pi / 2 * (np.arange(overlap) + 0.5) / overlap)
    profile = np.concatenate([rise, np.ones(side - 2 * overlap), rise[::-1]])
    weights = np.repeat(np.outer(profile, profile)[..., None], 3, axis=2).astype(np.float32)
    rows, columns = (length // stride + 3 for length in window.shape)
    canvas = np.ones((rows * stride + overlap, columns * stride + overlap, 3), np.float32)
    for row, column in np.ndindex(rows, columns):
        number, mirror = divmod(int(rng.random() * 4 * len(tiles)), 4)
        tile = tiles[number].astype(np.float32)
        tile = (cv2.flip(tile, mirror - 1) if mirror < 3 else tile)[:side, :side]
        canvas[row * stride : row * stride + side, column * stride : column * stride + side] += tile * weights
    top, left = overlap + rng.integers(stride, size=2)
    return canvas[top : top + window.shape[0], left : left + window.shape[1]]


@lru_cache(maxsize=8)
def _pictures(path: Path, _stamp: object) -> list[Path]:
    pictures = [path] if path.is_file() else find_images(path)
    if not pictures:
        raise LacunarError(f"{path} has no pictures. Give a folder of blank tiles or of written pages.")
    return pictures


@lru_cache(maxsize=4096)
def _stored(path: Path, _stamp: object) -> Path:
    """The search takes a second a page, so its result is kept for other workers and later runs."""
    stored = cache_folder() / "backgrounds" / f"{files_hash([path, Path(blank_parts.__file__)])}.npz"
    if not stored.exists():
        skin = find_skin(path)
        with atomic(stored) as partial:
            np.savez(partial, colour=skin.colour, tiles=skin.tiles)
    return stored


def _skin(path: Path) -> Skin:
    return _loaded(_stored(path, stamp(path)))


@lru_cache(maxsize=4)
def _loaded(stored: Path) -> Skin:
    with np.load(stored) as arrays:
        return Skin(arrays["colour"], arrays["tiles"])
