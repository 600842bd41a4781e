"""An endless torch data set of random crops from whole pictures, under fresh masks."""

import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch.utils.data
from numpy.typing import NDArray

from .. import masks
from ..core.console import note
from ..core.dataset import is_dataset, open_dataset
from ..core.errors import LacunarError
from ..core.images import check_files, read_image
from ..core.pixels import Image, Mask, as_rgb, from_float, full_scale
from ..core.seeds import generator
from .murals.samples import damaged
from .murals.sources import find_pictures
from .patch_tensors import Patch, as_patch
from .recent import Recent

BANK_SIDE = 256
BANK_MASKS_PER_KIND = 96
USEFUL_COVERAGE = (0.01, 0.7)
CUTS_TRIED = 12
HELD_OUT = 0.05
USES_PER_PIXEL = 4  # of the pictures in memory, before others take their place


class RandomCrops(torch.utils.data.Dataset[Patch]):
    """Crops of `size`, rescaled, flipped, turned and slightly recoloured. Item i depends only on the seed and i.

    `pictures` is a data set, whose truths in `split` are used, or a folder. Of a folder a twentieth is the split "val"
    and the rest "train"; `split=None` takes all. A crop shows `scales` times its size of the picture. Masks are cut
    from a seeded bank, and a kind named twice comes twice as often. Read the items in order: when the pictures exceed
    `memory` bytes, they take turns in it.
    """

    def __init__(
        self,
        pictures: Path | str,
        split: str | None = "train",
        size: int = 128,
        *,
        kinds: Sequence[str] = tuple(masks.KINDS),
        seed: int = 0,
        scales: tuple[float, float] = (0.8, 2.0),
        colour_change: float = 1.0,
        memory: float = 500e6,
    ) -> None:
        if size < 2 or not 0 < scales[0] <= scales[1]:
            raise LacunarError(f"Crops need a size from 2 and rising scales above 0, not {size} and {scales}.")
        masks.MaskSettings(kinds=tuple(dict.fromkeys(kinds)))
        headers = check_files(_picture_paths(Path(pictures).absolute(), split))
        self._paths = [path for path, header in headers.items() if min(header.shape) >= size]
        if not self._paths:
            raise LacunarError(f"{pictures} has no {split or 'usable'} picture of {size} x {size} or more; add some.")
        if small := len(headers) - len(self._paths):
            note(f"Left out {small} of the pictures in {pictures}, as smaller than {size} x {size}.")
        pixels = np.mean([math.prod(headers[path].shape) for path in self._paths])
        self._pool_size = int(np.clip(memory / (3 * pixels), 1, len(self._paths)))
        self._items_per_pool = math.ceil(USES_PER_PIXEL * self._pool_size * pixels / size**2)
        self._size, self._kinds, self._scales, self._colour_change = size, tuple(kinds), scales, colour_change
        self._keys = (seed, "training crops", split or "")
        self._pictures: Recent[Image] = Recent(self._pool_size)
        self._pools: Recent[NDArray[np.int64]] = Recent(2)
        self._bank: Recent[NDArray[np.uint8]] = Recent(len(self._kinds) * BANK_MASKS_PER_KIND)

    def __getitem__(self, index: int) -> Patch:
        rng = generator(*self._keys, "item", index)
        pool = self._pools.get(int(index) // self._items_per_pool, self._pool)
        picture = self._pictures.get(int(pool[rng.integers(len(pool))]), self._read)
        truth = _recoloured(_reoriented(self._crop(picture, rng), rng), self._colour_change, rng)
        mask = self._mask(rng)
        return as_patch(damaged(truth, mask), truth, mask)

    def _pool(self, turn: int) -> NDArray[np.int64]:
        return generator(*self._keys, "pool", turn).permutation(len(self._paths))[: self._pool_size]

    def _read(self, number: int) -> Image:
        picture = read_image(self._paths[number])
        return from_float(picture, np.uint16) if picture.dtype.kind == "f" else picture

    def _crop(self, picture: Image, rng: np.random.Generator) -> Image:
        shortest, (low, high) = min(picture.shape[:2]), self._scales
        # The range is cut to what the picture allows, or small pictures would nearly always be shown whole.
        high = min(high, shortest / self._size)
        low = min(low, high)
        side = max(1, round(self._size * low * (high / low) ** rng.random()))
        method = cv2.INTER_AREA if side >= self._size else cv2.INTER_CUBIC
        return cv2.resize(_window(picture, side, rng), (self._size, self._size), interpolation=method)

    def _mask(self, rng: np.random.Generator) -> Mask:
        kind = int(rng.integers(len(self._kinds)))
        for _ in range(CUTS_TRIED):
            packed = self._bank.get(kind * BANK_MASKS_PER_KIND + int(rng.integers(BANK_MASKS_PER_KIND)), self._banked)
            cut = _window(np.unpackbits(packed, axis=1, count=len(packed)), self._size, rng)
            if USEFUL_COVERAGE[0] <= np.count_nonzero(cut) / cut.size <= USEFUL_COVERAGE[1]:
                return _reoriented(cut, rng).view(bool)
        return masks.make(self._kinds[kind], (self._size, self._size), rng)

    def _banked(self, slot: int) -> NDArray[np.uint8]:
        side = max(BANK_SIDE, self._size)
        kind = self._kinds[slot // BANK_MASKS_PER_KIND]
        return np.packbits(masks.make(kind, (side, side), generator(*self._keys, "bank", slot)), axis=1)


def _picture_paths(folder: Path, split: str | None) -> list[Path]:
    if is_dataset(folder):
        dataset = open_dataset(folder)
        rows = [row for row in dataset.rows if split in (None, row.split)]
        # A mural data set holds each truth once for every mask kind.
        return [dataset.path(row, "truth") for row in rows if dataset.kind != "murals" or row.group == rows[0].group]
    found = find_pictures(folder)
    if split is None or len(found) == 1:
        return list(found.values())
    # Which are held out follows from their names alone, so that no seed trains on another's validation pictures.
    paths = [found[name] for name in sorted(found, key=lambda name: generator(0, "held out", name).random())]
    held = math.ceil(HELD_OUT * len(paths))
    return {"train": paths[held:], "val": paths[:held]}.get(split, [])


def _window(pixels: Image, side: int, rng: np.random.Generator) -> Image:
    top, left = (int(rng.integers(length - side + 1)) for length in pixels.shape[:2])
    return pixels[top : top + side, left : left + side]


def _reoriented(pixels: Image, rng: np.random.Generator) -> Image:
    """One of the eight ways to flip and turn a square."""
    flip = int(rng.integers(-1, 3))
    pixels = cv2.flip(pixels, flip) if flip < 2 else np.ascontiguousarray(pixels)
    return cv2.transpose(pixels) if rng.random() < 0.5 else pixels


def _recoloured(pixels: Image, strength: float, rng: np.random.Generator) -> Image:
    """Saturation, exposure, white balance and black level, changed by one matrix."""
    saturation, exposure, black, *balance = strength * rng.standard_normal(6) * (0.15, 0.12, 0.02, 0.04, 0.04, 0.04)
    mixing = 1 / 3 + math.exp(saturation) * (np.eye(3) - 1 / 3)
    offset = np.full(3, black * full_scale(pixels.dtype))
    return cv2.transform(
        as_rgb(pixels), np.column_stack([np.exp(exposure + np.array(balance))[:, None] * mixing, offset])
    )
