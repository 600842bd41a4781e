"""The colour priors and the loss `L_ab` of Ciortan, George and Hardeberg (2021), which favour rare colours."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

BINS = 32
BIN_WIDTH = 8


def bin_of(chroma: Tensor) -> Tensor:
    return ((chroma + 128) / BIN_WIDTH).floor().long().clamp(0, BINS - 1)


class ColourBalance(nn.Module):
    histogram: Tensor  # 2 x BINS: the shares of a* and of b* in the training data

    def __init__(
        self, uniform: float = 0.5, smoothing: float = 5, softness: float = 8, as_printed: bool = False
    ) -> None:
        """`uniform` is the paper's p, `smoothing` its Gaussian's sigma and `softness` the bins' reach, in Lab units."""
        super().__init__()
        self.uniform, self.smoothing, self.softness, self.as_printed = uniform, smoothing, softness, as_printed
        self.register_buffer("histogram", torch.full((2, BINS), 1 / BINS))

    def count(self, chromas: Iterable[Tensor]) -> None:
        counts = torch.zeros(2, BINS, dtype=torch.long)
        for chroma in chromas:
            counts += torch.stack([plane.flatten().bincount(minlength=BINS) for plane in bin_of(chroma).unbind(1)])
        self.histogram.copy_(counts / counts.sum(1, keepdim=True))

    def weights(self) -> Tensor:
        """2 x BINS. Unless `as_printed`, the uniform term is a distribution too and the mean weight is 1."""
        offsets = torch.arange(-BINS, BINS + 1, device=self.histogram.device)
        kernel = torch.exp(-0.5 * (offsets * BIN_WIDTH / self.smoothing) ** 2)
        windows = F.pad(self.histogram, (BINS, BINS), mode="replicate").unfold(1, len(offsets), 1)
        prior = (windows * kernel).sum(2)
        prior = prior / prior.sum(1, keepdim=True)
        if self.as_printed:
            return 1 / ((1 - self.uniform) * prior + self.uniform)
        weights = 1 / ((1 - self.uniform) * prior + self.uniform / BINS)
        return weights / (prior * weights).sum(1, keepdim=True)

    def forward(self, output: Tensor, truth: Tensor) -> Tensor:
        """The weighted cross-entropy of N x 2 x H x W chroma, less its least value.

        Hard bins would have no gradient, so each value spreads over the bins by a Laplace kernel.
        """
        centres = (torch.arange(BINS, device=truth.device) + 0.5) * BIN_WIDTH - 128
        found, wanted = (F.log_softmax((x[..., None] - centres).abs() / -self.softness, -1) for x in (output, truth))
        channel = torch.arange(2, device=truth.device)[:, None, None]
        return (self.weights()[channel, bin_of(truth)] * (wanted.exp() * (wanted - found)).sum(-1)).mean()
