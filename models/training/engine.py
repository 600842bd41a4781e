"""The machinery under a training step: device, precision, random numbers and the other processes."""

import math
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import torch
from torch import Tensor, distributed, nn
from torch.optim import Optimizer

from ...core.seeds import generator
from ..precision import autocast, pick_dtype


class Engine:
    def __init__(self, device: torch.device, precision: str = "auto", seed: int = 0) -> None:
        self.device = device
        self.dtype = pick_dtype(precision, device)
        self.seed = seed
        self.rank = distributed.get_rank() if distributed.is_initialized() else 0
        self.processes = distributed.get_world_size() if distributed.is_initialized() else 1
        self.neighbours = int(os.environ.get("LOCAL_WORLD_SIZE", 1))  # processes on this machine
        self.scaler = torch.GradScaler(device.type, enabled=self.dtype == torch.float16)
        self.random = torch.Generator(device)
        self.step = 0

    def reseed(self, *keys: str | int) -> None:
        """Make `random` depend on the keys alone, so that a resumed run draws what an unbroken one would."""
        self.random.manual_seed(int(generator(self.seed, "engine", *keys).integers(2**63)))

    @contextmanager
    def seeded(self) -> Iterator[None]:
        """For building networks, whose layers draw from torch's global generator; it is put back afterwards."""
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(generator(self.seed, "initial weights").integers(2**63)))
            yield

    def autocast(self) -> AbstractContextManager[Any]:
        return autocast(self.device, self.dtype)

    def mean(self, values: Tensor) -> Tensor:
        """The mean over all processes."""
        if self.processes == 1:
            return values
        total = values.detach().clone()
        distributed.all_reduce(total)
        return total.div_(self.processes)

    def agreed(self, value: Any) -> Any:
        """The first process's value, in every process."""
        box = [value]
        if self.processes > 1:
            distributed.broadcast_object_list(box)
        return box[0]

    def share(self, modules: nn.Module) -> None:
        """Give every process the first one's weights."""
        if self.processes > 1:
            for tensor in modules.state_dict().values():
                shared = tensor.contiguous()
                distributed.broadcast(shared, 0)
                tensor.copy_(shared)

    def update(self, loss: Tensor, *optimisers: Optimizer, clip: float | None = None, tame: bool = False) -> None:
        """One step of the optimisers down `loss`; no other parameter gets a gradient.

        `clip` limits the gradient's norm. `tame` replaces NaN by 0 and infinities by 1e5.
        """
        parameters = [p for optimiser in optimisers for group in optimiser.param_groups for p in group["params"]]
        for optimiser in optimisers:
            optimiser.zero_grad()
        self.scaler.scale(loss).backward(inputs=parameters)
        gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
        if self.processes > 1:
            shared = self.mean(torch.cat([gradient.flatten() for gradient in gradients]))
            for gradient, part in zip(gradients, shared.split([g.numel() for g in gradients]), strict=True):
                gradient.copy_(part.view(gradient.shape))
        for optimiser in optimisers:
            self.scaler.unscale_(optimiser)
        if tame:
            for gradient in gradients:
                gradient.nan_to_num_(0, 1e5, -1e5)
        if clip is not None:
            nn.utils.clip_grad_norm_(parameters, clip)
        for optimiser in optimisers:
            self.scaler.step(optimiser)
        self.scaler.update()


@contextmanager
def process_group(device: torch.device) -> Iterator[torch.device]:
    """Join the other processes when torchrun started this one, and yield the device that is this one's."""
    if not distributed.is_torchelastic_launched():
        yield device
        return
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    distributed.init_process_group(distributed.get_default_backend_for_device(device))
    try:
        yield device
    finally:
        distributed.destroy_process_group()


def set_rate(optimiser: Optimizer, rate: float) -> None:
    for group in optimiser.param_groups:
        group["lr"] = rate


@torch.no_grad()
def follow(average: nn.Module, live: nn.Module, decay: float) -> None:
    """Move a running average of the weights towards the live ones. Buffers are copied."""
    for kept, current in zip(average.parameters(), live.parameters(), strict=True):
        kept.lerp_(current, 1 - decay)
    for kept, current in zip(average.buffers(), live.buffers(), strict=True):
        kept.copy_(current)


SCHEDULES = ("constant", "cosine")


def rate_factor(schedule: str, progress: float) -> float:
    """The share of the learning rate in use: "cosine" rises over the first 2 % and then falls to nothing."""
    if schedule == "constant":
        return 1.0
    return min(1.0, 0.05 + progress / 0.02) * (1 + math.cos(math.pi * progress)) / 2
