"""A user's copy of the SGP data set. We have not seen it, so nothing is assumed of its names but a page number."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....core.console import note
from ....core.dataset import is_dataset
from ....core.errors import LacunarError, raise_if_any
from ....core.images import find_images, read_header, read_image
from ....core.mask_files import Hole, read_mask
from ....core.pixels import Mask, as_rgb, to_float

ROLES = ("image", "mask", "truth")
PAGES_LOOKED_AT = 3
# How much more the damaged page and its truth must differ under one colour of the mask than under the other.
CLEARLY = 4


class RealPage(NamedTuple):
    name: str
    image: Path
    mask: Path
    truth: Path


@dataclass(frozen=True)
class RealSet:
    pages: Sequence[RealPage]  # by number
    hole: Hole


def open_real_set(given: Sequence[Path]) -> RealSet:
    """`given` is the three folders in any order, or the folder that holds them."""
    folders = _three_folders(given)
    files = {folder: _numbered(folder) for folder in folders}
    numbers = sorted({number for own in files.values() for number in own})
    raise_if_any(
        [f"{folder} has no page {n:04d}; add it." for folder, own in files.items() for n in numbers if n not in own]
    )
    verdicts = {_roles([files[folder][number] for folder in folders]) for number in numbers[:PAGES_LOOKED_AT]}
    if len(verdicts) > 1:
        raise LacunarError(
            f"The first pages in {', '.join(map(str, folders))} disagree on which folder or colour is which; "
            "check that each folder holds one kind of picture."
        )
    order, hole = verdicts.pop()
    folders = [folders[index] for index in order]
    for folder, role in zip(folders, ROLES, strict=True):
        if folder.name in ROLES and folder.name != role:
            raise LacunarError(f"{folder} looks like the {role} of each page; check the folders, and rename them.")
    note(f"Damaged pages: {folders[0]}. Masks: {folders[1]}, {hole} in the holes. Truths: {folders[2]}.")
    return RealSet([RealPage(f"{n:04d}", *(files[folder][n] for folder in folders)) for n in numbers], hole)


def _three_folders(given: Sequence[Path]) -> list[Path]:
    raise_if_any(
        [f"{path} is not a folder; --data takes the SGP set's folders." for path in given if not path.is_dir()]
    )
    folders = [path.absolute() for path in given]
    if len(folders) == 1 and is_dataset(folders[0]):
        raise LacunarError(f"{given[0]} was made by Lacunar; leave out --data, and the run makes its own pages.")
    if len(folders) == 1:
        folders = sorted(path for path in folders[0].iterdir() if path.is_dir() and find_images(path))
    if len(set(folders)) != len(ROLES) or len(folders) != len(ROLES):
        raise LacunarError(
            f"{', '.join(map(str, given))} gives {len(set(folders))} folders of pictures, and the SGP set is three: "
            "damaged pages, masks and truths. Name the folder that holds them, or pass --data once for each."
        )
    return folders


def _numbered(folder: Path) -> dict[int, Path]:
    files: dict[int, Path] = {}
    problems = []
    for path in find_images(folder):
        if not (digits := re.findall(r"\d+", path.stem)):
            problems.append(f"{path} has no page number in its name; rename it, or move it away.")
        elif (first := files.setdefault(int(digits[-1]), path)) != path:
            problems.append(f"{first} and {path} have the same page number; keep one of them.")
    raise_if_any(problems if files or problems else [f"{folder} holds no images."])
    return files


def _roles(paths: Sequence[Path]) -> tuple[tuple[int, int, int], Hole]:
    """Which of one page's files is the damaged page, the mask and the truth, and the hole's colour.

    Names would not do: the paper calls both the damaged page and its truth the "target image".
    """
    if len({read_header(path).shape for path in paths}) > 1:
        raise LacunarError(f"{', '.join(map(str, paths))} differ in size; a page's three files must not.")
    masks = {index: white for index, path in enumerate(paths) if (white := _as_mask(path)) is not None}
    if len(masks) != 1:
        raise LacunarError(f"Exactly one of {', '.join(map(str, paths))} must be a mask, in black and white.")
    mask, white = masks.popitem()
    pages = {index: as_rgb(to_float(read_image(path))) for index, path in enumerate(paths) if index != mask}
    gaps = np.abs(np.subtract(*pages.values()))
    under_white, under_black = gaps[white].mean(), gaps[~white].mean()
    if max(under_white, under_black) <= CLEARLY * min(under_white, under_black):
        raise LacunarError(
            f"{' and '.join(str(paths[index]) for index in pages)} should differ in the holes of {paths[mask]} "
            "and hardly elsewhere; check that the three files are of one page."
        )
    # Overtext makes the holes stand out from the rest of the page; in the truth they are like any other place.
    contrast = {index: np.abs(page[white].mean(0) - page[~white].mean(0)).sum() for index, page in pages.items()}
    truth, image = sorted(contrast, key=lambda index: contrast[index])
    return (image, mask, truth), "white" if under_white > under_black else "black"


def _as_mask(path: Path) -> Mask | None:
    try:
        white = read_mask(path)
    except LacunarError:
        return None
    return white if white.any() and not white.all() else None
