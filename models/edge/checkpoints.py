"""The GANs' weights: a file of ours, or a folder of EdgeConnect's published `.pth` files."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from torch import Tensor

from ...core.errors import LacunarError
from ..weight_files import read_state_dict, read_weights, under
from .pipeline import COLOUR_SPACES, Design

GENERATORS = {"edge": "EdgeModel_gen.pth", "inpaint": "InpaintingModel_gen.pth"}
DISCRIMINATORS = {"edge_discriminator": "EdgeModel_dis.pth", "inpaint_discriminator": "InpaintingModel_dis.pth"}


@dataclass(frozen=True)
class Checkpoint:
    model: str
    design: Design
    networks: Mapping[str, Mapping[str, Tensor]]  # those of GENERATORS and DISCRIMINATORS that it has


def read_checkpoint(path: Path, *models: str) -> Checkpoint:
    """The weights must be for one of `models`."""
    if path.suffix == ".pth":
        raise LacunarError(f"{path} is one .pth file; give the folder that holds {' and '.join(GENERATORS.values())}.")
    if path.is_dir():
        if missing := [file for file in GENERATORS.values() if not (path / file).is_file()]:
            raise LacunarError(f"{path} lacks {' and '.join(missing)}; add what is missing, or give a file of ours.")
        if "edgeconnect" not in models:
            raise LacunarError(f"{path} holds EdgeConnect's RGB weights, not {models[0]}'s. Use the model edgeconnect.")
        return Checkpoint("edgeconnect", Design(), _published(path))
    weights = read_weights(path, *models)
    if weights.colour_space != COLOUR_SPACES[weights.model]:
        raise LacunarError(f"{path} is in {weights.colour_space}, which {weights.model} is not. Train it again.")
    networks = {name: under(f"{name}.", weights.tensors) for name in (*GENERATORS, *DISCRIMINATORS)}
    design = weights.shape(Design)
    return Checkpoint(weights.model, design, {name: tensors for name, tensors in networks.items() if tensors})


def _published(folder: Path) -> dict[str, dict[str, Tensor]]:
    networks = {name: read_state_dict(folder / file, "generator") for name, file in GENERATORS.items()}
    for name, file in DISCRIMINATORS.items():
        if (folder / file).is_file():
            tensors = read_state_dict(folder / file, "discriminator")
            # `features` repeats the first layer.
            networks[name] = {key: tensor for key, tensor in tensors.items() if not key.startswith("features.")}
    return networks
