"""`lacunar train`"""

from typing import Annotated

from typer import Argument, Option

from .options import Device, Jobs, Out, Overwrite, Seed


def train(
    model: Annotated[str, Argument(metavar="MODEL", help="The model to train, such as undertext, mat or colour-gan.")],
    dataset: Annotated[
        str, Argument(metavar="DATASET", help="A data set, a folder of pictures, or stream:PRESET for endless pages.")
    ],
    out: Out,
    start: Annotated[
        str | None, Option("--from", metavar="WEIGHTS", help="Start from this file, or these bundled weights.")
    ] = None,
    minutes: Annotated[float | None, Option(metavar="N", help="Fit the schedule into this time at most.")] = None,
    config: Annotated[
        str | None, Option(metavar="FILE.toml", help="Settings to change, or a bundled set such as mat-narrow.")
    ] = None,
    device: Device = "auto",
    jobs: Jobs = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Train a model, or fine-tune one. Under torchrun it is data-parallel."""
    from ..models.training import trainer

    weights = trainer.train(
        model,
        dataset,
        out,
        start=start,
        minutes=minutes,
        config=config,
        device=device,
        jobs=jobs,
        seed=seed,
        overwrite=overwrite,
    )
    print(weights)
