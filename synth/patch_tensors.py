"""What the data sets that read from disk hand to a trainer."""

import numpy as np
import torch

from ..core.pixels import Image, Mask, as_rgb, to_float

Patch = dict[str, torch.Tensor]


def as_patch(image: Image, truth: Image, mask: Mask) -> Patch:
    """`image` and `truth` as float32 3 x H x W in 0-1, and `mask` as float32 1 x H x W with 1 in the hole."""
    return {"image": _planes(image), "truth": _planes(truth), "mask": torch.from_numpy(mask[None].astype(np.float32))}


def _planes(image: Image) -> torch.Tensor:
    return torch.from_numpy(to_float(np.ascontiguousarray(as_rgb(image).transpose(2, 0, 1))))
