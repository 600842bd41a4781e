"""What the papers' networks share as restorers: a device, its precision, and tiles as tensors."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..core.devices import pick_device
from ..core.pixels import Image, Mask
from .precision import autocast, pick_dtype
from .restorer import Restorer
from .table import Loading
from .tiler import SizeNeeds, fill_in_tiles


class NetworkRestorer(Restorer):
    needs: SizeNeeds

    def __init__(self, loading: Loading) -> None:
        self.loading = loading
        self.device = pick_device(loading.device)
        self.dtype = pick_dtype("auto", self.device)
        self.on_cpu = self.device.type == "cpu"

    def tiles_at_once(self, side: int) -> int:
        """Enough pixels to keep the device busy, in a few GB on CUDA and within the caches on a CPU."""
        return max(1, (1024 if self.device.type == "cuda" else 256) ** 2 // side**2)

    @abstractmethod
    def run(self, image: Tensor, mask: Tensor, seeds: Sequence[int]) -> Tensor:
        """N x C x H x W in 0-1, from tiles and their holes on the CPU."""

    def predict(self, tiles: NDArray[np.float32], holes: Mask, seeds: Sequence[int]) -> NDArray[np.float32]:
        image, mask = torch.from_numpy(tiles).permute(0, 3, 1, 2), torch.from_numpy(holes)[:, None].float()
        with torch.inference_mode(), autocast(self.device, self.dtype):
            return self.run(image, mask, seeds).permute(0, 2, 3, 1).float().cpu().numpy()

    def fill(self, image: Image, mask: Mask) -> Image:
        return fill_in_tiles(image, mask, self.predict, self.needs, self.loading.tiling, self.loading.seed)
