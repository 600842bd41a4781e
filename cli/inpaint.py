"""`lacunar inpaint`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import Device, HoleColour, Jobs, Out, Overwrite, Scheduler, Seed


def inpaint(
    source: Annotated[Path, Argument(metavar="INPUT", help="A data set (its test split), a folder or a file.")],
    out: Out,
    model: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="undertext (the default for palimpsests), mural (for all else), flat, telea, navier-stokes, "
            "biharmonic, edgeconnect, colour-gan or mat.",
        ),
    ] = None,
    weights: Annotated[
        Path | None, Option(metavar="FILE", help="A file of ours or MAT's, or the folder of EdgeConnect's two.")
    ] = None,
    mask: Annotated[
        str | None, Option(metavar="PATH|auto", help="A mask, a folder of masks, or auto to find the overtext.")
    ] = None,
    hole: HoleColour = None,
    tiling: Annotated[
        str, Option(metavar="blend|plain|whole", help="Overlapping tiles, tiles edge to edge, or the image at once.")
    ] = "blend",
    tile: Annotated[int | None, Option(metavar="PX", help="Tile size; the model's own by default.")] = None,
    overlap: Annotated[int | None, Option(metavar="PX", help="Overlap of blended tiles.")] = None,
    batch: Annotated[int | None, Option(metavar="N", help="Tiles run at once.")] = None,
    review: Annotated[bool, Option(help="Write overlays and uncertainty maps to OUT-review.")] = True,
    seed: Seed = 0,
    device: Device = "auto",
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Fill the holes of images."""
    from .. import models
    from ..core.parallel import Workers

    done = models.inpaint(
        source,
        out,
        model=model,
        weights=weights,
        mask=mask,
        hole=hole,
        device=device,
        seed=seed,
        tiling=models.Tiling(tiling, tile, overlap, batch),
        review=review,
        workers=Workers(jobs, scheduler),
        overwrite=overwrite,
    )
    count = len(done.files)
    print(f"Restored {count} {'image' if count == 1 else 'images'} with {done.model} in {out}")
    if done.review:
        print(f"What was filled in is marked in {done.review}")
