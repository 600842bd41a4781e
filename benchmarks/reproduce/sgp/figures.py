"""Figures 2 to 5."""

from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from .... import synth
from ....core.images import read_image
from ....core.pixels import Image
from ....synth.contact_sheet import contact_sheet, thumbnail
from ..run import Drawing
from .mats import Mats
from .pages import Pages
from .plans import Plan

DETAIL = 320
MOST_REAL_PAGES = 4


class RealPages(NamedTuple):
    images: Mapping[str, Path]  # by name
    restored: Mapping[str, Path]  # each method's folder


def sgp_figures(
    plan: Plan, seed: int, pages: Pages, mats: Mats, restored: Mapping[str, Path], real: RealPages
) -> Iterator[Drawing]:
    headings = ["background", "undertext", "overtext", "noise"]
    steps = dict(zip(headings, synth.palimpsest_steps(seed, plan.size), strict=True))
    yield Drawing(2, _with_details(steps), "The four steps of Lacunar's generator, with details at full size.")

    name = pages.shown[0]
    parts = {part: read_image(pages.path(name, part)) for part in ("truth", "mask", "image")}
    yield Drawing(3, _with_details(parts), f"Page {name}: its truth, its mask and the palimpsest.")

    present = [method.name for method in mats.pretrained if method.name in restored]
    outputs = {method: read_image(restored[method] / f"{name}.png") for method in present}
    lacking = " Table 1 says what the other models need." * (len(present) < len(mats.pretrained))
    sheet = _with_details({"image": parts["image"], **outputs, "truth": parts["truth"]})
    yield Drawing(4, sheet, f"Page {name} after each pretrained MAT, without fine-tuning.{lacking}")

    methods = [method for method in (mats.tested.name, "undertext") if method in restored]
    cases = [(page, page, pages.path(page, "image"), restored) for page in pages.shown]
    for page, path in islice(real.images.items(), MOST_REAL_PAGES):
        cases.append((f"real: {page[-24:]}", page, path, real.restored))
    columns = []
    for _, page, image, folders in cases:
        paths = [image, *(folders[method] / f"{page}.png" for method in methods)]
        wholes, details = zip(*((thumbnail(p, DETAIL), _detail(p)) for p in map(read_image, paths)), strict=True)
        columns.append([*wholes, *details])
    rows = list(zip(*columns, strict=True))
    sheet = contact_sheet(rows, columns=[case[0] for case in cases], labels=["image", *methods] * 2, cell=None)
    lacking = " For real palimpsests beside them, pass --real and --mask." * (not real.images)
    yield Drawing(5, sheet, f"Pages before and after inpainting, then details at full size.{lacking}")


def _with_details(pictures: Mapping[str, Image]) -> Image:
    rows = [list(pictures.values()), [_detail(picture) for picture in pictures.values()]]
    return contact_sheet(rows, columns=list(pictures), cell=DETAIL)


def _detail(picture: Image) -> Image:
    """From a third of the way in, which misses the gap between two columns."""
    top, left = (max(0, side - DETAIL) // 3 for side in picture.shape[:2])
    return picture[top : top + DETAIL, left : left + DETAIL].copy()
