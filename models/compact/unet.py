"""The compact architecture: a U-Net without normalisation layers, so that tiles agree with the whole image."""

from dataclasses import dataclass
from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional

from ...core.errors import LacunarError
from ...core.settings import check_ranges, ranged


@dataclass(frozen=True)
class Shape:
    """Each level's channels and residual blocks. The decoder takes the odd block."""

    widths: tuple[int, ...] = ranged((32, 64, 96, 128), 4, 1024)
    blocks: tuple[int, ...] = ranged((1, 2, 3, 2), 1, 32)

    def __post_init__(self) -> None:
        check_ranges(self)
        if not 3 <= len(self.widths) == len(self.blocks) <= 6:
            raise LacunarError("widths and blocks must each list the same 3 to 6 levels.")

    @property
    def multiple(self) -> int:
        """Of which an input's sides must be."""
        return 2 ** len(self.widths)


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(width, width, 3, padding=1)
        self.second = nn.Conv2d(width, width, 3, padding=1)
        self.second.weight.data.mul_(0.3)

    def forward(self, x: Tensor) -> Tensor:
        return self.second(self.first(x).relu_()).add_(x)


class UNet(nn.Module):
    """Works on 2 x 2 cells of pixels, which makes the finest level four times cheaper and loses nothing."""

    def __init__(self, inputs: int, outputs: int, shape: Shape) -> None:
        super().__init__()
        self.multiple, widths = shape.multiple, shape.widths

        def stack(width: int, count: int) -> nn.Sequential:
            return nn.Sequential(*(Block(width) for _ in range(count)))

        levels = list(zip(widths, shape.blocks, strict=True))
        self.enter = nn.Conv2d(inputs, widths[0], 3, padding=1)
        self.encoders = nn.ModuleList(stack(width, count // 2) for width, count in levels)
        self.downs = nn.ModuleList(nn.Conv2d(fine, coarse, 2, stride=2) for fine, coarse in pairwise(widths))
        self.ups = nn.ModuleList(nn.ConvTranspose2d(coarse, fine, 2, stride=2) for fine, coarse in pairwise(widths))
        self.decoders = nn.ModuleList(stack(width, count - count // 2) for width, count in levels)
        self.leave = nn.Conv2d(widths[0], outputs, 3, padding=1)
        for parameter in self.leave.parameters():
            nn.init.zeros_(parameter)

    def forward(self, cells: Tensor) -> Tensor:
        x, skips = self.encoders[0](self.enter(cells)), []
        for down, encoder in zip(self.downs, self.encoders[1:], strict=True):
            skips.append(x)
            x = encoder(down(x))
        for up, decoder in zip(self.ups[::-1], self.decoders[:0:-1], strict=True):
            x = up(decoder(x)).add_(skips.pop())
        return self.leave(self.decoders[0](x))


def to_cells(pixels: Tensor) -> Tensor:
    """N x H x W x C to N x H/2 x W/2 x 4 x C."""
    count, height, width, channels = pixels.shape
    cells = pixels.reshape(count, height // 2, 2, width // 2, 2 * channels).transpose(2, 3)
    return cells.reshape(count, height // 2, width // 2, 4, channels)


def to_pixels(cells: Tensor) -> Tensor:
    """N x H/2 x W/2 x 4C to N x H x W x C."""
    count, height, width, _ = cells.shape
    return cells.reshape(count, height, width, 2, -1).transpose(2, 3).reshape(count, 2 * height, 2 * width, -1)


def surroundings(cells: Tensor) -> Tensor:
    """The smooth mean of N x C x h x w cells over about 50 px, at an eighth of the pixels' resolution."""
    coarse = functional.avg_pool2d(cells, 4)
    for _ in range(2):
        coarse = functional.avg_pool2d(coarse, 5, 1, 2, count_include_pad=False)
    return coarse
