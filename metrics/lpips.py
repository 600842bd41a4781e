"""LPIPS 0.1 (Zhang and others, 2018), with its authors' learned channel weights."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.pixels import Image
from ..core.weights import read_tensors
from .deep import DeepMetric
from .metric import Score
from .pair import Pair, Truth

if TYPE_CHECKING:
    from torch import Tensor

_ROWS_AT_ONCE = 16


def lpips(truth: Image, output: Image, *, backbone: str = "alexnet", device: str = "auto") -> float:
    """The learned perceptual distance, on `alexnet` (its authors' default) or `vgg16` (LaMa's)."""
    return Lpips.parse("lpips", [backbone]).score(Pair(Truth(truth, device=device), output)).values["image"]


@dataclass(frozen=True)
class Lpips(DeepMetric):
    @property
    def min_side(self) -> int:
        return {"alexnet": 31, "vgg16": 16}[self.backbone]

    def score(self, pair: Pair) -> Score:
        distance = 0.0
        for (truth, output), weights in zip(self.layers(pair), _channel_weights(self.backbone), strict=True):
            for x, y in zip(truth.split(_ROWS_AT_ONCE, dim=1), output.split(_ROWS_AT_ONCE, dim=1), strict=True):
                differences = (_unit(x) - _unit(y)).square().sum(dim=(1, 2))
                distance += float(differences.cpu() @ weights) / truth[0].numel()
        return Score({"image": distance})


def _unit(maps: "Tensor") -> "Tensor":
    return maps / (maps.square().sum(dim=0).sqrt() + 1e-10)


@cache
def _channel_weights(backbone: str) -> "list[Tensor]":
    tensors = read_tensors(Path(__file__).with_name("lpips_vectors") / f"{backbone}.pth")
    return [tensors[f"lin{layer}.model.1.weight"].flatten() for layer in range(5)]
