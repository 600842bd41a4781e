"""What LPIPS and the CNN metrics share: one pass of each image through the backbone."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from ..core.weights import fetch
from .metric import Metric
from .pair import Pair, Truth

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True)
class DeepMetric(Metric):
    backbone: str = "alexnet"

    decimals: ClassVar[int] = 4
    uses_network: ClassVar[bool] = True
    choices: ClassVar[Mapping[str, Collection[str]]] = {"backbone": ("alexnet", "vgg16")}

    def prepare(self) -> None:
        fetch(self.backbone)

    def layers(self, pair: Pair) -> "list[tuple[Tensor, Tensor]]":
        """The truth's and the output's C x H x W maps at each of the five layers."""
        self.check_size(pair)
        truth_maps = pair.truth.shared(_truth_maps, self.backbone)
        return list(zip(truth_maps, pair.shared(_output_maps, self.backbone), strict=True))


def _truth_maps(truth: Truth, backbone: str) -> "list[Tensor]":
    from .backbones import feature_maps

    return feature_maps(truth.image, backbone, truth.device)


def _output_maps(pair: Pair, backbone: str) -> "list[Tensor]":
    return _truth_maps(Truth(pair.output, device=pair.truth.device), backbone)
