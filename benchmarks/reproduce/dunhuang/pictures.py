"""The run's data set, and its size as foreseen from the pictures' headers."""

import math
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .... import synth
from ....core.dataset import split_sizes
from ....core.errors import LacunarError
from ....core.images import check_files
from ....synth.murals.sources import find_pictures
from .. import costs
from ..run import Run
from .plans import Plan

# With fewer, copies or small pictures among them could leave a split empty.
FEWEST_PICTURES = 6


@dataclass(frozen=True)
class Murals:
    folder: Path
    sizes: list[tuple[int, int]]  # of the pictures that can be used
    crop: int
    crops: int  # training samples
    test_images: int
    test_megapixels: float


def add_murals(run: Run, plan: Plan, data: Path) -> Murals:
    settings, options, folder = plan.murals, run.options, run.out / "data"
    if not all(settings.split):
        raise LacunarError("The run trains, validates and tests, so no share of --split may be 0; use 60/10/30, say.")
    headers = check_files(find_pictures(data).values()).values()
    sizes = [header.shape for header in headers if min(header.shape) >= settings.crop]
    if len(sizes) < len(settings.split):
        raise LacunarError(
            f"{data} has {len(sizes)} pictures of at least {settings.crop} px a side; the run needs three or more."
        )
    kinds, megapixels = len(settings.masks.kinds), costs.megapixels(sizes) / len(sizes)
    masks = kinds * settings.suites_per_test_picture
    count = len(sizes)
    if plan.test_megapixels:
        each = megapixels * masks * settings.split[2] / sum(settings.split)
        count = min(count, max(FEWEST_PICTURES, int(plan.test_megapixels / each)))
    train, val, test = split_sizes(count, settings.split).values()
    crops = sum(math.ceil(a / settings.crop) * math.ceil(b / settings.crop) for a, b in sizes) / len(sizes)
    crops *= kinds * settings.suites_per_crop
    murals = Murals(folder, sizes, settings.crop, round(train * crops), test * masks, test * masks * megapixels)

    # The limit counts the small pictures too, which are left out afterwards.
    most = math.ceil(count * len(headers) / len(sizes))
    write = partial(synth.write_murals, data, folder, settings, seed=options.seed, workers=options.workers, most=most)
    seconds = costs.MURAL * ((train + val) * crops * settings.crop**2 / 1e6 + murals.test_megapixels)
    run.add(f"Mask {train}/{val}/{test} of the {len(headers)} pictures", seconds, lambda: run.keeping(write))
    return murals
