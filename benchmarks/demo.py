"""The main job in small: make pages, restore them, score the results."""

from dataclasses import dataclass, replace
from pathlib import Path

from .. import models, synth
from ..core.images import read_image, write_image
from ..core.output import claim_output
from ..core.parallel import Workers
from ..synth.contact_sheet import contact_sheet
from .scores import Scores
from .scoring import score

PAGES = 4
SIZE = (1120, 840)
METHODS = ("telea", "biharmonic", "undertext")
METRICS = "psnr,ssim,ink-f1,letter-error"
PICTURE = "side-by-side.png"
_DETAIL = (slice(260, 580), slice(140, 500))


@dataclass(frozen=True)
class Demo:
    scores: Scores
    dataset: Path
    picture: Path


def run_demo(out: Path, *, seed: int = 0, workers: Workers | None = None, overwrite: bool = False) -> Demo:
    with claim_output(out, {"command": "demo", "seed": seed}, makes=[PICTURE], overwrite=overwrite):
        settings = replace(synth.PRESETS["sgp"], size=SIZE)
        pages = synth.write_palimpsests(
            out / "pages",
            count=PAGES,
            settings=settings,
            split=(0, 0, 1),
            seed=seed,
            workers=workers,
            overwrite=overwrite,
        )
        results = [
            models.inpaint(pages.root, out / name, model=name, workers=workers, overwrite=overwrite).files
            for name in METHODS
        ]
        scores = score(pages.root, [out / name for name in METHODS], metrics=METRICS, workers=workers)
        rows = [
            [read_image(path)[_DETAIL] for path in (pages.path(row, "image"), *restored, pages.path(row, "truth"))]
            for row, *restored in zip(pages.rows[:3], *results, strict=False)
        ]
        write_image(out / PICTURE, contact_sheet(rows, columns=("palimpsest", *METHODS, "truth"), cell=None))
    return Demo(scores, out / "pages", out / PICTURE)
