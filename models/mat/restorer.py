"""MAT as a restorer."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ...core.console import note
from ...core.weights import WEIGHTS, fetch
from ..network_restorer import NetworkRestorer
from ..table import Loading
from ..tiler import SizeNeeds
from .checkpoints import read_checkpoint
from .generator import Chance


class Mat(NetworkRestorer):
    def __init__(self, loading: Loading) -> None:
        super().__init__(loading)
        if loading.weights is None:
            note(f"MAT's published weights are licensed {WEIGHTS['mat'].licence}.")
        self.generator = read_checkpoint(loading.weights or fetch("mat")).generator(self.device)
        side = self.generator.shape.patch
        self.needs = SizeNeeds(
            side, side, side, side // 8, self.tiles_at_once(side), pad_as_hole=True, on_cpu=self.on_cpu
        )
        self.noisy = any(tensor.any() for name, tensor in self.generator.named_parameters() if "noise" in name)

    def run(self, image: Tensor, mask: Tensor, seeds: Sequence[int]) -> Tensor:
        image, keep = 2 * image.to(self.device) - 1, 1 - mask.to(self.device)
        # Each tile draws on the CPU from its own seed, so neither the batch nor the device changes its style.
        draws = [self.generator.draw(image[:1], torch.Generator().manual_seed(seed), self.noisy) for seed in seeds]
        first, second = (torch.cat([draw.gates[stage] for draw in draws]) for stage in range(2))
        chance = Chance(torch.cat([draw.styles for draw in draws]), (first, second), draws[0].noise)
        return (self.generator(image, keep, chance)[0] + 1) / 2
