"""MAT's weights from any of their files: ours, the authors' `.pkl`, or a `.pth` or `.safetensors` conversion."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from ...core.errors import LacunarError
from ..weight_files import is_ours, load_tensors, read_state_dict, read_weights, under
from .generator import Generator
from .shape import MOST_WIDTH, RESOLUTIONS, Shape
from .snapshots import is_snapshot, read_snapshot

Tensors = Mapping[str, Tensor]


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    shape: Shape
    average: Tensors  # the generator to restore with
    live: Tensors  # the generator to go on training
    discriminator: Tensors  # empty in a conversion

    def fill(self, generator: Generator, tensors: Tensors) -> None:
        """Conversions have no noise, which is the same as noise of strength 0."""
        if not any(".noise_" in name for name in tensors):
            own = generator.state_dict()
            silent = {name: torch.zeros(own[name].shape) for name in own if ".noise_" in name}
            tensors = {**tensors, **silent}
        load_tensors(generator, tensors, self.path)

    def generator(self, device: torch.device) -> Generator:
        with torch.device("meta"):
            generator = Generator(self.shape)
        self.fill(generator.to_empty(device=device), self.average)
        return generator.eval().requires_grad_(False)


def read_checkpoint(path: Path) -> Checkpoint:
    if path.is_dir():
        raise LacunarError(f"{path} is a folder; MAT's weights are one .safetensors, .pkl or .pth file.")
    if is_ours(path):
        weights = read_weights(path, "mat")
        generator = under("generator.", weights.tensors)
        shape = weights.shape(Shape, "patch", "width")
        return Checkpoint(path, shape, generator, generator, under("discriminator.", weights.tensors))
    networks = read_snapshot(path) if is_snapshot(path) else {"G": read_state_dict(path)}
    live, discriminator, average = (_essential(networks.get(name, {})) for name in ("G", "D", "G_ema"))
    return Checkpoint(path, _shape_of(average or live, path), average or live, live or average, discriminator)


def _essential(tensors: Tensors) -> Tensors:
    """Without a wrapper's prefix and the buffers that are constants."""
    constants = "resample_filter", "attn_mask"
    return {name.removeprefix("model."): tensor for name, tensor in tensors.items() if not name.endswith(constants)}


def _shape_of(tensors: Tensors, path: Path) -> Shape:
    patch = 64 << sum(f"synthesis.first_stage.enc_conv.{level}.conv.weight" in tensors for level in range(3))
    width = tensors["mapping.w_avg"].numel() / 512 if "mapping.w_avg" in tensors else 0
    if patch not in RESOLUTIONS or not 1 / 64 <= width <= MOST_WIDTH:
        raise LacunarError(f"{path} does not hold a MAT generator. Give MAT's weights, or choose the file's own model.")
    return Shape(patch, width)
