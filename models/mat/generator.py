"""MAT's generator (Li et al., CVPR 2022). Images are in -1 to 1, and `keep` is 1 outside the holes."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..precision import autocast
from .layers import Conv, Dense, Noise, PartialConv, StyledConv, ToRgb, add_skip
from .shape import Shape
from .transformer import Group


@dataclass(frozen=True)
class Chance:
    """All that is random in one pass."""

    styles: Tensor  # N x style rows x latent
    gates: tuple[Tensor, Tensor]  # for each stage's coarsest map: 1 keeps the feature, 0 takes the style's value
    noise: Noise | None


def draw_gates(shape: Shape, like: Tensor, random: torch.Generator) -> tuple[Tensor, Tensor]:
    count, _, height, width = like.shape
    grid = 16 * height // shape.patch, 16 * width // shape.patch
    first, second = (
        torch.randint(2, (count, channels, *grid), generator=random, device=random.device).to(like)
        for channels in (shape.token, shape.channels(16))
    )
    return first, second


def _gated(features: Tensor, gate: Tensor, square: Tensor) -> Tensor:
    mixed = gate * features + (1 - gate) * square
    return mixed.to(features.dtype, memory_format=torch.channels_last)


def _stacked(*planes: Tensor) -> Tensor:
    return torch.cat(planes, 1).contiguous(memory_format=torch.channels_last)


class Mapping(nn.Module):
    w_avg: Tensor

    def __init__(self, latent: int) -> None:
        super().__init__()
        for index in range(8):
            self.add_module(f"fc{index}", Dense(latent, latent, activate=True, rate=0.01))
        self.register_buffer("w_avg", torch.zeros(latent))

    def forward(self, z: Tensor) -> Tensor:
        with autocast(z.device, torch.float32):
            x = z * (z.square().mean(-1, keepdim=True) + 1e-8).rsqrt()
            for layer in self.children():
                x = layer(x)
            return x

    def truncate(self, w: Tensor, psi: float) -> Tensor:
        return self.w_avg + psi * (w - self.w_avg)


class Upsampler(nn.Module):
    """One decoder level of either stage; `styles` are those of its two convolutions and its image."""

    def __init__(self, inputs: int, outputs: int, style: int, noise_side: int = 0) -> None:
        super().__init__()
        self.conv0 = StyledConv(inputs, outputs, style, "up", noise_side)
        self.conv1 = StyledConv(outputs, outputs, style, "same", noise_side)
        self.toRGB = ToRgb(outputs, style)

    def forward(
        self, x: Tensor, image: Tensor | None, skip: Tensor, styles: list[Tensor], noise: Noise | None = None
    ) -> tuple[Tensor, Tensor]:
        x = self.conv1(add_skip(self.conv0(x, styles[0], noise), skip), styles[1], noise)
        return x, self.toRGB(x, styles[2], image)


class FirstStage(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width, levels = shape.token, shape.sides(128)
        self.conv_first = PartialConv(4, width)
        self.enc_conv = nn.ModuleList(PartialConv(width, width, "down") for _ in levels)
        self.tran = nn.ModuleList(
            [
                Group(width, shape.heads, "same", 8, (0, 4)),
                Group(width, shape.heads, "down", 16, (0, 8, 0)),
                Group(width, shape.heads, "down", 16, (0, 0, 0, 0)),
                Group(width, shape.heads, "up", 16, (0, 8, 0)),
                Group(width, shape.heads, "up", 8, (0, 4)),
            ]
        )
        self.down_conv = nn.Sequential(*(Conv(width, width, resample="down") for _ in range(4)))
        self.to_style = Dense(width, 2 * width, activate=True)
        self.ws_style = Dense(shape.latent, width, activate=True)
        self.to_square = Dense(width, 256, activate=True)
        self.dec_conv = nn.ModuleList(Upsampler(width, width, 3 * width) for _ in levels)

    def forward(self, known: Tensor, keep: Tensor, chance: Chance) -> Tensor:
        x, valid = self.conv_first(_stacked(keep - 0.5, known), keep)
        skips = []
        for conv in self.enc_conv:
            skips.append(x)
            x, valid = conv(x, valid)

        fine, valid = self.tran[0](x, valid)  # 64 x 64 tokens
        middle, _ = self.tran[1](fine, valid)  # 32 x 32
        x, _ = self.tran[2](middle, None)  # 16 x 16

        latent = self.ws_style(chance.styles[:, -1])
        square = F.interpolate(self.to_square(latent)[:, None], x.shape[2] * x.shape[3], mode="linear")
        x = _gated(x, chance.gates[0], square.unflatten(2, x.shape[2:]))
        style = torch.cat([self.to_style(self.down_conv(x).mean((2, 3))), latent], 1)

        x = self.tran[3](x, None)[0] + middle
        x = self.tran[4](x, None)[0] + fine
        image = None
        for level in self.dec_conv:
            x, image = level(x, image, skips.pop(), [style] * 3)
        assert image is not None
        return known + (1 - keep) * image


class Bottom(nn.Module):
    """The second stage's coarsest decoder level."""

    def __init__(self, channels: int, style: int) -> None:
        super().__init__()
        self.conv0 = Conv(channels, channels)
        self.conv1 = StyledConv(channels, channels, style, noise_side=16)
        self.toRGB = ToRgb(channels, style)

    def forward(self, x: Tensor, styles: list[Tensor], noise: Noise | None) -> tuple[Tensor, Tensor]:
        x = self.conv1(self.conv0(x) + x, styles[0], noise)
        return x, self.toRGB(x, styles[1], None)


