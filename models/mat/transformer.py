"""The mask-aware transformer: attention within shifted windows, which prefers valid tokens."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .layers import Dense, PartialConv, Resample

# Finite on purpose: an invalid key nearby competes with a valid one across the seam, as it did in training.
PENALTY = -100.0


def _to_windows(x: Tensor, window: int, shift: int) -> Tensor:
    """N x H x W x C -> (N windows) x tokens x C."""
    count, height, width, channels = x.shape
    if shift:
        x = x.roll((-shift, -shift), (1, 2))
    x = x.reshape(count, height // window, window, width // window, window, channels)
    return x.transpose(2, 3).reshape(-1, window * window, channels)


def _from_windows(x: Tensor, window: int, shift: int, height: int, width: int) -> Tensor:
    x = x.reshape(-1, height // window, width // window, window, window, x.shape[-1])
    x = x.transpose(2, 3).reshape(-1, height, width, x.shape[-1])
    return x.roll((shift, shift), (1, 2)) if shift else x


def _seam_penalty(height: int, width: int, window: int, shift: int, device: torch.device) -> Tensor:
    """windows x tokens x tokens: the penalty between tokens that only the roll made neighbours."""

    def bands(length: int) -> Tensor:
        position = torch.arange(length, device=device)
        return (position >= length - window).int() + (position >= length - shift).int()

    regions = _to_windows((3 * bands(height)[:, None] + bands(width))[None, :, :, None], window, 0)
    return (regions != regions.mT) * PENALTY


class Attention(nn.Module):
    def __init__(self, channels: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.q, self.k, self.v, self.proj = (Dense(channels, channels) for _ in range(4))

    def forward(self, tokens: Tensor, penalty: Tensor | None) -> Tensor:
        unit = F.normalize(tokens.float(), dim=-1)
        query, key, value = (
            part.unflatten(2, (self.heads, -1)).transpose(1, 2) for part in (self.q(unit), self.k(unit), self.v(tokens))
        )
        # Half precision cannot add a logit to -100 without losing it.
        with torch.autocast(tokens.device.type, enabled=False):
            bias = None if penalty is None else penalty[:, None]
            mixed = F.scaled_dot_product_attention(query.float(), key.float(), value.float(), bias)
        return self.proj(mixed.transpose(1, 2).flatten(2))


class Block(nn.Module):
    def __init__(self, channels: int, heads: int, window: int, shift: int) -> None:
        super().__init__()
        self.window, self.shift = window, shift
        self.attn = Attention(channels, heads)
        self.fuse = Dense(2 * channels, channels, activate=True)
        self.mlp = nn.ModuleDict(
            {"fc1": Dense(channels, 2 * channels, activate=True), "fc2": Dense(2 * channels, channels)}
        )

    def forward(self, x: Tensor, valid: Tensor | None) -> tuple[Tensor, Tensor | None]:
        count, _, height, width = x.shape
        layout = self.window, self.shift
        tokens = _to_windows(x.permute(0, 2, 3, 1), *layout)
        penalty = _seam_penalty(height, width, *layout, x.device).repeat(count, 1, 1) if self.shift else None
        if valid is not None:
            keys = _to_windows(valid.permute(0, 2, 3, 1), *layout)
            invalid = (1 - keys.mT) * PENALTY
            penalty = invalid if penalty is None else penalty + invalid
            valid = _from_windows(keys.amax(1, keepdim=True).expand_as(keys), *layout, height, width).permute(
                0, 3, 1, 2
            )
        tokens = self.fuse(torch.cat([tokens, self.attn(tokens, penalty)], -1))
        tokens = self.mlp["fc2"](self.mlp["fc1"](tokens))
        return _from_windows(tokens, *layout, height, width).permute(0, 3, 1, 2), valid


class Group(nn.Module):
    def __init__(self, channels: int, heads: int, resample: Resample, window: int, shifts: tuple[int, ...]) -> None:
        super().__init__()
        self.downsample = nn.ModuleDict(
            {} if resample == "same" else {"conv": PartialConv(channels, channels, resample)}
        )
        self.blocks = nn.ModuleList(Block(channels, heads, window, shift) for shift in shifts)
        self.conv = PartialConv(channels, channels)

    def forward(self, x: Tensor, valid: Tensor | None) -> tuple[Tensor, Tensor | None]:
        for resampler in self.downsample.values():
            x, valid = resampler(x, valid)
        y = x
        for block in self.blocks:
            y, valid = block(y, valid)
        y, valid = self.conv(y, valid)
        return x + y, valid
