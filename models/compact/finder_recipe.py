"""How the overtext finder learns."""

from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import Dataset

from ...core.errors import LacunarError
from ...core.pixels import to_float
from ...core.seeds import generator
from ...masks.noise import smooth_noise
from ...synth.pages import palimpsest_patch
from ...synth.stream import PalimpsestStream
from ..training.recipe import Batch
from ..training.sources import Source
from .finder import FINDER, Segmenter, evidence
from .recipe import CompactRecipe, CompactSettings

_LEAST_OVERTEXT = 0.02
_MOST_DRAWS = 8


class Overwritten(Dataset[Batch]):
    """`image` is the evidence, `mask` the overtext with its halo, and `ink` the undertext left in sight."""

    def __init__(self, stream: PalimpsestStream) -> None:
        self.stream = stream

    def __getitem__(self, index: int) -> Batch:
        stream = self.stream
        first = index * _MOST_DRAWS
        page = palimpsest_patch(stream.settings, stream.seed, first, stream.size, split=stream.split)
        for draw in range(1, _MOST_DRAWS):
            # The ink's level is read from the patch, as it will be from a page, so the patch needs some.
            if page.overtext.mean() > _LEAST_OVERTEXT:
                break
            page = palimpsest_patch(stream.settings, stream.seed, first + draw, stream.size, split=stream.split)
        rng = generator(stream.seed, "finder", index)
        image, truth = to_float(page.image), to_float(page.truth)
        if rng.random() < 0.5:  # a pen lightens in its hairlines and as it runs dry
            thick = cv2.GaussianBlur(page.overtext.astype(np.float32), (0, 0), rng.uniform(1, 3))
            strength = np.clip(0.85 + 0.25 * smooth_noise(page.mask.shape, rng.uniform(15, 90), rng), 0.45, 1)
            strength *= np.clip(0.6 + thick * rng.uniform(0.4, 1), 0, 1)
            image = truth + (image - truth) * strength[..., None].astype(np.float32)
        seen = (evidence(image) + 1) * np.float32(np.exp(rng.normal(0, 0.12))) - 1
        mask = page.mask & (cv2.dilate(page.overtext.view(np.uint8), np.ones((9, 9), np.uint8)) > 0)
        planes = {"image": seen.transpose(2, 0, 1), "mask": mask[None], "core": page.overtext[None]}
        planes["ink"] = (page.ink & ~mask)[None]
        return {name: torch.from_numpy(plane.astype(np.float32)) for name, plane in planes.items()}


class FinderRecipe(CompactRecipe):
    network_class = Segmenter
    starts_from = (FINDER,)
    defaults = CompactSettings(patch=192, batch=6, steps=5000, widths=(16, 24, 48, 64), blocks=(1, 1, 2, 2))

    def patches(self, source: Source, split: str) -> Dataset[Any] | None:
        if source.folder is not None:
            return Overwritten(PalimpsestStream.like(source.folder, self.settings.patch, source.seed, split))
        stream = super().patches(source, split)
        if not isinstance(stream, PalimpsestStream):
            raise LacunarError("The finder learns from palimpsests; give a palimpsest data set or stream:wild.")
        return Overwritten(stream)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        logits = self.network(batch["image"].permute(0, 2, 3, 1))[:, None]
        # Missed ink smears into the fill, and covered undertext is lost; the halo's exact edge matters less.
        weight = 1 + 3 * batch["core"] + 2 * batch["ink"]
        return {"cross-entropy": functional.binary_cross_entropy_with_logits(logits, batch["mask"], weight)}

    def predict(self, batch: Batch) -> Tensor:
        return self.network(batch["image"].permute(0, 2, 3, 1))[:, None].sigmoid()

    def score(self, batch: Batch, prediction: Tensor) -> tuple[str, Tensor]:
        found, wanted = prediction > 0.5, batch["mask"] > 0.5
        return "overlap", (found & wanted).sum((1, 2, 3)) / (found | wanted).sum((1, 2, 3))

    def pictures(self, batch: Batch, prediction: Tensor) -> list[Tensor]:
        return [((1 - batch["image"]) / 2.2).clamp(0, 1), prediction, batch["mask"]]
