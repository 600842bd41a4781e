"""What the DATASET of `lacunar train` names: a data set, a folder of pictures, or the palimpsest stream."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torch.utils.data import Dataset

from ...core.dataset import is_dataset, open_dataset, refuse_unfinished
from ...core.errors import LacunarError
from ...core.files import files_hash
from ...core.headers import read_header
from ...core.images import find_images

STREAM = "stream:"
# The patches of this many pixels' worth of samples are shuffled together: 250 MB in each loader.
MIXED_PIXELS = 36_000_000


@dataclass(frozen=True)
class Source:
    text: str
    seed: int = 0

    def __post_init__(self) -> None:
        if self.folder is not None:
            if not self.folder.is_dir():
                raise LacunarError(f"{self.text} is not a folder; give a data set, a folder of pictures or stream:sgp.")
            refuse_unfinished(self.folder)

    @property
    def folder(self) -> Path | None:
        return None if self.text.startswith(STREAM) else Path(self.text).absolute()

    def identity(self) -> str:
        """Changes when the data does, and not when it moves."""
        if self.folder is None:
            return self.text
        if is_dataset(self.folder):
            return files_hash([self.folder / "dataset.json", self.folder / "samples.csv"])
        return files_hash(find_images(self.folder))

    def patches(self, split: str, size: int) -> Dataset[Any] | None:
        """Square patches of the split "train" or "val"; None if there is no such split."""
        if self.folder is None:
            from ...synth.stream import PalimpsestStream

            return PalimpsestStream(self.text.removeprefix(STREAM), split=split, size=size, seed=self.seed)
        if not is_dataset(self.folder):
            from ...synth.random_crops import RandomCrops

            return RandomCrops(self.folder, split, size, seed=self.seed)
        from ...synth.disk_patches import DiskPatches

        dataset = open_dataset(self.folder)
        if not (rows := dataset.split(split)):
            return None
        pixels = math.prod(read_header(dataset.path(rows[0], "image")).shape)
        return DiskPatches(dataset, split, size, seed=self.seed, pages_at_once=max(4, MIXED_PIXELS // pixels))
