"""What the trainer asks of a model."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import torch
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.utils.data import Dataset

from ...core.settings import check_ranges, one_of, ranged
from ..precision import PRECISIONS
from .engine import Engine
from .sources import Source

# "image" and "truth" are N x 3 x H x W in 0-1; "mask" is N x 1 x H x W, 1 in the holes.
Batch = dict[str, Tensor]
FLIPS = {"none": (), "horizontal": (3,), "both": (2, 3)}


@dataclass(frozen=True)
class TrainingSettings:
    """The settings every recipe has. A run ends at the first limit it meets; 0 means no such limit."""

    patch: int = ranged(256, 16, 4096)
    batch: int = ranged(8, 1, 4096)  # for each process
    steps: int = ranged(0, 0, 10**9)
    epochs: int = ranged(0, 0, 10**6)
    stream_epoch: int = ranged(50_400, 1, 10**9)  # patches that count as an epoch of endless data
    keep_epochs: bool = False
    flips: str = one_of("none", FLIPS)
    validate_every: int = ranged(500, 1, 10**9)  # steps
    validation_patches: int = ranged(64, 1, 10**6)
    patience: int = ranged(0, 0, 10**6)  # validations without a gain that make a plateau
    precision: str = one_of("auto", PRECISIONS)

    def __post_init__(self) -> None:
        check_ranges(self)


Settings = TypeVar("Settings", bound=TrainingSettings)


class Recipe(ABC, Generic[Settings]):
    """One model's way of learning.

    `__init__` builds the networks on `engine.device` and registers all that changes in `modules` and `optimisers`,
    which are what a checkpoint holds. Later random numbers must come from `engine.random`.
    """

    colour_space: ClassVar[str] = "srgb"

    def __init__(self, settings: Settings, engine: Engine) -> None:
        self.settings = settings
        self.engine = engine
        self.modules = nn.ModuleDict()
        self.optimisers: dict[str, Optimizer] = {}

    @classmethod
    @abstractmethod
    def default_settings(cls, start: Path | None) -> Settings:
        """The settings before `--config`; they take the network's shape from the starting weights, if any."""

    @abstractmethod
    def start_from(self, path: Path) -> None:
        """Load the weights named by `--from`."""

    @abstractmethod
    def step(self, batch: Batch, progress: float) -> Mapping[str, Tensor]:
        """Learn from one batch through `engine.update`, and return the losses to plot. `progress` runs from 0 to 1."""

    @abstractmethod
    def predict(self, batch: Batch) -> Tensor:
        """The restored patches in 0-1. Called in evaluation mode, without gradients."""

    @abstractmethod
    def export(self) -> Mapping[str, Tensor]:
        """The tensors of the weight file."""

    def weighted(self, losses: Mapping[str, Tensor]) -> Tensor:
        """The sum of the losses, each times the setting of its name."""
        return torch.stack([getattr(self.settings, name) * loss for name, loss in losses.items()]).sum()

    def data(self, source: Source, split: str) -> Dataset[Any] | None:
        """The patches of "train" or "val", or None. Any index from 0 up must work; a length is that of one epoch."""
        return source.patches(split, self.settings.patch)

    def prepare(self, patches: Dataset[Any]) -> None:
        """Look at the training data before the first step. Not called on resuming."""

    def stage_ends(self) -> tuple[float, ...]:
        """The progress at which each stage ends. A plateau skips to the next stage, or ends the last."""
        return (1.0,)

    def score(self, batch: Batch, prediction: Tensor) -> tuple[str, Tensor]:
        """The validation score's name, and its value for each patch: higher is better, NaN is undefined."""
        mask = batch["mask"]
        squared = ((prediction - batch["truth"]).square() * mask).mean(1).sum((1, 2)) / mask.sum((1, 2, 3))
        return "hole PSNR", -10 * squared.clamp_min(1e-10).log10()

    def pictures(self, batch: Batch, prediction: Tensor) -> list[Tensor]:
        """The rows of the sample picture, each N x (1 or 3) x H x W in 0-1."""
        return [batch["image"], prediction.lerp(batch["truth"], 1 - batch["mask"]), batch["truth"]]
