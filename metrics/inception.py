"""The 2048 pooled Inception v3 features behind FID and KID."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import PIL.Image
import torch
import torchvision
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval
from torch_fidelity.feature_extractor_inceptionv3 import FeatureExtractorInceptionV3
from torch_fidelity.interpolate_compat_tensorflow import interpolate_bilinear_2d_like_tensorflow1x

from ..core.devices import pick_device
from ..core.pixels import Image
from ..core.weights import fetch
from .backbones import as_batch, exact_inference, load_frozen

_SIDE = 299
_BATCH = {"cpu": 4, "cuda": 64}


def inception_features(images: Sequence[Image], network: str, resize: str, device_name: str) -> np.ndarray:
    """N x 2048. `network` names the weights, and `resize` the program whose resizing and scaling are followed."""
    device = pick_device(device_name)
    trunk, size, rows = _trunk(network, fetch(network), device), _BATCH[device.type], []
    with exact_inference():
        for start in range(0, len(images), size):
            batch = torch.cat([_RESIZERS[resize](as_batch(image, device)) for image in images[start : start + size]])
            rows.append(trunk(batch.contiguous(memory_format=torch.channels_last)).mean(dim=(2, 3)).cpu().numpy())
    return np.concatenate(rows)


def _like_pytorch_fid(image: Tensor) -> Tensor:
    return 2 * nn.functional.interpolate(image, (_SIDE, _SIDE), mode="bilinear") - 1


def _like_torch_fidelity(image: Tensor) -> Tensor:
    return interpolate_bilinear_2d_like_tensorflow1x(255 * image, (_SIDE, _SIDE), align_corners=False) / 128 - 1


def _like_clean_fid(image: Tensor) -> Tensor:
    planes = [PIL.Image.fromarray(plane) for plane in (255 * image[0]).cpu().numpy()]
    resized = np.stack([np.asarray(plane.resize((_SIDE, _SIDE), PIL.Image.Resampling.BICUBIC)) for plane in planes])
    return torch.from_numpy(resized)[None].to(image.device).clamp(0, 255) / 128 - 1


_RESIZERS: dict[str, Callable[[Tensor], Tensor]] = {
    "pytorch-fid": _like_pytorch_fid,
    "torch-fidelity": _like_torch_fidelity,
    "clean": _like_clean_fid,
}


@cache
def _trunk(network: str, path: Path, device: torch.device) -> nn.Module:
    """The convolutional part, with each batch norm folded into its convolution."""
    if network == "fid-inception":
        # torch-fidelity unpickles this file without restriction, which is safe only as `fetch` has checked its hash.
        whole = FeatureExtractorInceptionV3(network, ["2048"], str(path))
    else:
        with torch.device("meta"):
            whole = torchvision.models.Inception3(aux_logits=False, init_weights=False)
        load_frozen(whole, path)
    trunk = nn.Sequential(*(part for name, part in whole.named_children() if name.lower().startswith(("conv", "m"))))
    for block in list(trunk.modules()):
        convolution, norm = getattr(block, "conv", None), getattr(block, "bn", None)
        if isinstance(convolution, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
            block.conv, block.bn = fuse_conv_bn_eval(convolution, norm), nn.Identity()
    return trunk.to(device).to(memory_format=torch.channels_last)  # pyright: ignore[reportCallIssue]
