"""MAT's discriminator: one tower for the final image, and one of half the width for the first stage's."""

import math
from collections import OrderedDict

import torch
from torch import Tensor, nn

from .layers import Conv, Dense
from .shape import Shape


class Halving(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv0 = Conv(inputs, inputs)
        self.conv1 = Conv(inputs, outputs, resample="down")
        self.skip = Conv(inputs, outputs, 1, "down", linear=True)

    def forward(self, x: Tensor) -> Tensor:
        return (self.skip(x) + self.conv1(self.conv0(x))) * math.sqrt(0.5)


class BatchDeviation(nn.Module):
    """Appends one channel: how much a group of samples differ, which exposes a generator without variety."""

    def __init__(self, group: int) -> None:
        super().__init__()
        self.group = group

    def forward(self, x: Tensor) -> Tensor:
        group = max(size for size in range(1, self.group + 1) if len(x) % size == 0)
        variance = x.float().unflatten(0, (group, -1)).var(0, correction=0)
        deviation = (variance + 1e-8).sqrt().mean((1, 2, 3)).repeat(group).to(x.dtype)
        return torch.cat([x, deviation.view(-1, 1, 1, 1).expand(-1, 1, *x.shape[2:])], 1)


def _tower(shape: Shape, divisor: int, group: int) -> tuple[nn.Sequential, Dense, Dense]:
    widths = [shape.channels(side) // divisor for side in reversed(shape.sides(4))]
    last = widths[-1]
    layers = nn.Sequential(
        nn.Sequential(OrderedDict[str, nn.Module](conv=Conv(4, widths[0], 1))),
        *map(Halving, widths, widths[1:]),
        BatchDeviation(group),
        Conv(last + 1, last),
    )
    return layers, Dense(16 * last, last, activate=True), Dense(last, 1)


class Discriminator(nn.Module):
    def __init__(self, shape: Shape, group: int = 4) -> None:
        super().__init__()
        self.Dis, self.fc0, self.fc1 = _tower(shape, 1, group)
        self.Dis_stg1, self.fc0_stg1, self.fc1_stg1 = _tower(shape, 2, group)

    def forward(self, final: Tensor, coarse: Tensor, keep: Tensor) -> Tensor:
        """N x 2 logits: of the final image, and of the first stage's."""
        towers = (final, self.Dis, self.fc0, self.fc1), (coarse, self.Dis_stg1, self.fc0_stg1, self.fc1_stg1)
        logits = []
        for image, layers, hidden, output in towers:
            x = torch.cat([keep - 0.5, image], 1).contiguous(memory_format=torch.channels_last)
            logits.append(output(hidden(layers(x).flatten(1))))
        return torch.cat(logits, 1).float()
