"""The compact architecture: a U-Net that normalises nothing across pixels, so that tiles agree with the whole image."""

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
    # Normalise each cell's channels below the finest level. Without it, most deep units fall silent in a long run.
    normalised: bool = False

    def __post_init__(self) -> None:
        check_ranges(self)
        if not 3 <= len(self.widths) == len(self.blocks) <= 6:
            raise LacunarError("widths and blocks must each list the same 3 to 6 levels.")

    @property
    def multiple(self) -> int:
        """Of which an input's sides must be."""
        return 2 ** len(self.widths)


class Block(nn.Module):
    def __init__(self, width: int, normalised: bool) -> None:
        super().__init__()
        self.normalised = normalised
        self.first = nn.Conv2d(width, width, 3, padding=1)
        self.second = nn.Conv2d(width, width, 3, padding=1)
        self.second.weight.data.mul_(0.3)

    def forward(self, x: Tensor) -> Tensor:
        seen = functional.layer_norm(x.permute(0, 2, 3, 1), x.shape[1:2]).permute(0, 3, 1, 2) if self.normalised else x
        return self.second(self.first(seen).relu_()).add_(x)


class UNet(nn.Module):
    """Works on 2 x 2 cells of pixels, which makes the finest level four times cheaper and loses nothing."""

    def __init__(self, inputs: int, outputs: int, shape: Shape) -> None:
        super().__init__()
        self.multiple, widths = shape.multiple, shape.widths

        def stack(level: int, count: int) -> nn.Sequential:
            return nn.Sequential(*(Block(widths[level], shape.normalised and level > 0) for _ in range(count)))

        levels = list(enumerate(shape.blocks))
        self.enter = nn.Conv2d(inputs, widths[0], 3, padding=1)
        self.encoders = nn.ModuleList(stack(level, count // 2) for level, count in levels)
        self.downs = nn.ModuleList(nn.Conv2d(fine, coarse, 2, stride=2) for fine, coarse in pairwise(widths))
        self.ups = nn.ModuleList(nn.ConvTranspose2d(coarse, fine, 2, stride=2) for fine, coarse in pairwise(widths))
        self.decoders = nn.ModuleList(stack(level, count - count // 2) for level, count in levels)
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
