"""A torch data set of patches from a data set on disk."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch.utils.data
from numpy.typing import NDArray

from ..core.dataset import Dataset, open_dataset
from ..core.errors import LacunarError
from ..core.images import check_files, read_image
from ..core.mask_files import read_mask
from ..core.pixels import Image, Mask
from ..core.seeds import generator
from .patch_tensors import Patch, as_patch
from .recent import Recent

PARTS = ("image", "truth", "mask")


class DiskPatches(torch.utils.data.Dataset[Patch]):
    """Every patch of `size` on a grid of `stride` (half the size by default), from each sample of a split.

    `len()` is one epoch, but any index from 0 is valid: item i belongs to epoch `i // len`, and depends only on the
    seed and i. Each epoch is already shuffled, so read the items in order. It mixes the patches of `pages_at_once`
    samples at a time, which are all that is held in memory; a shuffling loader would decode a page for every patch.
    """

    def __init__(
        self,
        dataset: Dataset | Path | str,
        split: str = "train",
        size: int = 512,
        stride: int | None = None,
        *,
        flips: bool = False,
        seed: int = 0,
        pages_at_once: int = 6,
    ) -> None:
        dataset = dataset if isinstance(dataset, Dataset) else open_dataset(Path(dataset))
        stride = max(size // 2, 1) if stride is None else stride
        if min(size, stride, pages_at_once) < 1:
            raise LacunarError("The patch size, the stride and pages_at_once must each be at least 1.")
        self._paths = [tuple(dataset.path(row, part) for part in PARTS) for row in dataset.split(split)]
        if not self._paths:
            raise LacunarError(f"{dataset.root} has no {split} split; make it with another --split.")
        headers = check_files(image for image, _, _ in self._paths)
        smallest = min(headers, key=lambda path: min(headers[path].shape))
        if (side := min(headers[smallest].shape)) < size:
            raise LacunarError(
                f"{smallest} is {headers[smallest].size_text}, too small for patches of {size} px; use {side} or less."
            )
        self._places = np.array(
            [
                (page, top, left)
                for page, header in enumerate(headers.values())
                for top in range(0, header.height - size + 1, stride)
                for left in range(0, header.width - size + 1, stride)
            ]
        )
        self._size, self._flips, self._pages_at_once = size, flips, pages_at_once
        self._keys = (seed, "disk patches", split)
        self._pages: Recent[tuple[Image, Image, Mask]] = Recent(pages_at_once)
        self._orders: Recent[NDArray[np.intp]] = Recent(2)

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Patch]:
        """The first epoch."""
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int) -> Patch:
        epoch, turn = divmod(int(index), len(self))
        page, top, left = self._places[self._orders.get(epoch, self._order)[turn]].tolist()
        down, across = generator(*self._keys, "flips", index).choice([1, -1], 2) if self._flips else (1, 1)
        window = np.s_[top : top + self._size, left : left + self._size]
        return as_patch(*(part[window][::down, ::across] for part in self._pages.get(page, self._read)))

    def _order(self, epoch: int) -> NDArray[np.intp]:
        rng = generator(*self._keys, "order", epoch)
        groups = rng.permutation(len(self._paths)) // self._pages_at_once
        return np.lexsort((rng.random(len(self)), groups[self._places[:, 0]]))

    def _read(self, page: int) -> tuple[Image, Image, Mask]:
        image_path, truth_path, mask_path = self._paths[page]
        image, truth, mask = read_image(image_path), read_image(truth_path), read_mask(mask_path)
        if not image.shape[:2] == truth.shape[:2] == mask.shape:
            raise LacunarError(f"{image_path} differs in size from its truth or mask; make the data set anew.")
        return image, truth, mask
