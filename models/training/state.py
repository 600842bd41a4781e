"""Where a run stands, and its checkpoint."""

import math
from bisect import bisect_right
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch

from ...core.errors import LacunarError
from ...core.files import atomic
from .recipe import Recipe

# The least rise in the validation score that counts against a plateau.
LEAST_GAIN = 1e-3


@dataclass
class State:
    step: int = 0
    seconds: float = 0.0
    skipped: float = 0.0  # progress that plateaus have jumped over
    stage: int = 0
    best: float = -math.inf
    stale: int = 0  # validations since the best
    ended_by: str = ""
    losses: dict[str, list[float]] = field(default_factory=dict)  # since the last validation
    history: list[dict[str, float]] = field(default_factory=list)

    def record_score(self, score: float) -> bool:
        """Whether this is the stage's best score so far."""
        self.stale = 0 if score > self.best + LEAST_GAIN else self.stale + 1
        if not self.stale:
            self.best = score
        return not self.stale

    def enter_stage_at(self, progress: float, ends: tuple[float, ...]) -> None:
        """Stages have scores of their own, so a new one forgets the best."""
        stage = bisect_right(ends, progress)
        if stage != self.stage:
            self.stage, self.best, self.stale = stage, -math.inf, 0


def _parts(recipe: Recipe[Any]) -> dict[str, Any]:
    optimisers = {f"optimiser.{name}": optimiser for name, optimiser in recipe.optimisers.items()}
    return {"modules": recipe.modules, "scaler": recipe.engine.scaler, **optimisers}


def snapshot(state: State, recipe: Recipe[Any]) -> dict[str, Any]:
    return {"state": asdict(state), **{name: part.state_dict() for name, part in _parts(recipe).items()}}


def restore(saved: dict[str, Any], recipe: Recipe[Any]) -> State:
    for name, part in _parts(recipe).items():
        part.load_state_dict(saved[name])
    return State(**saved["state"])


def write_checkpoint(path: Path, saved: dict[str, Any]) -> None:
    with atomic(path) as temporary, temporary.open("wb") as file:
        torch.save(saved, file)


def read_checkpoint(path: Path) -> dict[str, Any]:
    try:
        return torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:
        raise LacunarError(f"{path} is damaged. Start afresh with --overwrite, or in another folder.") from error
