"""The ImageNet networks whose feature maps LPIPS, the CNN metrics and the training losses compare."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import torch
import torchvision
from torch import Tensor, nn

from ..core.devices import pick_device
from ..core.errors import LacunarError
from ..core.pixels import Image, as_rgb, to_float
from ..core.weights import fetch, read_tensors

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_SD = (0.229, 0.224, 0.225)
# The ReLU that ends each of the five stages, as an index into torchvision's `features`.
_STAGE_ENDS = {"alexnet": (1, 4, 7, 9, 11), "vgg16": (3, 8, 15, 22, 29)}


def load_features(name: str) -> nn.Sequential:
    """A frozen copy of torchvision's `features` for alexnet, vgg16 or vgg19."""
    path = fetch(name)
    with torch.device("meta"):
        features = torchvision.models.get_model(name).get_submodule("features")
    assert isinstance(features, nn.Sequential)
    load_frozen(features, path, prefix="features.")
    return features


def load_frozen(network: nn.Module, path: Path, prefix: str = "") -> None:
    """Give every tensor of the network its value from the file, which may hold others too."""
    tensors = read_tensors(path)
    try:
        network.load_state_dict({name: tensors[prefix + name].clone() for name in network.state_dict()}, assign=True)
    except (KeyError, RuntimeError):
        raise LacunarError(f"{path} holds another network's weights. Delete it to download the right ones.") from None
    network.eval().requires_grad_(False)


@contextmanager
def exact_inference() -> Iterator[None]:
    """No gradients, and full float32: CUDA's default TF32 convolutions would change the scores."""
    with torch.inference_mode(), torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False):
        yield


def as_batch(image: Image, device: torch.device) -> Tensor:
    """1 x 3 x H x W in 0-1."""
    pixels = torch.from_numpy(to_float(as_rgb(image))).contiguous()
    return pixels.to(device)[None].permute(0, 3, 1, 2)


def feature_maps(image: Image, backbone: str, device_name: str) -> list[Tensor]:
    """The C x H x W output of each of the five stages, for the image at its own size."""
    device = pick_device(device_name)
    mean, sd = torch.tensor([IMAGENET_MEAN, IMAGENET_SD], device=device)[..., None, None]
    layers, maps = _layers(backbone, fetch(backbone), device), []
    with exact_inference():
        x = (as_batch(image, device) - mean) / sd
        for index, layer in enumerate(layers):
            x = layer(x)
            if index in _STAGE_ENDS[backbone]:
                maps.append(x[0])
    return maps


@cache
def _layers(backbone: str, path: Path, device: torch.device) -> list[nn.Module]:
    return list(load_features(backbone).to(device))[: _STAGE_ENDS[backbone][-1] + 1]
