"""Batches in an order that depends only on the seed and the step."""

from collections.abc import Iterator, Sized
from itertools import count
from typing import Any

import torch
from torch.utils.data import DataLoader, Dataset

from ...core.errors import LacunarError
from .engine import Engine
from .recipe import FLIPS, Batch, TrainingSettings

# A length this great stands for a stream, whose epoch is a setting.
ENDLESS = 10**8


def _length(patches: Dataset[Any]) -> int | None:
    return len(patches) if isinstance(patches, Sized) and len(patches) < ENDLESS else None


class Feed:
    def __init__(self, patches: Dataset[Any], settings: TrainingSettings, engine: Engine, workers: int) -> None:
        self.patches, self.settings, self.engine, self.workers = patches, settings, engine, workers
        self.per_step = settings.batch * engine.processes
        self.epoch_steps = -(-(_length(patches) or settings.stream_epoch) // self.per_step)

    def indices(self, first_step: int) -> Iterator[range]:
        """This process's share of each step. The data sets shuffle themselves, so they are read in order."""
        size = self.settings.batch
        for first in count(first_step * self.per_step + self.engine.rank * size, self.per_step):
            yield range(first, first + size)

    def batches(self, first_step: int) -> Iterator[Batch]:
        loader = DataLoader(
            Guarded(self.patches),
            batch_sampler=map(list, self.indices(first_step)),
            num_workers=self.workers,
            collate_fn=_collate,
            pin_memory=self.engine.device.type == "cuda",
            multiprocessing_context="spawn" if self.workers else None,
            generator=torch.Generator(),
        )
        for batch in loader:
            if isinstance(batch, LacunarError):
                raise batch
            yield on_device(batch, self.engine.device)


class Guarded(Dataset[Any]):
    """Hands a bad file's error over as an item, since the loader would wrap its message in a traceback."""

    def __init__(self, patches: Dataset[Any]) -> None:
        self.patches = patches

    def __getitem__(self, index: int) -> Batch | LacunarError:
        try:
            return self.patches[index]
        except LacunarError as error:
            return error


def _collate(items: list[Any]) -> Batch | LacunarError:
    errors = [item for item in items if isinstance(item, LacunarError)]
    return errors[0] if errors else torch.utils.data.default_collate(items)


def on_device(batch: Batch, device: torch.device) -> Batch:
    return {name: tensor.to(device, non_blocking=True) for name, tensor in batch.items()}


def spread(patches: Dataset[Any], most: int) -> list[int]:
    """Indices from all over an epoch."""
    length = _length(patches) or most
    wanted = min(most, length)
    return [index * length // wanted for index in range(wanted)]


def validation_batches(patches: Dataset[Any], settings: TrainingSettings) -> list[Batch]:
    """The same patches every time."""
    chosen = spread(patches, settings.validation_patches)
    return list(DataLoader(patches, settings.batch, sampler=chosen, generator=torch.Generator()))


def flipped(batch: Batch, flips: str, random: torch.Generator) -> Batch:
    """Mirror each patch, with all its planes, at even odds."""
    for axis in FLIPS[flips]:
        chosen = torch.rand(len(batch["mask"]), 1, 1, 1, generator=random, device=random.device) < 0.5
        batch = {name: torch.where(chosen, x.flip(axis), x) if x.ndim == 4 else x for name, x in batch.items()}
    return batch
