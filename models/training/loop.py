"""The training loop."""

import math
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ...core.console import note, progress
from ...core.errors import LacunarError
from ...core.settings import as_dict
from ..table import TRAINED_WEIGHTS
from ..weight_files import Weights, save_weights
from .feed import Feed, flipped, on_device
from .recipe import Batch, Recipe, TrainingSettings
from .records import write_curves, write_history, write_samples
from .state import State, snapshot, write_checkpoint

CHECKPOINT = "checkpoint.pt"
# Drawing the curves takes about a second, which a small network would feel at every validation.
CURVE_SECONDS = 120
CHECKPOINT_SECONDS = 600  # at most, however far apart the validations are
BAR_TICKS = 1000


class Loop:
    def __init__(
        self, model: str, recipe: Recipe[Any], feed: Feed, validation: list[Batch], out: Path, minutes: float | None
    ) -> None:
        self.model, self.recipe, self.feed, self.validation, self.out = model, recipe, feed, validation, out
        self.settings: TrainingSettings = recipe.settings
        self.engine = recipe.engine
        self.seconds_allowed = minutes * 60 if minutes else math.inf
        limits = self.settings.steps, self.settings.epochs * feed.epoch_steps
        self.steps_allowed = min(limit or math.inf for limit in limits)
        self.unread: dict[str, list[Tensor]] = defaultdict(list)  # losses; reading one makes CUDA wait
        self.checkpointed = 0.0
        self.curves_drawn = -math.inf

    def progress(self, state: State) -> float:
        return state.skipped + max(state.step / self.steps_allowed, state.seconds / self.seconds_allowed)

    def run(self, state: State) -> None:
        ends = self.recipe.stage_ends()
        began = time.monotonic() - state.seconds
        batches = self.feed.batches(state.step)
        ticks, self.checkpointed = 0, state.seconds
        with progress(BAR_TICKS, f"Training {self.model}") as advance:
            while not state.ended_by:
                state.enter_stage_at(self.progress(state), ends)
                self.learn(next(batches), state)
                state.seconds = time.monotonic() - began
                if self.seconds_allowed < math.inf:
                    state.seconds = self.engine.agreed(state.seconds)
                reached = self.progress(state)
                epoch_over = self.settings.keep_epochs and state.step % self.feed.epoch_steps == 0
                if reached >= ends[state.stage] or epoch_over or state.step % self.settings.validate_every == 0:
                    self.review(state, epoch_over)
                elif self.engine.rank == 0 and state.seconds - self.checkpointed >= CHECKPOINT_SECONDS:
                    self.checkpoint(state)
                advance(int(min(reached, 1) * BAR_TICKS) - ticks)
                ticks = int(min(reached, 1) * BAR_TICKS)

    def learn(self, batch: Batch, state: State) -> None:
        self.engine.step = state.step
        self.engine.reseed("step", state.step, self.engine.rank)
        batch = flipped(batch, self.settings.flips, self.engine.random)
        for name, loss in self.recipe.step(batch, self.progress(state)).items():
            self.unread[name].append(loss.detach().float())
        state.step += 1

    def read_losses(self, state: State) -> None:
        for name, values in self.unread.items():
            state.losses.setdefault(name, []).extend(torch.stack(values).tolist())
        self.unread.clear()

    @torch.no_grad()
    def validate(self) -> tuple[dict[str, float], list[Tensor]]:
        """The mean score, if there is one, and the rows of the sample picture."""
        self.engine.reseed("validation")
        self.recipe.modules.eval()
        name, scores, rows = "", [], []
        for stored in self.validation:
            batch = on_device(stored, self.engine.device)
            with self.engine.autocast():
                prediction = self.recipe.predict(batch).float()
            name, values = self.recipe.score(batch, prediction)
            scores.append(values)
            rows = rows or self.recipe.pictures(batch, prediction)
        self.recipe.modules.train()
        score = torch.cat(scores).nanmean().item() if scores else math.nan
        return ({} if math.isnan(score) else {f"validation {name}": score}), rows

    def review(self, state: State, epoch_over: bool) -> None:
        """Validate, decide whether to go on, and save."""
        self.read_losses(state)
        losses = {name: sum(values) / len(values) for name, values in state.losses.items()}
        # float16 overflows now and then by design, so one bad loss is no divergence.
        lost = any(not any(map(math.isfinite, values)) for values in state.losses.values())
        state.losses.clear()
        if lost or not all(tensor.isfinite().all() for tensor in self.recipe.modules.parameters()):
            raise LacunarError(
                f"Training diverged by step {state.step}; {self.out} keeps what was saved before. "
                'Train again with a lower learning rate, or with precision = "float32".'
            )
        scores, pictures = self.validate() if self.engine.rank == 0 else ({}, [])
        scores = self.engine.agreed(scores)
        position = {"step": state.step, "epoch": state.step / self.feed.epoch_steps, "stage": state.stage + 1}
        state.history.append({**position, "minutes": round(state.seconds / 60, 3), **scores, **losses})
        is_best = any(map(state.record_score, scores.values()))
        self.decide(state)
        if self.engine.rank == 0:
            note(f"Step {state.step}: " + ", ".join(f"{key} {value:.4g}" for key, value in (scores | losses).items()))
            names = [TRAINED_WEIGHTS, *["best.safetensors"] * is_best]
            names += [f"epoch-{state.step // self.feed.epoch_steps:03d}.safetensors"] * epoch_over
            self.save(state, names, pictures)

    def decide(self, state: State) -> None:
        ends = self.recipe.stage_ends()
        if self.progress(state) >= 1:
            state.ended_by = "its time" if state.seconds >= self.seconds_allowed else "its schedule"
        elif 0 < self.settings.patience <= state.stale:
            if ends[state.stage] >= 1:
                state.ended_by = "a plateau"
            # The hair more keeps rounding from leaving the run in the stage that it has just finished.
            state.skipped += max(0, ends[state.stage] - self.progress(state) + 1e-12)

    def save(self, state: State, names: list[str], pictures: list[Tensor]) -> None:
        weights = Weights(self.model, as_dict(self.settings), self.recipe.colour_space, self.recipe.export())
        for name in names:
            save_weights(self.out / name, weights)
        if pictures:
            write_samples(self.out / "samples" / f"{state.step:07d}.png", pictures)
        write_history(self.out / "history.csv", state.history)
        if state.ended_by or state.seconds - self.curves_drawn > CURVE_SECONDS:
            write_curves(self.out / "curves.png", state.history)
            self.curves_drawn = state.seconds
        # Last, so that a run killed before this line writes all of the above again.
        self.checkpoint(state)

    def checkpoint(self, state: State) -> None:
        self.read_losses(state)
        write_checkpoint(self.out / CHECKPOINT, snapshot(state, self.recipe))
        self.checkpointed = state.seconds
