"""MAT's building blocks, under the attribute names that its checkpoints use.

Weights are stored at unit variance and scaled when used. The activation's gain of sqrt(2) goes into that same scale,
which leaves one in-place pass over each feature map.
"""

import math
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..precision import autocast

Resample = Literal["same", "down", "up"]
GAIN = math.sqrt(2)
SLOPE = 0.2


def _binomial(like: Tensor, gain: float = 1.0) -> Tensor:
    """The 4 x 4 blur, once for each channel."""
    taps = torch.arange(4, device=like.device)
    taps = 1 + taps * (3 - taps)  # 1, 3, 3, 1, made on the device so that CUDA need not wait for a copy
    return (torch.outer(taps, taps) * (gain / 64)).to(like.dtype).repeat(like.shape[1], 1, 1, 1)


def blur(x: Tensor, padding: int, stride: int = 1, gain: float = 1.0, bias: Tensor | None = None) -> Tensor:
    return F.conv2d(x, _binomial(x, gain), bias, stride, padding, groups=x.shape[1])


def convolve(x: Tensor, weight: Tensor, bias: Tensor | None, resample: Resample) -> Tensor:
    size = weight.shape[-1]
    if resample == "up":
        doubled = F.conv_transpose2d(x, weight.flip(2, 3).transpose(0, 1), stride=2)
        return blur(doubled, 1, gain=4, bias=bias)
    if resample == "same":
        return F.conv2d(x, weight, bias, padding=size // 2)
    if size == 1:
        return F.conv2d(blur(x, 1, stride=2), weight, bias)
    return F.conv2d(blur(x, 2), weight, bias, stride=2)


class Dense(nn.Module):
    def __init__(self, inputs: int, outputs: int, activate: bool = False, rate: float = 1.0, bias: float = 0.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, inputs) / rate)
        self.bias = nn.Parameter(torch.full((outputs,), bias))
        self.activate = activate
        self.scale = rate * (GAIN if activate else 1)

    def forward(self, x: Tensor) -> Tensor:
        y = F.linear(x, self.weight * (self.scale / math.sqrt(x.shape[-1])), self.bias * self.scale)
        return F.leaky_relu_(y, SLOPE) if self.activate else y


class Conv(nn.Module):
    def __init__(
        self, inputs: int, outputs: int, size: int = 3, resample: Resample = "same", linear: bool = False
    ) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, inputs, size, size))
        self.bias = None if linear else nn.Parameter(torch.zeros(outputs))
        self.resample: Resample = resample
        self.scale = 1 / math.sqrt(inputs * size * size)

    def forward(self, x: Tensor) -> Tensor:
        if self.bias is None:
            return convolve(x, self.weight * self.scale, None, self.resample)
        return F.leaky_relu_(convolve(x, self.weight * (self.scale * GAIN), self.bias * GAIN, self.resample), SLOPE)


class PartialConv(nn.Module):
    """Rescales by the share of valid pixels under the kernel, after the activation; padding counts as hole."""

    def __init__(self, inputs: int, outputs: int, resample: Resample = "same") -> None:
        super().__init__()
        self.conv = Conv(inputs, outputs, resample=resample)

    def forward(self, x: Tensor, valid: Tensor | None) -> tuple[Tensor, Tensor | None]:
        y = self.conv(x)
        if valid is None:
            return y, None
        count = F.avg_pool2d(valid, 3, 2 if self.conv.resample == "down" else 1, 1, divisor_override=1)
        valid = count.clamp(max=1)
        ratio = (9 * valid / count.clamp(min=1)).to(y.dtype)
        return (y * ratio if torch.is_grad_enabled() else y.mul_(ratio)), valid


