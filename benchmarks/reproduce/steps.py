"""The steps that both recipes have: `lacunar train`, `inpaint` and `score`, each in its own folder of the run."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ... import models
from ...models import CLASSICAL, Tiling
from ..lineup import UNRESTORED
from ..scoring import score
from . import costs
from .run import Run, redoing
from .training import Training


@dataclass(frozen=True)
class Method:
    """A row of the tables."""

    name: str
    model: str
    weights: Path | None = None
    width: float = 1.0
    tiling: Tiling | None = None


def yardsticks(bundled: str) -> list[Method]:
    """The classical fills, then our own restorer."""
    return [Method(name, name) for name in (*CLASSICAL, bundled)]


def add_training(
    run: Run,
    name: str,
    model: str,
    data: Path | str,
    training: Training,
    settings: Any,
    epoch: int,
    start: Path | None = None,
) -> Path:
    """Give the folder that it will fill. `epoch` is the number of patches in one."""
    options, folder = run.options, run.out / "trained" / name
    steps = min(settings.steps or math.inf, settings.epochs * math.ceil(epoch / settings.batch) or math.inf)
    title = (
        f"Train {name} at width {settings.width:g}: {'up to ' * bool(settings.patience)}{steps:,} steps "
        f"of {settings.batch} patches of {settings.patch} px"
    )
    seconds = steps * settings.batch * settings.patch**2 / 1e6 * costs.training(model, settings)
    train = partial(
        models.train,
        model,
        data,
        folder,
        start=start,
        config=training.config or None,
        changes=training.changes,
        device=options.device,
        jobs=options.workers.jobs,
        seed=options.seed,
    )
    run.add(title, seconds, lambda: run.keeping(train), on_device=True)
    return folder


def add_restoring(
    run: Run, what: str, methods: Sequence[Method], source: Path, megapixels: float, into: str = "restored", **mask: Any
) -> dict[str, Path]:
    """Give each method's folder. Absent methods are passed over."""
    options, folders = run.options, {}
    methods = [method for method in methods if method.name not in run.results.absent]
    for method in methods:
        folders[method.name] = run.out / into / method.name
        restore = partial(
            models.inpaint,
            source,
            folders[method.name],
            model=method.model,
            weights=method.weights,
            tiling=method.tiling,
            device=options.device,
            seed=options.seed,
            review=False,
            workers=options.workers,
            **mask,
        )
        seconds = megapixels * costs.restoring(method.model, method.width)
        title = f"Restore {what} with {len(methods)} method{'s' * (len(methods) > 1)}"
        run.add(title, seconds, partial(redoing, restore), on_device=method.model not in CLASSICAL)
    return folders


def add_scoring(
    run: Run,
    title: str,
    name: str,
    truth: Path,
    outputs: Mapping[str, Path],
    metrics: Sequence[str],
    seconds: float,
    *,
    on_device: bool = False,
) -> None:
    """The scores will be `run.results.scores[name]`, and on disk `scores/NAME.csv`."""
    options, folder = run.options, run.out / "scores"

    def action() -> None:
        scores = score(
            truth,
            outputs,
            metrics=metrics,
            seed=options.seed,
            workers=options.workers,
            device=options.device,
            scores_file=folder / f"{name}.csv",
            journal=folder / f".{name}.jsonl",
            overwrite=True,
        )
        references = [method for method in scores.methods if method in (UNRESTORED, *CLASSICAL)]
        run.results.scores[name] = replace(scores, references=references)

    run.add(title, seconds, action, on_device=on_device)