class Synthesis(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.first_stage = FirstStage(shape)
        self.enc = nn.Sequential()
        for side in reversed(shape.sides(16)):
            width, level = shape.channels(side), nn.Sequential()
            first = Conv(7, width, 1) if side == shape.patch else Conv(shape.channels(2 * side), width, 3, "down")
            level.add_module("conv0", first)
            level.add_module("conv1", Conv(width, width))
            self.enc.add_module(f"EncConv_Block_{side}x{side}", level)
        deepest, style = shape.channels(16), 3 * shape.latent
        self.to_square = Dense(shape.latent, 256, activate=True)
        self.to_style = nn.ModuleDict(
            {
                "conv": nn.Sequential(*(Conv(deepest, deepest, resample="down") for _ in range(3))),
                "fc": Dense(deepest, 2 * shape.latent, activate=True),
            }
        )
        self.dec = nn.ModuleDict({"Dec_16x16": Bottom(deepest, style)})
        for side in shape.sides(32):
            self.dec[f"Dec_{side}x{side}"] = Upsampler(shape.channels(side // 2), shape.channels(side), style, side)

    def forward(self, image: Tensor, keep: Tensor, chance: Chance) -> tuple[Tensor, Tensor]:
        known = image * keep
        coarse = self.first_stage(known, keep, chance)
        x, skips = _stacked(keep - 0.5, coarse, known), []
        for level in self.enc:
            x = level(x)
            skips.append(x)

        square = F.interpolate(self.to_square(chance.styles[:, 0]).view(-1, 1, 16, 16), x.shape[2:], mode="bilinear")
        x = _gated(skips.pop(), chance.gates[1], square)
        summary = self.to_style["fc"](self.to_style["conv"](x).mean((2, 3)))
        styles = [torch.cat([row, summary], 1) for row in chance.styles.unbind(1)]

        bottom, *levels = self.dec.values()
        x, image = bottom(x, styles, chance.noise)
        for index, level in enumerate(levels):
            x, image = level(x, image, skips.pop(), styles[2 * index + 1 :], chance.noise)
        return known + (1 - keep) * image, coarse


class Generator(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.synthesis = Synthesis(shape)
        self.mapping = Mapping(shape.latent)

    def draw(self, like: Tensor, random: torch.Generator, noise: bool = True) -> Chance:
        """One style and fresh gates for each image, with the stored noise."""
        z = torch.randn(len(like), 1, self.shape.latent, generator=random, device=random.device).to(like.device)
        styles = self.mapping(z).expand(-1, self.shape.style_rows, -1)
        return Chance(styles, draw_gates(self.shape, like, random), Noise() if noise else None)

    def forward(self, image: Tensor, keep: Tensor, chance: Chance) -> tuple[Tensor, Tensor]:
        """The final and the first stage's images, both merged with the known pixels."""
        return self.synthesis(image, keep, chance)
