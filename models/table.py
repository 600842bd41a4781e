"""Every model by name."""

import importlib
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import LacunarError
from ..core.pixels import Image, Mask
from ..core.settings import lookup
from .restorer import Restorer
from .tiler import Tiling

TRAINED_WEIGHTS = "weights.safetensors"


@dataclass(frozen=True)
class Loading:
    """What a network's constructor is given."""

    name: str
    weights: Path | None = None
    device: str = "auto"
    seed: int = 0
    tiling: Tiling = Tiling()  # noqa: RUF009


@dataclass(frozen=True)
class Model:
    where: str  # module:class, imported on use so that the classical fills need no torch
    network: bool = False


MODELS = {
    "flat": Model("classical:Flat"),
    "telea": Model("classical:Telea"),
    "navier-stokes": Model("classical:NavierStokes"),
    "biharmonic": Model("classical:Biharmonic"),
    "edgeconnect": Model("edge.restorer:EdgeGuided", network=True),
    "colour-gan": Model("edge.restorer:EdgeGuided", network=True),
    "mat": Model("mat.restorer:Mat", network=True),
    "undertext": Model("compact.restorer:UndertextRestorer", network=True),
    "mural": Model("compact.restorer:MuralRestorer", network=True),
}
CLASSICAL = tuple(name for name, model in MODELS.items() if not model.network)


def bundled_weights(name: str) -> Path:
    """Where the wheel keeps a model's weights, if it ships any."""
    return Path(__file__).parent / "bundled" / f"{name}.safetensors"


def weights_path(weights: Path | str) -> Path:
    """The output folder of `lacunar train` stands for its weights."""
    trained = Path(weights) / TRAINED_WEIGHTS
    return trained if trained.is_file() else Path(weights)


def load(
    name: str, weights: Path | str | None = None, *, device: str = "auto", seed: int = 0, tiling: Tiling | None = None
) -> Restorer:
    """A restorer, called as `restorer(image, mask)`."""
    model = lookup(MODELS, name, "model")
    if weights is not None and not model.network:
        raise LacunarError(f"{name} has no weights; leave out --weights, or name a network with --model.")
    module, _, attribute = model.where.partition(":")
    make = getattr(importlib.import_module(f".{module}", __package__), attribute)
    if not model.network:
        return make()
    return make(Loading(name, None if weights is None else weights_path(weights), device, seed, tiling or Tiling()))


def find_overtext(image: Image, weights: Path | str | None = None, *, device: str = "auto") -> Mask:
    """The mask of a palimpsest's overtext and blots. On any other picture it marks the darkest lines."""
    from .compact.finder import OvertextFinder

    return OvertextFinder(None if weights is None else weights_path(weights), device)(image)
