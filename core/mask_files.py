"""Masks on disk: which pixels are white, and whether white is the hole."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from .errors import LacunarError, raise_if_any
from .images import decode
from .output import command_of
from .pixels import Image, Mask, full_scale
from .settings import unknown

Hole = Literal["white", "black"]
REVIEW = "inpaint review"  # the command recorded in the folder that holds found masks
MOST_WHITE = 0.4
_MOST_GREY = 0.1  # soft edges and JPEG ringing stay well under this share; photographs do not


def read_mask(path: Path, hole: Hole = "white") -> Mask:
    colours, alpha = decode(path)
    white = _white_pixels(colours, path)
    if alpha is not None and alpha.min() != alpha.max():
        agreement = np.mean(white == (alpha > alpha.max() / 2))
        if white.all() or not white.any() or 0.01 < agreement < 0.99:
            raise LacunarError(f"{path} has its shape in the alpha channel; save the mask as black and white.")
    return white if hole == "white" else ~white


def known_hole(path: Path) -> Hole | None:
    """The convention of a mask that lies in a known layout."""
    path = path.absolute()
    if re.fullmatch(r"\d+_mask\.jpg", path.name) and (
        path.parent.name in ("train_mask", "test_mask") or path.with_stem(f"{path.stem}ed").exists()
    ):
        return "black"
    in_dataset = path.parent.name == "mask" and (path.parent.parent.parent / "dataset.json").exists()
    return "white" if in_dataset or command_of(path.parent.parent) == "masks" or is_found_mask(path) else None


def is_found_mask(path: Path) -> bool:
    """Whether this is, or lies in, the `mask/` of a review folder."""
    return any(place.name == "mask" and command_of(place.parent) == REVIEW for place in (path, *path.parents))


def settle_hole(paths: Sequence[Path], hole: str | None = None) -> tuple[Hole, bool]:
    """The hole's colour, and whether it was inferred from coverage (which a caller with outputs should confirm)."""
    if hole == "white" or hole == "black":
        return hole, False
    if hole is not None:
        raise unknown("hole colour", hole, ("white", "black"))
    paths = list(dict.fromkeys(paths))
    known: set[Hole | None] = {known_hole(path) for path in {path.parent: path for path in paths}.values()}
    if len(known) == 1 and (colour := known.pop()):
        return colour, False

    def white_share(path: Path) -> float | str:
        try:
            white = read_mask(path)
        except LacunarError as error:
            return str(error)
        return np.count_nonzero(white) / white.size

    with ThreadPoolExecutor(2) as pool:
        shares = list(pool.map(white_share, paths))
    raise_if_any([share for share in shares if isinstance(share, str)])
    if (share := float(np.mean(np.array(shares)))) >= MOST_WHITE:
        where = paths[0] if len(paths) == 1 else paths[0].parent
        raise LacunarError(
            f"{where}: white covers {share:.0%} of the masks, so it is unclear which colour is the hole; "
            "pass --hole white or --hole black."
        )
    return "white", True


def _white_pixels(colours: Image, path: Path) -> Mask:
    grey = colours
    if colours.ndim == 3:
        grey = cv2.transform(colours.astype(np.float32), np.full((1, 3), 1 / 3, np.float32))
    low, high = float(grey.min()), float(grey.max())
    if not np.isfinite(high - low):
        raise LacunarError(f"{path} holds NaN or infinity; save the mask as black and white.")
    if low == high:
        return np.full(grey.shape, round(high, 3) in (1, 255) or high > full_scale(colours.dtype) / 2)
    quarter = (high - low) / 4
    white = grey > low + 2 * quarter
    between = np.count_nonzero(grey > low + quarter) - np.count_nonzero(grey >= high - quarter)
    labels = colours.dtype.kind != "f" and high <= 16 and bool(np.any((grey > low) & (grey < high)))
    if labels or between > _MOST_GREY * grey.size:
        raise LacunarError(f"{path} has more than two levels, so it is not a mask; save it as black and white.")
    return white
