"""How the compact networks learn."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.utils.data import Dataset

from ... import masks
from ...core.dataset import is_dataset
from ...core.errors import LacunarError
from ...core.settings import one_of, ranged
from ..precision import PRECISIONS
from ..training.engine import Engine, set_rate
from ..training.recipe import Batch, Recipe, TrainingSettings
from ..training.sources import Source
from ..weight_files import load_tensors, read_weights
from .corrector import Corrector
from .muon import Muon
from .patches import Filled, Mixed
from .unet import Shape

RESTORERS = ("undertext", "mural")
_LEAST_ERROR = 2.5 / 255  # keeps blank patches from ruling a loss that is a logarithm


@dataclass(frozen=True)
class CompactSettings(TrainingSettings, Shape):
    patch: int = ranged(128, 32, 4096)
    steps: int = ranged(20_000, 0, 10**9)
    validate_every: int = ranged(1000, 1, 10**9)
    precision: str = one_of("fastest", PRECISIONS)
    rate: float = ranged(0.006, 1e-6, 1.0)
    weight_decay: float = ranged(0.02, 0.0, 1.0)
    also: str = ""  # a second DATASET, such as "stream:sgp"
    also_share: float = ranged(0.3, 0.0, 1.0)
    rephotographed: float = ranged(0.0, 0.0, 1.0)  # share given another tone, sharpness, grain and compression
    mask_kinds: tuple[str, ...] = one_of(tuple(masks.KINDS), masks.KINDS)  # for a plain folder of pictures

    def __post_init__(self) -> None:
        Shape.__post_init__(self)
        if self.patch % self.multiple:
            raise LacunarError(f"patch is {self.patch}, but must be a multiple of {self.multiple}.")


class CompactRecipe(Recipe[CompactSettings]):
    """The optimiser, schedule and weight files that the restorers and the finder share."""

    network_class: ClassVar[Any]
    starts_from: ClassVar[tuple[str, ...]]
    defaults: ClassVar[CompactSettings] = CompactSettings()

    def __init__(self, settings: CompactSettings, engine: Engine) -> None:
        super().__init__(settings, engine)
        self.network = self.network_class(settings)
        self.modules["network"] = self.network.to(engine.device, memory_format=torch.channels_last)
        inner = {name: p for name, p in self.network.named_parameters() if p.ndim == 4 and ".leave." not in name}
        rest = [p for name, p in self.network.named_parameters() if name not in inner]
        self.optimisers["kernels"] = Muon(inner.values(), settings.rate, settings.weight_decay, engine.dtype)
        self.optimisers["rest"] = torch.optim.Adam(rest, betas=(0.9, 0.99))

    @classmethod
    def default_settings(cls, start: Path | None) -> CompactSettings:
        if start is None:
            return cls.defaults
        shape = read_weights(start, *cls.starts_from).shape(Shape)
        return replace(cls.defaults, **asdict(shape), rate=0.0015)

    def start_from(self, path: Path) -> None:
        load_tensors(self.network, read_weights(path, *self.starts_from).tensors, path)

    def data(self, source: Source, split: str) -> Dataset[Any] | None:
        patches = self.patches(source, split)
        if patches is not None and self.settings.also:
            others = self.patches(Source(self.settings.also, source.seed), split)
            return patches if others is None else Mixed(patches, others, self.settings.also_share)
        return patches

    def patches(self, source: Source, split: str) -> Dataset[Any] | None:
        return source.patches(split, self.settings.patch)

    def step(self, batch: Batch, progress: float) -> Mapping[str, Tensor]:
        rate = self.settings.rate * min(1.0, 0.1 + progress / 0.01, max(1 - progress, 0.0) / 0.7)
        set_rate(self.optimisers["kernels"], rate)
        set_rate(self.optimisers["rest"], rate / 10)
        with self.engine.autocast():
            losses = self.losses(batch)
        self.engine.update(torch.stack(list(losses.values())).sum(), *self.optimisers.values(), clip=1.0)
        return losses

    @abstractmethod
    def losses(self, batch: Batch) -> dict[str, Tensor]: ...

    def export(self) -> Mapping[str, Tensor]:
        return {name: tensor.half() for name, tensor in self.network.state_dict().items()}


class RestorerRecipe(CompactRecipe):
    network_class = Corrector
    starts_from = RESTORERS
    textured = False

    def patches(self, source: Source, split: str) -> Dataset[Any] | None:
        if source.folder is None or is_dataset(source.folder):
            return super().patches(source, split)
        from ...synth.random_crops import RandomCrops

        size, kinds = self.settings.patch, self.settings.mask_kinds
        return RandomCrops(source.folder, split, size, kinds=kinds, seed=source.seed, scales=(0.9, 5.0))

    def data(self, source: Source, split: str) -> Dataset[Any] | None:
        patches = super().data(source, split)
        return None if patches is None else Filled(patches, self.textured, self.settings.rephotographed, source.seed)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        hole = batch["mask"][:, 0]
        restored, log_error = self.network(batch["image"].permute(0, 2, 3, 1), hole)
        squared = (restored - batch["truth"].permute(0, 2, 3, 1)).square().mean(3)
        weight = hole / hole.sum((1, 2), keepdim=True).clamp_min(200)
        # The logarithm of each patch's error is its hole PSNR, so faint pages count as much as bold ones.
        fidelity = ((squared * weight).sum((1, 2)) + _LEAST_ERROR**2).log().mean()
        error = (squared.detach() + (0.5 / 255) ** 2).sqrt()
        doubt = ((error * (-log_error).exp() + log_error) * weight).sum((1, 2)).mean()
        return {"log squared error": fidelity, "error estimate": 0.1 * doubt}

    def predict(self, batch: Batch) -> Tensor:
        network: nn.Module = self.network
        return network(batch["image"].permute(0, 2, 3, 1), batch["mask"][:, 0])[0].permute(0, 3, 1, 2).clamp(0, 1)


class UndertextRecipe(RestorerRecipe):
    # Some varied pages keep a restorer that learns one hand from forgetting what real pages look like.
    defaults = CompactSettings(rate=0.0025, normalised=True, also="stream:wild", also_share=0.2)


class MuralRecipe(RestorerRecipe):
    textured = True
