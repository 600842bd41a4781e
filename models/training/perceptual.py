"""Losses on the feature maps of a frozen VGG."""

from collections.abc import Collection

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...metrics import backbones
from ..precision import autocast

BACKBONES = ("vgg19", "vgg16")


class Vgg(nn.Module):
    """Layers go by VGG19's names, such as "conv4_4"; in VGG16 a block's third layer stands in for the fourth."""

    def __init__(self, backbone: str) -> None:
        super().__init__()
        self.blocks: list[list[nn.Module]] = [[]]
        self.features = backbones.load_features(backbone)
        for layer in self.features:
            if isinstance(layer, nn.Conv2d):
                self.blocks[-1].append(layer)
            elif isinstance(layer, nn.MaxPool2d):
                self.blocks.append([])

    def forward(self, x: Tensor, names: Collection[str]) -> dict[str, Tensor]:
        x, maps = x.contiguous(memory_format=torch.channels_last), {}
        for block, layers in enumerate(self.blocks, 1):
            for index, layer in enumerate(layers, 1):
                outputs = {"conv": (x := layer(x)), "relu": (x := F.relu(x))}
                for kind, output in outputs.items():
                    for number in (index, 4) if index == len(layers) else (index,):
                        if (name := f"{kind}{block}_{number}") in names:
                            maps[name] = output
                if len(maps) == len(names):
                    return maps
            x = F.max_pool2d(x, 2)
        raise KeyError(set(names) - set(maps))

    def pairs(self, output: Tensor, truth: Tensor, names: Collection[str]) -> list[tuple[Tensor, Tensor]]:
        with torch.no_grad():
            wanted = self(truth, names)
        found = self(output, names)
        return [(found[name].float(), wanted[name].float()) for name in names]

    def content_loss(self, output: Tensor, truth: Tensor, weights: dict[str, float]) -> Tensor:
        terms = zip(weights.values(), self.pairs(output, truth, weights), strict=True)
        return torch.stack([weight * F.l1_loss(*pair) for weight, pair in terms]).sum()

    def style_loss(self, output: Tensor, truth: Tensor, names: Collection[str]) -> Tensor:
        pairs = self.pairs(output, truth, names)
        return torch.stack([F.l1_loss(_gram(found), _gram(wanted)) for found, wanted in pairs]).sum()


def _gram(features: Tensor) -> Tensor:
    with autocast(features.device, torch.float32):
        return features.flatten(2) @ features.flatten(2).mT / features[0].numel()


def imagenet_normalised(image: Tensor) -> Tensor:
    mean, deviation = image.new_tensor([backbones.IMAGENET_MEAN, backbones.IMAGENET_SD])[..., None, None]
    return (image - mean) / deviation
