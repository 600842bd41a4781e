"""How the overtext finder learns."""

from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import Dataset

from ...core.errors import LacunarError
from ...core.pixels import Mask, to_float
from ...core.seeds import generator
from ...core.settings import updated
from ...masks.noise import smooth_noise
from ...synth.pages import Page, palimpsest_patch
from ...synth.presets import ANY_SCRIPT
from ...synth.settings import Settings
from ...synth.stream import PalimpsestStream
from ..training.recipe import Batch
from ..training.sources import Source
from .darkness import Planes, blackness, darkness, ink_level, resized
from .finder import FINDER, Segmenter, evidence
from .recipe import CompactRecipe, CompactSettings

_LEAST_OVERTEXT = 0.02
_MOST_DRAWS = 8
_QUILL_SHARE = 0.45  # joined hands are the hard case: their hairlines are as faint as the undertext


class Overwritten(Dataset[Batch]):
    """`image` is the evidence, `mask` the overtext with its halo, and `ink` the undertext left in sight."""

    def __init__(self, stream: PalimpsestStream) -> None:
        self.stream = stream

    def __getitem__(self, index: int) -> Batch:
        rng, shape = generator(self.stream.seed, "finder", index), (self.stream.size, self.stream.size)
        settings = self.stream.settings
        if quill := settings.overtext.script == ANY_SCRIPT and rng.random() < _QUILL_SHARE:
            settings = updated(settings, {"overtext": {"script": "cursive", "stroke": 2.5 * 4 ** rng.random()}})
        page = self._overwritten_patch(settings, index, round(self.stream.size * rng.choice((1, 1, 1.25, 1.5))))
        image, truth = (to_float(resized(pixels, shape)) for pixels in (page.image, page.truth))
        near = cv2.dilate(page.overtext.view(np.uint8), np.ones((9, 9), np.uint8)) > 0
        core, mask, ink = (
            resized(to_float(x), shape) for x in (page.overtext, page.mask & near, page.ink & ~page.mask)
        )
        if quill or rng.random() < 0.5:
            image = np.add(truth, (image - truth) * _pen_strength(core, rng)[..., None])
        if rng.random() < 0.9 and ink.max() > 0.5:
            image = _undertext_erased(image, truth, ink > 0.5, rng.uniform(0.2, 0.6))
        seen = (evidence(darkness(image)) + 1) * np.float32(np.exp(rng.normal(0, 0.1))) - 1
        planes = {"image": seen.transpose(2, 0, 1), "mask": mask[None], "core": core[None], "ink": ink[None]}
        return {name: torch.from_numpy(plane.astype(np.float32)) for name, plane in planes.items()}

    def _overwritten_patch(self, settings: Settings, index: int, size: int) -> Page:
        """The ink's level is read from the patch, as it will be from a page, so the patch needs some."""
        stream, draw = self.stream, 0
        while True:
            page = palimpsest_patch(settings, stream.seed, index * _MOST_DRAWS + draw, size, split=stream.split)
            draw += 1
            if page.overtext.mean() > _LEAST_OVERTEXT or draw == _MOST_DRAWS:
                return page


def _pen_strength(core: Planes, rng: np.random.Generator) -> Planes:
    """A real pen lightens in its hairlines, and as it runs dry."""
    thickness = cv2.dilate(cv2.GaussianBlur(core, (0, 0), rng.uniform(1.5, 3.5)), np.ones((3, 3), np.uint8))
    boldness = np.minimum(thickness / max(0.85 * float(thickness.max()), 0.1), 1) ** rng.uniform(1, 2)
    faintest = rng.uniform(0.2, 0.8)
    wetness = np.clip(0.85 + 0.22 * smooth_noise(core.shape, 10 * 12 ** rng.random(), rng), 0.45, 1)
    return (rng.uniform(0.5, 1) * wetness * (faintest + (1 - faintest) * boldness)).astype(np.float32)


def _undertext_erased(image: Planes, truth: Planes, ink: Mask, most: float) -> Planes:
    """Fade the leaf's own marks to at most this share of the overtext. Far darker ones would teach it to guess."""
    dark = np.minimum(darkness(truth), 0.97)
    share = float(np.quantile(blackness(dark)[ink], 0.8)) / ink_level(darkness(image))
    return image if share <= most else np.minimum(image * (1 - most / share * dark) / (1 - dark), 1)


class FinderRecipe(CompactRecipe):
    network_class = Segmenter
    starts_from = (FINDER,)
    defaults = CompactSettings(patch=160, batch=6, steps=5000, rate=0.008, widths=(16, 24, 48, 64), blocks=(1, 1, 2, 2))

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
        weight = 1 + 5 * batch["core"] + 2 * batch["ink"]
        return {"cross-entropy": functional.binary_cross_entropy_with_logits(logits, batch["mask"], weight)}

    def predict(self, batch: Batch) -> Tensor:
        return self.network(batch["image"].permute(0, 2, 3, 1))[:, None].sigmoid()

    def score(self, batch: Batch, prediction: Tensor) -> tuple[str, Tensor]:
        found, wanted = prediction > 0.5, batch["mask"] > 0.5
        return "overlap", (found & wanted).sum((1, 2, 3)) / (found | wanted).sum((1, 2, 3))

    def pictures(self, batch: Batch, prediction: Tensor) -> list[Tensor]:
        return [((1 - batch["image"]) / 2.2).clamp(0, 1), prediction, batch["mask"]]
