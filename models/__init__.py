"""Classical fills and networks behind one interface: `load(name)(image, mask)`."""

from .restorer import Restoration, Restorer
from .table import CLASSICAL, MODELS, load
from .tiler import Tiling

__all__ = ["CLASSICAL", "MODELS", "Restoration", "Restorer", "Tiling", "load"]
