"""The compact restorer's network: it corrects a smooth fill, and estimates its own error."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...core.pixels import Image, Mask
from ..biharmonic import fill_biharmonic
from .unet import Shape, UNet, surroundings, to_cells, to_pixels

_FILL_TOLERANCE = 0.02  # the network mends more than what further iterations would
_LEAST_CONTRAST = 2 / 255


def smooth_fill(image: Image, mask: Mask) -> Image:
    return fill_biharmonic(image, mask, _FILL_TOLERANCE)


class Corrector(nn.Module):
    """Sees the fill less its local mean and over its local contrast, so faint ink is treated as dark ink is."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.unet = UNet(4 * 4 + 1, 4 * 4, shape)

    def forward(self, filled: Tensor, hole: Tensor) -> tuple[Tensor, Tensor]:
        """N x H x W x 3 and N x H x W to the restoration and the logarithm of its expected error, shaped alike."""
        cells = to_cells(filled)  # N h w 4 3
        mean = _enlarged(surroundings(cells.mean(3).permute(0, 3, 1, 2)))  # N h w 3
        detail = cells.flatten(3) - mean.repeat(1, 1, 1, 4)  # N h w 12
        variance = surroundings(detail.square().mean(3)[:, None])
        contrast = _enlarged((variance + _LEAST_CONTRAST**2).sqrt())  # N h w 1
        log_contrast = contrast.log()
        holes = to_cells(hole[..., None]).flatten(3) * 2 - 1
        # Padding is then told apart from both known pixels and holes.
        features = torch.cat([detail / contrast, holes, log_contrast / 2 + 1.5], 3)
        output = self.unet(features.permute(0, 3, 1, 2)).permute(0, 2, 3, 1).float()
        restored = filled + to_pixels(output[..., :12] * contrast)
        return restored, to_pixels(output[..., 12:] + (log_contrast - 1))[..., 0]


def _enlarged(coarse: Tensor) -> Tensor:
    return functional.interpolate(coarse, scale_factor=4, mode="bilinear").permute(0, 2, 3, 1)
