"""The papers' networks at full size: MAT beside spandrel's port, and EdgeConnect beside its plain form."""

import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ... import models
from ...models.edge.networks import InstanceNorm
from ...models.edge.pipeline import Design, Pipeline
from ...models.mat.generator import Generator
from ...models.precision import autocast
from ...models.weight_files import Weights, save_weights
from . import parity
from .timing import Ratio, processor_seconds

CPU = torch.device("cpu")


def seconds(work: Callable[[], object], device: torch.device, repeats: int = 3) -> float:
    """Processor time on a CPU, and the time to finish on a GPU."""
    if device.type == "cpu":
        return processor_seconds(work, repeats)
    times = []
    for _ in range(repeats + 2):
        start = time.perf_counter()
        work()
        torch.cuda.synchronize(device)
        times.append(time.perf_counter() - start)
    return min(times)


def restorer_of(model: str, settings: dict[str, Any], tensors: dict[str, Tensor], device: torch.device) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        save_weights(path := Path(folder) / "weights", Weights(model, settings, "srgb", tensors))
        return models.load(model, path, device=str(device))


def _inputs(count: int, side: int, device: torch.device) -> tuple[Tensor, Tensor]:
    image, mask = (parity.picture(side, side) + 1) / 2, parity.holes("corner", side, side)
    return image.repeat(count, 1, 1, 1).to(device), mask.repeat(count, 1, 1, 1).to(device)


def _peer_mat(tensors: dict[str, Tensor], device: torch.device) -> Any:
    with warnings.catch_warnings(action="ignore"):
        import_module("spandrel_extra_arches").install(ignore_duplicates=True)
        taps = torch.tensor([1.0, 3, 3, 1])
        published = {
            row["name"]: torch.outer(taps, taps) / 64 if "filter" in row["name"] else torch.zeros(shape)
            for row, shape in parity.tensor_table("mat-512-tensors.tsv")
        }
        state = {name: tensor for name, tensor in (published | tensors).items() if "noise" not in name}
        return import_module("spandrel").ModelLoader(device).load_from_state_dict(state).eval()


def mat(device: torch.device, count: int, target: float) -> Ratio:
    tensors = parity.mat_network(Generator, 512).state_dict()
    tensors = {name: tensor * ("noise" not in name) for name, tensor in tensors.items()}  # the port has no noise
    peer = _peer_mat(tensors, device)
    ours = restorer_of("mat", {"patch": 512, "width": 1}, {f"generator.{k}": v for k, v in tensors.items()}, device)
    image, mask = _inputs(count, 512, device)
    with torch.inference_mode():
        # The port takes one image at a time.
        theirs = seconds(lambda: list(map(peer, image.split(1), mask.split(1))), device)
        with autocast(device, ours.dtype):
            own = seconds(lambda: ours.run(image, mask, range(count)), device)
    return Ratio(f"MAT, {count} x 512 px", "spandrel_extra_arches", own, theirs, target)


class _Contiguous(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x.contiguous()


def plain_edgeconnect() -> Pipeline:
    """The same layers as usually written: torch's instance norm and layout, and nothing folded."""
    pipeline = Pipeline(Design(), "srgb").eval()
    for layers in [module for module in pipeline.modules() if isinstance(module, nn.Sequential)]:
        for index, layer in enumerate(layers):
            if isinstance(layer, InstanceNorm):
                layers[index] = nn.InstanceNorm2d(int(layers[index - 1].out_channels))  # type: ignore[arg-type]
    for generator in (pipeline.edge, pipeline.inpaint):
        generator.encoder[0] = nn.Sequential(_Contiguous(), generator.encoder[0])
    return pipeline


def edgeconnect(device: torch.device, count: int, side: int, target: float) -> Ratio:
    plain = plain_edgeconnect()
    ours = restorer_of("edgeconnect", asdict(Design()), plain.state_dict(), device)
    image, mask = _inputs(count, side, device)
    planes = {"image": image, "mask": mask, "known_edges": torch.zeros_like(mask)}
    plain.to(device)
    with torch.inference_mode():
        theirs = seconds(lambda: plain(planes), device)
        with autocast(device, ours.dtype):
            own = seconds(lambda: ours.pipeline(planes), device)
    return Ratio(f"EdgeConnect, {count} x {side} px", "its plain form", own, theirs, target)


def run() -> Iterator[Ratio]:
    yield mat(CPU, 1, 2)
    for side in (256, 512):
        yield edgeconnect(CPU, 1, side, 1)
