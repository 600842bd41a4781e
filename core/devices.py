"""Where networks run."""

import re
from typing import TYPE_CHECKING

from .errors import LacunarError

if TYPE_CHECKING:
    import torch


def pick_device(name: str = "auto") -> "torch.device":
    """`auto` is CUDA when there is one, and the CPU otherwise."""
    import torch

    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if not re.fullmatch(r"cpu|cuda(:\d+)?", name):
        raise LacunarError(f"Unknown device {name!r}; use auto, cpu, cuda or cuda:N.")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= (found := torch.cuda.device_count()):
        raise LacunarError(f"--device {name} was asked for, but PyTorch finds {found} CUDA devices; use --device cpu.")
    return device