class ModulatedConv(nn.Module):
    def __init__(self, inputs: int, outputs: int, style: int, size: int, resample: Resample = "same") -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(1, outputs, inputs, size, size))
        self.affine = Dense(style, inputs, bias=1.0)
        self.resample: Resample = resample

    def scales(self, style: Tensor, demodulate: bool) -> tuple[Tensor, Tensor]:
        """Each sample's factors for the input channels and for the output channels, in float32."""
        with autocast(style.device, torch.float32):
            weight = self.weight[0]
            fan_in = weight[0].numel()
            before = self.affine(style.float())
            if not demodulate:
                return before, before.new_full((len(before), len(weight)), fan_in**-0.5)
            energy = before.square() @ weight.square().sum((2, 3)).T
            return before, (energy + 1e-8 * fan_in).rsqrt()

    def forward(self, x: Tensor, style: Tensor, bias: Tensor, gain: float = 1.0, demodulate: bool = True) -> Tensor:
        before, after = self.scales(style, demodulate)
        weight, after, bias = self.weight[0], after * gain, bias * gain
        if len(x) == 1:
            return convolve(x, weight * (after.T * before)[:, :, None, None], bias, self.resample)
        # A batch shares one kernel. Splitting the scale between its two sides keeps float16 in range.
        shared = weight[0].numel() ** -0.5
        peak = before.detach().abs().amax(1, keepdim=True).clamp(min=1)
        y = convolve(x * (before / peak)[:, :, None, None].to(x.dtype), weight * shared, None, self.resample)
        return torch.addcmul(bias[:, None, None].to(y.dtype), y, (after * peak / shared)[:, :, None, None].to(y.dtype))


class Noise:
    """The planes added in the second stage: fresh from `random`, or else each layer's stored one."""

    def __init__(self, random: torch.Generator | None = None) -> None:
        self.random = random

    def plane(self, stored: Tensor, like: Tensor) -> Tensor:
        count, _, height, width = like.shape
        if self.random is None:
            return stored.repeat(height // len(stored), width // len(stored))
        return torch.randn(count, 1, height, width, generator=self.random, device=like.device)


class StyledConv(nn.Module):
    noise_const: Tensor

    def __init__(self, inputs: int, outputs: int, style: int, resample: Resample = "same", noise_side: int = 0) -> None:
        super().__init__()
        self.conv = ModulatedConv(inputs, outputs, style, 3, resample)
        self.bias = nn.Parameter(torch.zeros(outputs))
        if noise_side:
            self.noise_strength = nn.Parameter(torch.zeros(()))
            self.register_buffer("noise_const", torch.randn(noise_side, noise_side))

    def forward(self, x: Tensor, style: Tensor, noise: Noise | None = None) -> Tensor:
        y = self.conv(x, style, self.bias, GAIN)
        if noise is not None:
            y = y.add_((noise.plane(self.noise_const, y) * (self.noise_strength * GAIN)).to(y.dtype))
        return F.leaky_relu_(y, SLOPE)


class ToRgb(nn.Module):
    def __init__(self, inputs: int, style: int) -> None:
        super().__init__()
        self.conv = ModulatedConv(inputs, 3, style, 1)
        self.bias = nn.Parameter(torch.zeros(3))

    def forward(self, x: Tensor, style: Tensor, coarser: Tensor | None) -> Tensor:
        # With three outputs, each sample's own matrix is cheaper than scaling the feature map.
        before, after = self.conv.scales(style, demodulate=False)
        matrix = self.conv.weight[0, :, :, 0, 0] * after[:, :, None] * before[:, None]
        image = (x.flatten(2).mT @ matrix.mT).float() + self.bias
        image = image.mT.unflatten(2, x.shape[2:])
        if coarser is None:
            return image
        with autocast(x.device, torch.float32):
            return image + F.conv_transpose2d(coarser, _binomial(coarser, 4), stride=2, padding=1, groups=3)


def add_skip(x: Tensor, skip: Tensor) -> Tensor:
    """In place, unless the backward pass needs `x`."""
    return x + skip if torch.is_grad_enabled() else x.add_(skip)
