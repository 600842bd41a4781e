"""EdgeConnect and the colour-balanced GAN as restorers."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import default_collate

from ...core.errors import LacunarError
from ...core.pixels import Image, Mask, check_image, check_mask
from ..biharmonic import fill_biharmonic
from ..network_restorer import NetworkRestorer
from ..table import Loading
from ..tiler import SizeNeeds, predict_in_bands
from ..weight_files import load_tensors
from .checkpoints import GENERATORS, read_checkpoint
from .pipeline import COLOUR_SPACES, Pipeline


class EdgeGuided(NetworkRestorer):
    def __init__(self, loading: Loading) -> None:
        super().__init__(loading)
        name, path = loading.name, loading.weights
        if path is None:
            published = ", or the folder of its authors' two .pth files" if name == "edgeconnect" else ""
            raise LacunarError(f"{name} needs --weights: a file from `lacunar train {name}`{published}.")
        checkpoint = read_checkpoint(path, name)
        with torch.random.fork_rng(devices=[]):
            self.pipeline = Pipeline(checkpoint.design, COLOUR_SPACES[name], raw_edges=path.is_dir()).eval()
        for part in GENERATORS:
            if part not in checkpoint.networks:
                raise LacunarError(f"{path} has no trained {part} generator; go on with `lacunar train --from`.")
            generator = getattr(self.pipeline, part)
            load_tensors(generator, checkpoint.networks[part], path)
            generator.fold()
            generator.requires_grad_(False).to(self.device, memory_format=torch.channels_last)
        # The instance norms depend on the extent of their input, so tiles are as large as the training patches.
        side = checkpoint.design.patch
        self.needs = SizeNeeds(4, 12, side, side // 4, self.tiles_at_once(side), on_cpu=self.on_cpu)

    def fill(self, image: Image, mask: Mask) -> Image:
        if self.pipeline.design.correct_fill:  # before tiling, as a tile may lie wholly inside a hole
            fill_biharmonic(image, mask)
        return super().fill(image, mask)

    def run(self, image: Tensor, mask: Tensor, seeds: Sequence[int]) -> Tensor:
        """RGB, with the edge map as a fourth plane."""
        planes = default_collate(list(map(self.pipeline.guides, image, mask))) | {"fill": image}
        return torch.cat(self.pipeline({name: plane.to(self.device) for name, plane in planes.items()}), 1)

    def edges(self, image: Image, mask: Mask) -> NDArray[np.float32]:
        """The first generator's edge map in 0-1, for showing; it is 0 in tiles without a hole."""
        check_image(image)
        check_mask(mask, image)
        found = np.zeros(mask.shape, np.float32)
        for rows, band in predict_in_bands(image, mask, self.predict, self.needs, self.loading.tiling):
            found[rows] = band[..., 3].clip(0, 1)
        return found
