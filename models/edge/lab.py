"""CIELAB (sRGB, D65) as the colour-balanced GAN sees it: L*/100, (a* + 128)/256 and (b* + 128)/256.

Unlike the metrics' conversion, these run on the device and pass gradients. They use no matrix product, so mixed
precision leaves them in float32.
"""

import torch
from torch import Tensor

_TO_XYZ = torch.tensor(
    [[0.4124564, 0.3575761, 0.1804375], [0.2126729, 0.7151522, 0.0721750], [0.0193339, 0.1191920, 0.9503041]]
)
_TO_RELATIVE = _TO_XYZ / _TO_XYZ.sum(1, keepdim=True)  # white becomes (1, 1, 1)
_FROM_RELATIVE = _TO_RELATIVE.inverse()
_KNEE = 6 / 29


def _mixed(matrix: Tensor, planes: Tensor) -> Tensor:
    return (matrix.to(planes.device)[:, :, None, None] * planes[:, None]).sum(2)


def from_srgb(rgb: Tensor) -> Tensor:
    linear = torch.where(rgb > 0.04045, ((rgb.clamp_min(0.04045) + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    xyz = _mixed(_TO_RELATIVE, linear)
    x, y, z = torch.where(xyz > _KNEE**3, xyz.clamp_min(_KNEE**3) ** (1 / 3), xyz / (3 * _KNEE**2) + 4 / 29).unbind(1)
    return torch.stack([1.16 * y - 0.16, (x - y) * (500 / 256) + 0.5, (y - z) * (200 / 256) + 0.5], 1)


def to_srgb(lab: Tensor) -> Tensor:
    """Clipped to the gamut."""
    lightness, a, b = lab.unbind(1)
    y = (lightness + 0.16) / 1.16
    roots = torch.stack([y + (a - 0.5) * (256 / 500), y, y - (b - 0.5) * (256 / 200)], 1)
    linear = _mixed(_FROM_RELATIVE, torch.where(roots > _KNEE, roots**3, (roots - 4 / 29) * (3 * _KNEE**2)))
    rgb = torch.where(linear > 0.0031308, 1.055 * linear.clamp_min(0.0031308) ** (1 / 2.4) - 0.055, 12.92 * linear)
    return rgb.clamp(0, 1)


def chroma(lab: Tensor) -> Tensor:
    """a* and b* in their own units."""
    return lab[:, 1:] * 256 - 128
