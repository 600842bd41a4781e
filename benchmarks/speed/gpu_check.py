"""`make gpu-check`: parity, training and speed of the networks on CUDA. It downloads nothing.

`--reduced` runs the same steps on small networks, which lets a CPU test this file.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
import torch
import torchvision
from torch import nn

from ... import metrics, models, synth
from ...core.devices import pick_device
from ...core.errors import LacunarError
from ...core.settings import updated
from ...metrics import backbones
from ...models.training.engine import Engine
from ...models.training.feed import Feed
from ...models.training.sources import Source
from ...models.training.table import RECIPES, recipe_class
from . import networks, parity
from .timing import Ratio

DATA = "stream:sgp"
FIT_STEPS = 60
PAPERS = ("mat", "edgeconnect", "colour-gan")
# Every loss is on. The pixel terms and rates let one batch be fitted in a few steps, which no GAN promises alone.
FITTING: dict[str, dict[str, Any]] = {
    "mat": {"batch": 2, "l1": 10.0, "rate": 2e-3, "momentum": 0.5},
    "edgeconnect": {"stages": [0, 0, 1], "rates": [1e-3] * 3, "joint_trains_edges": True},
    "colour-gan": {"stages": [0, 0, 1], "rates": [1e-3] * 3, "joint_trains_edges": True},
}
SMALL_GAN = {"patch": 32, "batch": 2, "width": 1 / 8, "blocks": 1, "perceptual": 0, "style": 0}
SMALL: dict[str, dict[str, Any]] = {
    "mat": {"patch": 128, "batch": 1, "width": 1 / 32, "perceptual": 0, "rate": 0.01},
    "edgeconnect": SMALL_GAN,
    "colour-gan": SMALL_GAN,
}


@dataclass(frozen=True)
class Finding:
    what: str
    figure: str
    passed: bool


def random_vgg(name: str) -> nn.Module:
    """As costly as the real one, which would need a download."""
    layers = torchvision.models.vgg.make_layers(torchvision.models.vgg.cfgs["E" if name == "vgg19" else "D"])
    for layer in layers:
        if isinstance(layer, nn.Conv2d):
            nn.init.kaiming_normal_(layer.weight)
    return layers.eval().requires_grad_(False)


def check_parity(device: torch.device, reduced: bool) -> Iterator[Finding]:
    cases = {"EdgeConnect": partial(parity.edge_errors, device, folded=True)}
    cases["MAT b"] = partial(parity.mat_errors, "b", device)
    if not reduced:
        cases |= {f"MAT {case}, in a batch": partial(parity.mat_errors, case, device, 2) for case in parity.MAT_CASES}
        cases["MAT's discriminator"] = partial(parity.mat_discriminator_errors, device)
    for name, errors in cases.items():
        worst = np.max(list(errors().values()))
        yield Finding(f"Parity of {name}", f"error {worst:.1e}", worst <= parity.TOLERANCE)


def _stepper(model: str, device: torch.device, changes: dict[str, Any]) -> Callable[[], float]:
    """Steps on one batch, and returns its L1 loss."""
    kind = recipe_class(model)
    settings = updated(kind.default_settings(None), FITTING[model] | changes)
    engine = Engine(device, settings.precision)
    with engine.seeded():
        recipe = kind(settings, engine)
    patches = recipe.data(Source(DATA), "train")
    assert patches is not None
    batch = next(Feed(patches, settings, engine, 0).batches(0))

    def step() -> float:
        loss = recipe.step(batch, 0.5)["l1"].item()
        engine.step += 1
        return loss

    return step


def check_fitting(model: str, device: torch.device, reduced: bool) -> Iterator[Finding]:
    size = SMALL[model] if reduced else {}
    step = _stepper(model, device, size)
    losses = [step() for _ in range(FIT_STEPS // (3 if reduced else 1))]
    first, last = losses[0], float(np.median(losses[-5:]))
    yield Finding(f"{model} fits a batch", f"L1 {first:.3g} to {last:.3g}", last < 0.7 * first)
    ours = networks.seconds(step, device)
    del step
    baseline = networks.seconds(_stepper(model, device, size | {"precision": "float32"}), device)
    yield Finding(f"{model}, a training step", f"{ours:.3g} s; {baseline:.3g} s in float32", True)


def check_whole_run(model: str, device: torch.device, reduced: bool) -> Iterator[Finding]:
    """Through the loaders, checkpoints and weight file, then the device's restoration against the CPU's."""
    changes = {"steps": 6, "batch": 2, "validation_patches": 2} | (SMALL.get(model, {"patch": 64}) if reduced else {})
    changes |= {"prior_patches": 8} if model == "colour-gan" else {}
    page = synth.palimpsest(seed=0, size=(500, 500))
    with tempfile.TemporaryDirectory() as folder:
        weights = models.train(model, DATA, folder, changes=changes, device=str(device), jobs=1 if reduced else 3)
        if model not in models.MODELS:
            yield Finding(f"{model} trains", f"{weights.stat().st_size / 1e6:.1f} MB of weights", True)
            return
        ours, exact = (models.load(model, weights, device=name)(page.image, page.mask) for name in (str(device), "cpu"))
    agreement = metrics.psnr(exact, ours, mask=page.mask)
    yield Finding(f"{model} trains, and restores as on a CPU", f"{agreement:.1f} dB", agreement > 25)


def check_speed(measure: Callable[[], Ratio]) -> Iterator[Finding]:
    row = measure()
    figure = f"{row.ours:.3g} s against {row.theirs:.3g} s: {row.theirs / row.ours:.1f}x, target {row.target:g}x"
    yield Finding(f"{row.job}, beside {row.peer}", figure, row.theirs >= row.target * row.ours)


def checks(device: torch.device, reduced: bool) -> Iterator[tuple[str, Iterator[Finding]]]:
    yield "Parity", check_parity(device, reduced)
    for model in PAPERS:
        yield f"Fitting {model}", check_fitting(model, device, reduced)
    for model in RECIPES:
        yield f"Training {model}", check_whole_run(model, device, reduced)
    if reduced:
        yield "EdgeConnect's speed", check_speed(partial(networks.edgeconnect, device, 1, 32, 0))
    else:
        yield "EdgeConnect's speed", check_speed(partial(networks.edgeconnect, device, 16, 256, 2))
        yield "MAT's speed (needs `make peers`)", check_speed(partial(networks.mat, device, 4, 3))


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--reduced", action="store_true")
    options = parser.parse_args(arguments)
    try:
        device = pick_device(options.device)
    except LacunarError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    print(f"{torch.cuda.get_device_name(device) if device.type == 'cuda' else 'CPU'}, torch {torch.__version__}")
    began, failures = time.monotonic(), 0
    with mock.patch.object(backbones, "load_features", random_vgg):
        for name, findings in checks(device, options.reduced):
            try:
                for finding in findings:
                    print(f"{'ok  ' if finding.passed else 'FAIL'}  {finding.what}: {finding.figure}", flush=True)
                    failures += not finding.passed
            except Exception as error:  # time on a GPU is scarce, so one fault must not hide the rest
                print(f"FAIL  {name}: {error!r}", flush=True)
                failures += 1
    print(f"{failures} failed, in {time.monotonic() - began:.0f} s.")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
