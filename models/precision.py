"""The number format that networks compute in."""

from contextlib import AbstractContextManager
from typing import Any

import torch

PRECISIONS = ("auto", "fastest", "float32", "bfloat16", "float16")


def pick_dtype(precision: str, device: torch.device) -> torch.dtype:
    """Resolve "auto": float32 on a CPU, and on CUDA bfloat16 where the card has it, else float16.

    "fastest" also takes bfloat16 on a CPU that has instructions for it; on any other it would crawl.
    """
    if precision not in ("auto", "fastest"):
        return getattr(torch, precision)
    if device.type != "cuda":
        return torch.bfloat16 if precision == "fastest" and torch.cpu._is_avx512_bf16_supported() else torch.float32
    return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16


def autocast(device: torch.device, dtype: torch.dtype) -> AbstractContextManager[Any]:
    """Mixed precision in `dtype`. With float32 it shields a sensitive step from an enclosing autocast."""
    if dtype == torch.float32:
        return torch.autocast(device.type, enabled=False)
    return torch.autocast(device.type, dtype)
