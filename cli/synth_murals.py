"""`lacunar synth murals`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .masks import Coverage, Kinds, print_coverages, with_options
from .options import Config, Jobs, Out, Overwrite, Scheduler, Seed


def murals(
    images: Annotated[Path, Argument(metavar="IMAGES", help="A folder of pictures, or the Dunhuang challenge set.")],
    out: Out,
    preset: Annotated[str, Option(help="dunhuang (the paper's protocol) or varied (every mask kind).")] = "dunhuang",
    split: Annotated[
        str | None, Option(metavar="TRAIN/VAL/TEST", help="Shares of the pictures; 93/2/5 by default.")
    ] = None,
    kinds: Kinds = None,
    coverage: Coverage = None,
    seed: Seed = 0,
    config: Config = None,
    preview: Annotated[bool, Option("--preview", help="Write only the contact sheet.")] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Damage a folder of pictures: crops for training and validation, whole pictures for testing."""
    from dataclasses import replace

    from ..core.dataset import SPLITS, parse_split
    from ..core.parallel import Workers
    from ..core.settings import configured, lookup
    from ..synth.murals import PRESETS, preview_murals, write_murals

    settings = configured(lookup(PRESETS, preset, "preset"), config)
    settings = replace(settings, masks=with_options(settings.masks, kinds, coverage))
    if split is not None:
        settings = replace(settings, split=parse_split(split))
    workers = Workers(jobs, scheduler)
    if preview:
        print(preview_murals(images, out, settings, seed=seed, workers=workers, overwrite=overwrite))
        return
    dataset = write_murals(images, out, settings, seed=seed, workers=workers, overwrite=overwrite)
    print(f"{'split':<12}{'samples':>7}{'pictures':>9}")
    for name in SPLITS:
        rows = dataset.split(name)
        print(f"{name:<12}{len(rows):>7}{len({row.source for row in rows}):>9}")
    print()
    print_coverages(
        {kind: [row.coverage for row in dataset.rows if row.group == kind] for kind in settings.masks.kinds}
    )
