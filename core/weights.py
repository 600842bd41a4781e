"""Pretrained weights: where each file comes from, and its cached copy."""

import hashlib
import os
import pickle
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from .console import note
from .errors import LacunarError
from .settings import lookup

if TYPE_CHECKING:
    from torch import Tensor

_HUB = "https://huggingface.co/"
_HUB_FILE = "/resolve/main/model.safetensors"


@dataclass(frozen=True)
class WeightFile:
    file: str
    url: str
    checksum: str | None  # "algorithm:digest"
    licence: str
    used_by: str
    # SHA-256 of the `features.*` tensors, which lets a copy without the classifier or in another format pass.
    features_checksum: str | None = None


WEIGHTS = {
    "fid-inception": WeightFile(
        "weights-inception-2015-12-05-6726825d.pth",
        "https://github.com/toshas/torch-fidelity/releases/download/v0.2.0/weights-inception-2015-12-05-6726825d.pth",
        "sha256:6726825d0af5f729cebd5821db510b11b1cfad8faad88a03f1befd49fb9129b2",
        "Apache-2.0",
        "fid, kid",
    ),
    "imagenet-inception": WeightFile(
        "inception_v3.tv_in1k.safetensors",
        f"{_HUB}timm/inception_v3.tv_in1k{_HUB_FILE}",
        "sha256:9c452c63a67fd03a38a78c401ba12d4be0e926df63c93403de3a29f6df20fefb",
        "BSD-3-Clause (torchvision)",
        "fd-imagenet",
    ),
    "alexnet": WeightFile(
        "alexnet-owt-7be5be79.pth",
        "https://download.pytorch.org/models/alexnet-owt-7be5be79.pth",
        "sha256:7be5be791159472b1fbf3c69796f7cb30dca7ad8466c2df70058c37116cdee02",
        "BSD-3-Clause (torchvision)",
        "lpips, cnn-*",
        features_checksum="276812cc7430109e87ad2847e4409809bf867956c8a5e9621ae88a1bfcb08e76",
    ),
    "vgg16": WeightFile(
        "vgg16.tv_in1k.safetensors",
        f"{_HUB}timm/vgg16.tv_in1k{_HUB_FILE}",
        "sha256:57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8",
        "BSD-3-Clause (torchvision)",
        "lpips:vgg16, cnn-*:vgg16, training",
    ),
    "vgg19": WeightFile(
        "vgg19.tv_in1k.safetensors",
        f"{_HUB}timm/vgg19.tv_in1k{_HUB_FILE}",
        None,
        "BSD-3-Clause (torchvision)",
        "training",
    ),
    "mat": WeightFile(
        "Places_512_FullData_G.pth",
        "https://github.com/Sanster/models/releases/download/add_mat/Places_512_FullData_G.pth",
        "md5:8ca927835fa3f5e21d65ffcb165377ed",
        "CC BY-NC 4.0, research only",
        "inpaint --model mat",
    ),
}


def cache_folder() -> Path:
    """Where Lacunar keeps what it can fetch or work out again."""
    return Path(os.environ.get("LACUNAR_CACHE") or "~/.cache/lacunar").expanduser()


def weights_folder() -> Path:
    return Path(os.environ.get("LACUNAR_WEIGHTS") or cache_folder() / "weights").expanduser()


def is_offline() -> bool:
    return os.environ.get("LACUNAR_OFFLINE", "") not in ("", "0")


def fetch(name: str) -> Path:
    """The checked file of these weights, downloaded unless it is in the weights folder already."""
    entry = lookup(WEIGHTS, name, "weights")
    path = weights_folder() / entry.file
    if not path.is_file():
        _download(name, entry, path)
    elif not _is_genuine(entry, path, path.stat().st_mtime_ns):
        raise LacunarError(
            f"{path} is not the {name} weights: its checksum should be {entry.checksum}. "
            f"Delete it to download them, or replace it with {entry.url}."
        )
    return path


def read_tensors(path: Path) -> "dict[str, Tensor]":
    """The tensors of a safetensors or PyTorch file, told apart by content. Code in a pickle never runs."""
    import safetensors.torch
    import torch

    try:
        with path.open("rb") as file:
            is_safetensors = file.read(9)[8:] == b"{"
        if is_safetensors:
            return safetensors.torch.load_file(path)
        tensors = torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError:
        raise LacunarError(f"{path} holds code or other objects besides tensors. Use a plain weight file.") from None
    except Exception as error:  # a damaged file can raise nearly anything in either reader
        raise LacunarError(f"{path} cannot be read as weights ({error}). Download it again.") from None
    if not isinstance(tensors, dict):
        raise LacunarError(f"{path} holds no named tensors. Use a file saved from a state dict.")
    return tensors


def _download(name: str, entry: WeightFile, path: Path) -> None:
    advice = f"Download {entry.url} yourself and save it as {path}."
    if is_offline():
        raise LacunarError(f"The {name} weights are not here, and LACUNAR_OFFLINE is set. {advice}")
    note(f"Downloading the {name} weights ({entry.licence}) to {path.parent}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".download-", dir=path.parent) as folder:
            arrived = _transfer(entry.url, Path(folder))
            if not _is_genuine(entry, arrived, 0):
                raise ValueError("the file arrived with the wrong checksum")
            arrived.replace(path)
    except Exception as error:  # the HTTP clients' errors share no other base
        raise LacunarError(f"The {name} weights could not be downloaded ({error}). {advice}") from None


def _transfer(url: str, folder: Path) -> Path:
    if url.startswith(_HUB):
        from huggingface_hub import hf_hub_download

        repository, file = url.removeprefix(_HUB).split("/resolve/main/")
        return Path(hf_hub_download(repository, file, local_dir=folder))
    from torch.hub import download_url_to_file

    download_url_to_file(url, str(folder / "weights"))
    return folder / "weights"


@cache
def _is_genuine(entry: WeightFile, path: Path, modified: int) -> bool:
    """`modified` only keys the cache, so that a file replaced during a run is checked again."""
    if entry.checksum is None:
        return True
    algorithm, digest = entry.checksum.split(":")
    with path.open("rb") as file:
        if hashlib.file_digest(file, algorithm).hexdigest() == digest:
            return True
    return entry.features_checksum is not None and _features_digest(path) == entry.features_checksum


def _features_digest(path: Path) -> str | None:
    try:
        tensors = read_tensors(path)
    except LacunarError:
        return None
    names = sorted(name for name in tensors if name.startswith("features."))
    return hashlib.sha256(b"".join(tensors[name].detach().numpy().tobytes() for name in names)).hexdigest()
