"""`lacunar reproduce`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from .options import Config, Device, HoleColour, Jobs, Out, Scheduler, Seed

if TYPE_CHECKING:
    from ..benchmarks.reproduce import Reproduction

app = typer.Typer(help="Remake a paper's tables and figures.", no_args_is_help=True, rich_markup_mode=None)

Budget = Annotated[
    str | None,
    Option(
        metavar="smoke|cpu|paper",
        help="smoke only tries the steps; cpu has narrow networks; paper, the default on a GPU, takes days there.",
    ),
]
PlanOnly = Annotated[bool, Option("--plan", help="Print the plan and its time, and stop.")]
Redo = Annotated[bool, Option("--overwrite", help="Make the data and train again, where their settings have changed.")]


@app.command()
def sgp(
    out: Out,
    data: Annotated[
        list[Path] | None,
        Option(metavar="DIR", help="The real SGP set: the folder that holds its three, or once for each of them."),
    ] = None,
    budget: Budget = None,
    weights: Annotated[
        list[str] | None,
        Option(metavar="NAME=FILE", help="A published MAT: celeba-hq, ffhq, places365 or places365-fulldata."),
    ] = None,
    real: Annotated[Path | None, Option(metavar="PATH", help="Real palimpsests to restore for Figure 5.")] = None,
    mask: Annotated[str | None, Option(metavar="PATH|auto", help="The masks of --real.")] = None,
    hole: HoleColour = None,
    plan: PlanOnly = False,
    config: Config = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    device: Device = "auto",
    overwrite: Redo = False,
) -> None:
    """MAT on synthetic palimpsests (Jampour, Mohammed and Gippert, 2024)."""
    from ..benchmarks import reproduce
    from ..core.parallel import Workers

    options = reproduce.Options(budget, config, seed, Workers(jobs, scheduler), device, overwrite, plan)
    files = _named_files(weights or [])
    _show(reproduce.sgp(out, data=data or (), weights=files, real=real, mask=mask, hole=hole, options=options))


@app.command()
def dunhuang(
    out: Out,
    data: Annotated[Path, Option(metavar="DIR", help="The Dunhuang challenge set, or any folder of pictures.")],
    budget: Budget = None,
    split: Annotated[str | None, Option(metavar="TRAIN/VAL/TEST", help="The paper's 93/2/5 by default.")] = None,
    plan: PlanOnly = False,
    config: Config = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    device: Device = "auto",
    overwrite: Redo = False,
) -> None:
    """The colour-balanced GAN against EdgeConnect on murals (Ciortan, George and Hardeberg, 2021)."""
    from ..benchmarks import reproduce
    from ..core.dataset import parse_split
    from ..core.parallel import Workers

    options = reproduce.Options(budget, config, seed, Workers(jobs, scheduler), device, overwrite, plan)
    _show(reproduce.dunhuang(out, data, split=None if split is None else parse_split(split), options=options))


def _named_files(entries: list[str]) -> dict[str, Path]:
    from ..core.errors import LacunarError

    files = {}
    for entry in entries:
        name, _, file = entry.partition("=")
        if not file or name in files:
            raise LacunarError(f"--weights {entry} must be NAME=FILE with each name once, as places365=Places_512.pkl.")
        files[name] = Path(file).expanduser()
    return files


def _show(done: "Reproduction") -> None:
    from ..benchmarks import render
    from ..core.console import note

    if done.report:
        print(render(done.tables), end="")
        note(f"The report is {done.report}; tables.md, tables.tex and tables.csv are beside it.")
