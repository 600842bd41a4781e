"""Tensors from MAT's `.pkl` snapshots, without running the source code that they carry."""

import io
import mmap
import pickle
import pickletools
import warnings
from collections import OrderedDict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ...core.errors import LacunarError

NETWORKS = ("G", "D", "G_ema")
MOST_MODULES = 10_000  # a generator has about 400

_INERT = {
    "torch.nn.modules.container.Sequential",
    "torch.nn.modules.container.ModuleList",
    "torch.nn.modules.activation.Softmax",
    "torch.nn.modules.activation.GELU",
    "torch.nn.modules.normalization.LayerNorm",
    "torch.nn.modules.pooling.AdaptiveAvgPool2d",
    "numpy.dtype",
    "numpy.core.multiarray.scalar",
    "numpy._core.multiarray.scalar",
}
_CONTAINERS = {"collections.OrderedDict": OrderedDict, "builtins.set": set, "dnnlib.util.EasyDict": dict}


class _Inert:
    """Stands in for a class, and only keeps the state it is given."""

    def __init__(self, *arguments: Any) -> None:
        self.state: Any = None

    def __setstate__(self, state: Any) -> None:
        self.state = state


def _module(description: Any) -> _Inert:
    module = _Inert()
    module.state = description["state"]
    return module


def _storage(data: bytes) -> Tensor:
    # torch's own function of this name would unpickle the bytes without restriction.
    storage = torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
    return torch.empty(0, dtype=storage.dtype).set_(storage)


def _tensor(storage: Tensor, offset: int, size: tuple[int, ...], stride: tuple[int, ...], *_: Any) -> Tensor:
    return torch.as_strided(storage, size, stride, offset)


_FUNCTIONS = {
    "torch_utils.persistence._reconstruct_persistent_obj": _module,
    "torch.storage._load_from_bytes": _storage,
    "torch._utils._rebuild_tensor_v2": _tensor,
    "torch._utils._rebuild_parameter": lambda tensor, *_: tensor,
}


class _Refused(Exception):
    pass


class _Reader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        full = f"{module}.{name}"
        if full in _CONTAINERS:
            return _CONTAINERS[full]
        # A pickle can set attributes on whatever it names, so it gets throwaway copies.
        if full in _INERT:
            return type("Inert", (_Inert,), {})
        if full in _FUNCTIONS:
            return lambda *arguments: _FUNCTIONS[full](*arguments)
        raise _Refused(full)


def is_snapshot(path: Path) -> bool:
    """Whether the file is a plain pickle, rather than safetensors or either form of `torch.save`."""
    with path.open("rb") as file:
        head = file.read(9)
    return head[:1] == b"\x80" and head[2:4] != b"\x8a\x0a" and head[8:] != b"{"


def read_snapshot(path: Path) -> dict[str, dict[str, Tensor]]:
    """The state dict of each of "G", "D" and "G_ema" that the file has."""
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            _check_sizes(file.fileno())
            contents = _Reader(file).load()
        return {name: _state_dict(contents[name]) for name in NETWORKS if contents.get(name) is not None}
    except _Refused as name:
        raise LacunarError(
            f"{path} names the code {str(name)[:200]!r}, which MAT's snapshots do not need, so nothing in it was run. "
            "Use one of the authors' files."
        ) from None
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise LacunarError(f"{path} is damaged or is not a MAT snapshot. Download it again.") from error


def _check_sizes(descriptor: int) -> None:
    """Refuse lengths and memo slots beyond the file's own size, for which the unpickler would reserve memory."""
    with mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ) as data:
        stream: Any = data
        for count, (opcode, argument, _) in enumerate(pickletools.genops(stream)):
            limit = len(data) if opcode.name == "FRAME" else count if opcode.name.endswith("PUT") else None
            if limit is not None and int(argument or 0) > limit:
                raise pickle.UnpicklingError(f"{opcode.name} is out of range")


def _state_dict(network: Any) -> dict[str, Tensor]:
    tensors, modules = {}, [("", network)]
    for prefix, module in modules:
        for name, tensor in (*module.state["_parameters"].items(), *module.state["_buffers"].items()):
            if isinstance(tensor, Tensor):
                tensors[prefix + name] = tensor
        modules += [(prefix + name + ".", child) for name, child in module.state["_modules"].items() if child]
        if len(modules) > MOST_MODULES:
            raise pickle.UnpicklingError("the modules contain each other")
    return tensors
