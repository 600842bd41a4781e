"""The MATs that the tables compare: the published ones, and one of them after each epoch of fine-tuning."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ....core.settings import lookup
from ....core.weights import WEIGHTS, weights_folder
from ....models import Tiling
from ....models.table import TRAINED_WEIGHTS, weights_path
from .. import costs
from ..run import Run
from ..steps import Method, add_training
from ..training import backbone_of
from .pages import Pages
from .plans import PRETRAINED, Plan

STAND_IN = "mat-stand-in"
STAND_IN_DATA = "stream:wild"
PAPER_START = "mat-places365"
DOWNLOADABLE = "places365-fulldata"


@dataclass(frozen=True)
class Mats:
    pretrained: list[Method]
    start: Method  # of the fine-tuning
    epochs: list[Method]
    tested: Method


def published_mats(run: Run, given: Mapping[str, Path]) -> list[Method]:
    """All four, of which those without a file are marked absent."""
    from ....models.mat.checkpoints import read_checkpoint

    for name in given:
        lookup(dict.fromkeys(PRETRAINED), name, "pretrained MAT")
    methods = []
    for name in PRETRAINED:
        if name in given:
            path = weights_path(given[name]).absolute()
            methods.append(_mat(f"mat-{name}", path, read_checkpoint(path).shape.width))
        elif name == DOWNLOADABLE and run.budget != "smoke" and not run.lacks("mat"):
            methods.append(_mat(f"mat-{name}", weights_folder() / WEIGHTS["mat"].file))
        else:
            methods.append(_mat(f"mat-{name}"))
            run.results.absent[f"mat-{name}"] = (
                f"Needs a MAT from github.com/fenglinglwb/MAT: pass --weights NAME=FILE, NAME being one of "
                f"{', '.join(PRETRAINED)}."
            )
    return methods


def add_mats(run: Run, plan: Plan, pages: Pages, pretrained: list[Method]) -> Mats:
    absent = run.results.absent
    if plan.stand_in:
        settings = plan.pretraining.settings("mat")
        if need := (backbone := backbone_of(settings)) and run.lacks(backbone):
            absent[STAND_IN], start = need, _mat(STAND_IN)
        else:
            folder = add_training(
                run, STAND_IN, "mat", STAND_IN_DATA, plan.pretraining, settings, settings.stream_epoch
            )
            start = _mat(STAND_IN, folder / TRAINED_WEIGHTS, settings.width)
        pretrained = [*pretrained, start]
    else:
        start = min(pretrained, key=lambda method: (method.name in absent, method.name != PAPER_START))

    epochs = [_mat(f"mat-epoch-{epoch}") for epoch in range(1, plan.epochs + 1)]
    schedule = {"steps": 0, "epochs": plan.epochs, "keep_epochs": True, "patience": 0}
    tuning = replace(plan.fine_tuning, changes={**plan.fine_tuning.changes, **schedule})
    # A file that is yet to be trained or downloaded has the shape of the settings themselves.
    settings = tuning.settings("mat", start.weights if start.weights and start.weights.is_file() else None)
    if need := absent.get(start.name) or ((backbone := backbone_of(settings)) and run.lacks(backbone)):
        absent |= {method.name: need for method in epochs}
    else:
        epoch = costs.patches(pages.sizes["train"].values(), settings.patch, settings.patch // 2)
        folder = add_training(run, f"{start.name}-tuned", "mat", pages.folder, tuning, settings, epoch, start.weights)
        epochs = [
            _mat(method.name, folder / f"epoch-{number:03d}.safetensors", start.width)
            for number, method in enumerate(epochs, 1)
        ]
    return Mats(pretrained, start, epochs, epochs[plan.tested_epoch - 1])


def _mat(name: str, weights: Path | None = None, width: float = 1.0) -> Method:
    return Method(name, "mat", weights, width, Tiling("plain"))
