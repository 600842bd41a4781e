"""Training patches for the compact restorers, each with its smooth fill."""

from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.data import Dataset

from ...core.pixels import from_float, to_float
from ...core.seeds import generator
from ..training.recipe import Batch
from .corrector import smooth_fill
from .texture import follow_texture


class Mixed(Dataset[Batch]):
    """The second data set's patches take a share of the places, evenly spread."""

    def __init__(self, first: Dataset[Any], second: Dataset[Any], share: float) -> None:
        self.first, self.second, self.share = first, second, share

    def __getitem__(self, index: int) -> Batch:
        seconds = int(index * self.share)
        return self.second[seconds] if int((index + 1) * self.share) > seconds else self.first[index - seconds]


class Filled(Dataset[Batch]):
    """`image` holds the smooth fill. A share of the patches first look as if from another camera."""

    def __init__(self, patches: Dataset[Any], textured: bool, rephotographed: float, seed: int) -> None:
        self.patches, self.textured, self.rephotographed, self.seed = patches, textured, rephotographed, seed

    def __getitem__(self, index: int) -> Batch:
        patch = self.patches[index]
        truth, mask = np.ascontiguousarray(patch["truth"].numpy().transpose(1, 2, 0)), patch["mask"][0].numpy() > 0.5
        rng = generator(self.seed, "camera", index)
        if rng.random() < self.rephotographed:
            truth = _rephotographed(_retoned(truth, rng), rng)
        filled = truth * ~mask[..., None]
        if mask.any() and not mask.all():
            filled = smooth_fill(filled, mask)
            filled = follow_texture(filled, mask) if self.textured else filled
        image, truth = (torch.from_numpy(pixels).permute(2, 0, 1) for pixels in (filled, truth))
        return {"image": image, "truth": truth, "mask": patch["mask"]}


def _retoned(truth: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.float32]:
    """Oil paintings are dim, brown and softly modelled; murals are bright, and flat between hard edges."""
    centred = truth - truth.mean((0, 1))
    mixing = (np.eye(3) + rng.uniform(0, 1.2) * (np.eye(3) - 1 / 3) @ rng.standard_normal((3, 3)).clip(-1, 1)).T
    centred = centred @ mixing.astype(np.float32)
    centred *= min(4.0, rng.uniform(0.08, 0.25) / (centred.std() + 1e-6))
    steepness = rng.uniform(1, 6)
    toned = np.tanh(steepness * centred) * (rng.uniform(1, 1.5) / steepness) * rng.choice((1, 1, -1))
    return np.clip(toned + rng.uniform(0.35, 0.65, 3), 0, 1).astype(np.float32)


def _rephotographed(truth: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.float32]:
    """Sharpness, grain, compression and resampling decide how neighbouring pixels relate, and so the best fill."""
    size = len(truth)
    side = round(size / 2.2 ** rng.random()) if rng.random() < 0.3 else size
    pixels: Any = cv2.resize(truth, (side, side), interpolation=cv2.INTER_AREA)
    if rng.random() < 0.3:
        pixels = cv2.addWeighted(pixels, 1.8, cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.7, 2)), -0.8, 0)
    elif rng.random() < 0.4:
        pixels = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.4, 1.0))
    if rng.random() < 0.3:
        pixels = pixels + rng.standard_normal((side, side, 1), np.float32) * np.float32(rng.uniform(0, 0.015))
    pixels = from_float(pixels, np.uint8)
    if rng.random() < 0.5:
        encoded = cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 98))])[1]
        pixels = cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB)
    method = (cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_LANCZOS4)[rng.integers(3)]
    return to_float(cv2.resize(pixels, (size, size), interpolation=method))
