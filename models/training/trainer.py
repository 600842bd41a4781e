"""The one trainer: from a model's name and its data to a weight file."""

import math
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ...core.console import note
from ...core.devices import pick_device
from ...core.errors import LacunarError
from ...core.files import files_hash
from ...core.output import claim_output
from ...core.parallel import Workers, limited_threads
from ...core.settings import as_dict, configured, updated
from ...core.weights import fetch
from ..table import TRAINED_WEIGHTS, bundled_weights, weights_path
from .engine import Engine, process_group
from .feed import Feed, validation_batches
from .loop import CHECKPOINT, Loop
from .recipe import Recipe
from .sources import Source
from .state import State, read_checkpoint, restore
from .table import recipe_class

CONFIGS = Path(__file__).parent.parent / "configs"
MAKES = (
    CHECKPOINT,
    TRAINED_WEIGHTS,
    "best.safetensors",
    "epoch-*.safetensors",
    "history.csv",
    "curves.png",
    "samples/*.png",
)
MOST_LOADERS = 12


def train(
    model: str,
    dataset: Path | str,
    out: Path | str,
    *,
    start: Path | str | None = None,
    minutes: float | None = None,
    config: Path | str | None = None,
    changes: Mapping[str, Any] | None = None,
    device: str = "auto",
    jobs: int | None = None,
    seed: int = 0,
    overwrite: bool = False,
) -> Path:
    """Train `model`, or go on with the run in `out`, and return the path of its weights.

    `dataset` is a data set, a folder of pictures or `stream:PRESET`. `start` is a weight file or the name of bundled
    weights. `config` is a TOML file or the name of a bundled one, and `changes` are applied after it.
    """
    kind, out, source = recipe_class(model), Path(out), Source(str(dataset), seed)
    start = None if start is None else _find_start(start)
    settings = training_settings(model, start, config, changes)
    if minutes is not None and not 0 < minutes < math.inf:
        raise LacunarError(f"--minutes is {minutes}, but must be above 0.")
    if not (minutes or settings.steps or settings.epochs):
        raise LacunarError("This run would never end; give --minutes, or set `steps` or `epochs`.")
    cores = Workers(jobs).cores

    with ExitStack() as stack:
        engine = Engine(stack.enter_context(process_group(pick_device(device))), settings.precision, seed)
        if jobs is None:
            cores = max(1, cores // engine.neighbours)
        # On a CPU the network needs the cores more than the data does.
        loaders = min(cores - 1 if engine.device.type == "cuda" else cores // 8, MOST_LOADERS)
        stack.enter_context(limited_threads(cores - loaders))
        with engine.seeded():
            recipe = kind(settings, engine)
        if start is not None:
            recipe.start_from(start)

        saved = None
        if engine.rank == 0:
            fingerprint = {
                "command": f"train {model}",
                "settings": as_dict(settings),
                "data": source.identity(),
                "from": start and files_hash(sorted(start.glob("*.pth")) if start.is_dir() else [start]),
                "minutes": minutes,
                "seed": seed,
                "processes": engine.processes,
            }
            inputs = [path for path in (source.folder, start) if path]
            stack.enter_context(claim_output(out, fingerprint, makes=MAKES, overwrite=overwrite, inputs=inputs))
            saved = read_checkpoint(out / CHECKPOINT) if (out / CHECKPOINT).exists() else None
        saved = engine.agreed(saved)
        state = restore(saved, recipe) if saved else State()
        del saved

        if not state.ended_by:
            Loop(model, recipe, *_data(recipe, source, state, loaders), out, minutes).run(state)
        if engine.rank == 0:
            note(f"Training ended with {state.ended_by}, after {state.step} steps in {state.seconds / 60:.1f} minutes.")
    return out / TRAINED_WEIGHTS


def training_settings(
    model: str, start: Path | None = None, config: Path | str | None = None, changes: Mapping[str, Any] | None = None
) -> Any:
    """The settings that `train` would use."""
    return updated(configured(recipe_class(model).default_settings(start), _find_config(config)), changes or {})


def _data(recipe: Recipe[Any], source: Source, state: State, loaders: int) -> tuple[Feed, list[Any]]:
    patches = recipe.data(source, "train")
    if patches is None:
        raise LacunarError(f"{source.text} has no train split; make the data set with a split such as 80/10/10.")
    if state.step == 0:
        recipe.prepare(patches)
        recipe.engine.share(recipe.modules)
    validation = []
    if recipe.engine.rank == 0:
        if state.step:
            note(f"Going on from step {state.step}.")
        if (unseen := recipe.data(source, "val")) is None:
            note(f"{source.text} has no val split, so there is no validation, sample picture or stop on a plateau.")
        else:
            validation = validation_batches(unseen, recipe.settings)
    return Feed(patches, recipe.settings, recipe.engine, loaders), validation


def _find_start(start: Path | str) -> Path:
    """A name wins over a folder of that name, which is most likely an earlier run's output."""
    if start == "mat":
        return fetch("mat")
    if start == Path(start).name and bundled_weights(Path(start).name).is_file():
        return bundled_weights(Path(start).name)
    path = Path(start)
    if not path.exists():
        raise LacunarError(f"--from {start} is neither a file nor bundled weights; give the path of a weight file.")
    return weights_path(path)


def _find_config(config: Path | str | None) -> Path | None:
    if config is None:
        return None
    if Path(config).is_file():
        return Path(config)
    bundled = {path.stem: path for path in sorted(CONFIGS.glob("*.toml"))}
    if str(config) not in bundled:
        raise LacunarError(f"--config {config} is not a file; give a TOML file, or one of: {', '.join(bundled)}.")
    return bundled[str(config)]
