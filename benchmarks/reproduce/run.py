"""A list of steps that is announced, then run. Each step resumes by itself, so the list is simply run again."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ...core.console import note
from ...core.devices import pick_device
from ...core.errors import LacunarError
from ...core.images import write_image
from ...core.output import OtherWork, claim_output
from ...core.parallel import Workers, limited_threads
from ...core.pixels import Image
from ...core.settings import configured, lookup
from ...core.weights import WEIGHTS, fetch, is_offline, weights_folder
from ...metrics.table import parse_metric
from ..report import Figure, write_report
from ..scores import Scores
from ..tables import Table
from . import costs
from .published import PUBLISHED
from .results import Results

T = TypeVar("T")
SMOKE = "Smoke run, meaningless for quality"
FIGURES = "figures/figure-*.png"


@dataclass(frozen=True)
class Options:
    """What both recipes take. Without a `budget` it is `paper` on a GPU, and `cpu` otherwise."""

    budget: str | None = None
    config: Path | None = None  # changes the budget's plan
    seed: int = 0
    workers: Workers = field(default_factory=Workers)
    device: str = "auto"
    overwrite: bool = False  # make the data and train again where their settings or inputs have changed
    plan_only: bool = False


@dataclass(frozen=True)
class Reproduction:
    """With `plan_only` there are no tables and no report."""

    tables: Sequence[Table] = ()
    report: Path | None = None


class Step(NamedTuple):
    title: str  # steps of one title share a line of the plan
    core_seconds: float
    action: Callable[[], object]
    on_device: bool = False


class Drawing(NamedTuple):
    """`number` is the paper's."""

    number: int
    picture: Image
    caption: str


class Run:
    def __init__(self, paper: str, out: Path | str, options: Options) -> None:
        self.paper, self.out, self.options = paper, Path(out).absolute(), options
        self.has_gpu = pick_device(options.device).type == "cuda"
        self.budget = options.budget or ("paper" if self.has_gpu else "cpu")
        self.steps: list[Step] = []
        self.results = Results()
        self._outcome = Reproduction()

    def plan(self, plans: Mapping[str, T]) -> T:
        return configured(lookup(plans, self.budget, "budget"), self.options.config)

    def lacks(self, weights: str) -> str:
        """Fetch these weights, or say what their cells need. The smoke budget downloads nothing."""
        entry = WEIGHTS[weights]
        need = (
            f"Needs the {weights} weights: run `lacunar weights fetch {weights}`, or save {entry.url} "
            "in the folder that `lacunar weights list` names."
        )
        here = (weights_folder() / entry.file).is_file()
        if not here and (self.budget == "smoke" or is_offline()):
            return need
        if not self.options.plan_only:
            try:
                fetch(weights)
            except LacunarError as error:
                if here:
                    raise
                note(f"{error} The run goes on without them.")
                return need
        return ""

    def can_score(self, metric: str, weights: str, sizes: Iterable[tuple[int, int]]) -> bool:
        """If not, the metric's cells will say why."""
        side = parse_metric(metric).min_side
        too_small = min(map(min, sizes)) < side
        if need := f"Needs test images of at least {side} px a side." if too_small else self.lacks(weights):
            self.results.absent[metric] = need
        return not need

    def add(self, title: str, core_seconds: float, action: Callable[[], object], *, on_device: bool = False) -> None:
        self.steps.append(Step(title, core_seconds, action, on_device))

    def keeping(self, make: Callable[..., T]) -> T:
        """For costly work: an earlier result with other inputs stops the run, unless it may be overwritten."""
        return redoing(make) if self.options.overwrite else make(overwrite=False)

    def publish(self, tables: Sequence[Table], drawings: Iterable[Drawing], scores: Scores) -> None:
        title = f"{PUBLISHED[self.paper]['title']}: the {self.budget} budget"
        if self.budget == "smoke":
            title = f"{SMOKE}. {title}"
            tables = [replace(table, title=f"{SMOKE}. {table.title}") for table in tables]
        for stale in self.out.glob(FIGURES):
            stale.unlink()
        figures = []
        for number, picture, caption in drawings:
            figures.append(Figure(self.out / FIGURES.replace("*", f"{number:02d}"), f"Figure {number}. {caption}"))
            write_image(figures[-1].path, picture)
        page: dict[str, Any] = {"tables": tables, "figures": figures, "title": title, "workers": self.options.workers}
        report = redoing(lambda overwrite: write_report(self.out / "report", scores, **page, overwrite=overwrite))
        self._outcome = Reproduction(tables, report)

    def go(self, inputs: Iterable[Path]) -> Reproduction:
        self._announce()
        if self.options.plan_only:
            return self._outcome
        fingerprint = {"command": f"reproduce {self.paper}", "budget": self.budget}
        with (
            claim_output(self.out, fingerprint, makes=[FIGURES], overwrite=self.options.overwrite, inputs=inputs),
            limited_threads(self.options.workers.cores),
        ):
            for title, steps in groupby(self.steps, key=lambda step: step.title):
                note(f"{title} ...")
                began = time.monotonic()
                for step in steps:
                    step.action()
                note(f"Done in {costs.duration(time.monotonic() - began)}.")
        return self._outcome

    def _announce(self) -> None:
        cores = self.options.workers.cores
        seconds: dict[str, float] = defaultdict(float)
        for step in self.steps:
            speed = costs.CORES_IN_A_GPU if step.on_device and self.has_gpu else cores
            seconds[step.title] += step.core_seconds / speed
        note(f"Plan for {self.paper}, {self.budget} budget{f' ({SMOKE.lower()})' * (self.budget == 'smoke')}:")
        for title, own in seconds.items():
            note(f"{costs.duration(own):>10}  {title}")
        gpu = f" and a GPU, taken to be as fast as {costs.CORES_IN_A_GPU} cores" * self.has_gpu
        total = costs.duration(sum(seconds.values()))
        note(f"About {total} in all on {cores} core{'s' * (cores > 1)}{gpu}, less what an earlier run has finished.")
        for need in dict.fromkeys(self.results.absent.values()):
            names = [name for name, own in self.results.absent.items() if own == need]
            note(f"Left out: {', '.join(names[:3])}{' and others' * (len(names) > 3)}. {need}")


def redoing(make: Callable[..., T]) -> T:
    """Resume, or start afresh if the earlier result had other inputs."""
    try:
        return make(overwrite=False)
    except OtherWork:
        return make(overwrite=True)
