"""Endless training patches, made as they are asked for."""

from pathlib import Path

from torch.utils.data import Dataset

from .page_sources import check_sources, settings_of
from .pages import palimpsest_patch
from .patch_tensors import Patch, as_patch
from .presets import resolved
from .settings import Settings


class PalimpsestStream(Dataset[Patch]):
    """`stream[i]`, for any i >= 0, depends only on the settings, the size, the seed, the split and i."""

    def __init__(self, settings: Settings | str = "sgp", size: int = 512, seed: int = 0, split: str = "train") -> None:
        self.settings, self.size, self.seed, self.split = resolved(settings), size, seed, split
        check_sources(self.settings)

    @classmethod
    def like(cls, dataset: Path | str, size: int = 512, seed: int = 0, split: str = "train") -> "PalimpsestStream":
        """New patches in the manner of a palimpsest data set, none of them from its pages."""
        return cls(settings_of(Path(dataset)), size, seed, split)

    def __getitem__(self, index: int) -> Patch:
        page = palimpsest_patch(self.settings, self.seed, index, self.size, split=self.split)
        return as_patch(page.image, page.truth, page.mask)
