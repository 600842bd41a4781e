"""The GANs' training patches."""

from collections.abc import Sized

import torch
from torch.utils.data import Dataset

from ..biharmonic import fill_biharmonic
from ..training.feed import ENDLESS
from ..training.recipe import Batch
from .pipeline import Guides


class GuidedPatches(Dataset[Batch]):
    """Adds the edges, so that loader processes find them and the device need not wait."""

    def __init__(self, patches: Dataset[Batch], guides: Guides, mask_canny: bool) -> None:
        self.patches, self.guides, self.mask_canny = patches, guides, mask_canny

    def __len__(self) -> int:
        return len(self.patches) if isinstance(self.patches, Sized) else ENDLESS

    def __getitem__(self, index: int) -> Batch:
        patch = self.patches[index]
        edges = self.guides.edges(patch["truth"])
        planes = self.guides(patch["image"], patch["mask"], None if self.mask_canny else edges)
        if self.guides.design.correct_fill:
            pixels, hole = planes["image"].permute(1, 2, 0).numpy().copy(), patch["mask"][0].numpy() != 0
            if hole.any() and not hole.all():
                fill_biharmonic(pixels, hole, tolerance=1e-3)
            planes["fill"] = torch.from_numpy(pixels).permute(2, 0, 1)
        return {**planes, **patch, "edges": edges}
