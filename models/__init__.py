"""Classical fills and networks behind one interface: `load(name)(image, mask)`."""

from typing import TYPE_CHECKING, Any

from .inpainting import inpaint
from .restorer import Restoration, Restorer
from .table import CLASSICAL, MODELS, find_overtext, load
from .tiler import Tiling

if TYPE_CHECKING:
    from .training.trainer import train

__all__ = ["CLASSICAL", "MODELS", "Restoration", "Restorer", "Tiling", "find_overtext", "inpaint", "load", "train"]


def __getattr__(name: str) -> Any:
    """`train` loads torch, which the classical fills do not need."""
    if name != "train":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .training.trainer import train

    return train
