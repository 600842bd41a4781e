"""Our weight files: safetensors whose header names the model, its settings and its colour space."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from ..core.errors import LacunarError
from ..core.files import atomic
from ..core.settings import as_dict, updated
from ..core.weights import read_tensors

FORMAT = 1
# All under one key, since safetensors writes several in a random order and equal weights should make equal files.
_HEADER_KEY = "lacunar"

Settings = TypeVar("Settings")


@dataclass(frozen=True)
class Weights:
    model: str
    settings: Mapping[str, Any]
    colour_space: str
    tensors: Mapping[str, Tensor]
    path: Path | None = None  # where they were read

    def shape(self, settings_class: type[Settings], *names: str) -> Settings:
        """The default settings, with the named ones, or else all, as the file has them."""
        names = names or tuple(as_dict(settings_class()))
        if missing := [name for name in names if name not in self.settings]:
            raise LacunarError(f"{self.path} does not state its `{missing[0]}`. Train it again.")
        try:
            return updated(settings_class(), {name: self.settings[name] for name in names})
        except LacunarError as error:
            raise LacunarError(f"{self.path} has a damaged header: {error}") from None


def save_weights(path: Path, weights: Weights) -> None:
    header = {
        "format": FORMAT,
        "model": weights.model,
        "settings": dict(weights.settings),
        "colour_space": weights.colour_space,
    }
    tensors = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in weights.tensors.items()}
    with atomic(path) as temporary:
        temporary.write_bytes(save(tensors, {_HEADER_KEY: json.dumps(header)}))


def _header_text(path: Path) -> str | None:
    if not path.exists():
        raise LacunarError(f"{path} does not exist. Give the path of a weight file.")
    try:
        with safe_open(path, "pt") as file:
            return (file.metadata() or {}).get(_HEADER_KEY)
    except (SafetensorError, OSError):
        return None


def is_ours(path: Path) -> bool:
    """Whether `lacunar train` wrote this file."""
    return _header_text(path) is not None


def model_of(path: Path) -> str:
    """The model that a file of ours is for."""
    try:
        return str(json.loads(_header_text(path) or "")["model"])
    except (json.JSONDecodeError, KeyError, TypeError):
        raise LacunarError(f"{path} does not say which model it is for; name one with --model.") from None


def read_weights(path: Path, *models: str) -> Weights:
    """Read a file of ours, which must be for one of `models`."""
    text = _header_text(path)
    if text is None:
        raise LacunarError(
            f"{path} is not a whole weight file of Lacunar's. Give one from `lacunar train {models[0]}`."
        )
    try:
        header = json.loads(text)
        if header["format"] != FORMAT:
            raise LacunarError(f"{path} has format {header['format']}, and this Lacunar reads {FORMAT}. Upgrade it.")
        model, settings, colour_space = header["model"], {**header["settings"]}, header["colour_space"]
    except (json.JSONDecodeError, RecursionError, KeyError, TypeError) as error:
        raise LacunarError(f"{path} has a damaged header. Copy the file again.") from error
    if model not in models:
        raise LacunarError(
            f"{path} holds weights for {model}, not {models[0]}. Use the model {model}, or another file."
        )
    return Weights(model, settings, colour_space, read_tensors(path), path)


def read_state_dict(path: Path, key: str | None = None) -> dict[str, Tensor]:
    """The tensors of another program's `.pth` or `.safetensors`, at the top or under `key`. No code in it runs."""
    contents: Any = read_tensors(path) if key is None else read_tensors(path).get(key)
    if not isinstance(contents, dict) or not all(
        isinstance(name, str) and isinstance(tensor, Tensor) for name, tensor in contents.items()
    ):
        raise LacunarError(f"{path} does not hold the {key or 'weights'} of this model. Give the model's own file.")
    return {name.removeprefix("module."): tensor for name, tensor in contents.items()}


def under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The tensors whose names begin with `prefix`, without it."""
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}


def _is_sound(tensor: Tensor, like: Tensor) -> bool:
    plain = tensor.layout == like.layout and not tensor.is_meta
    return plain and tensor.is_floating_point() == like.is_floating_point() and bool(tensor.float().isfinite().all())


def load_tensors(module: nn.Module, tensors: Mapping[str, Tensor], path: Path) -> None:
    """Fill all of `module` or refuse, so that random weights never stand in for missing ones."""
    wanted = module.state_dict()
    problems = [f"it lacks {name}" for name in wanted if name not in tensors]
    for name, tensor in tensors.items():
        if name not in wanted:
            problems.append(f"it has an unknown tensor {name}")
        elif tensor.shape != wanted[name].shape:
            problems.append(f"{name} is {list(tensor.shape)} and should be {list(wanted[name].shape)}")
        elif not _is_sound(tensor, wanted[name]):
            problems.append(f"{name} does not hold finite numbers of the right type")
    if problems:
        more = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
        raise LacunarError(
            f"{path} does not fit this network: {problems[0]}{more}. Give weights made for this model and its settings."
        )
    module.load_state_dict(tensors)
