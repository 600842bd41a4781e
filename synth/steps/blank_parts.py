"""Find the blank parts of a picture, whether it is a cut tile or a whole written page."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from ...core.errors import LacunarError
from ...core.images import read_image
from ...core.pixels import Image, Mask, as_rgb, to_float
from .planes import Plane, blurred

TILE_SIDES = (128, 96, 64, 48, 32)
ENOUGH_TILES = 60
MOST_TILES = 300
# A mark that differs from its surroundings by this share is writing; the limit rises with the skin's own grain.
FAINTEST_INK, STRONGEST_GRAIN = 0.035, 0.12


@dataclass(frozen=True)
class Skin:
    """The blank parts of one picture: their usual colour in 0-255, and square tiles of relative departures from it."""

    colour: Plane
    tiles: NDArray[np.float16]


def find_skin(path: Path) -> Skin:
    image = as_rgb(read_image(path))
    corners, side = _blank_tiles(image) if min(image.shape[:2]) >= TILE_SIDES[-1] else ([], 0)
    if not len(corners):
        least = TILE_SIDES[-1]
        raise LacunarError(f"{path} has no blank part of {least} x {least} pixels. Remove it, or give its margins.")
    chosen = [corners[index] for index in np.linspace(0, len(corners) - 1, min(len(corners), MOST_TILES), dtype=int)]
    tiles = np.array([_floats(image[top : top + side, left : left + side]) for top, left in chosen])
    # Shading wider than a tile cannot survive the cutting, and would show as a patchwork.
    details = np.array([tile / blurred(tile, side / 6) - 1 for tile in tiles])
    # So would tiles of another grain: the scanner's bed, glare, retouching.
    grain = np.abs(np.diff(details, axis=1)).mean(axis=(1, 2, 3))
    usual = np.quantile(grain, 0.5, method="nearest")
    alike = np.abs(grain - usual) <= 0.22 * usual
    return Skin(255 * np.median(tiles[alike].mean(axis=(1, 2)), axis=0), details[alike].astype(np.float16))


def _floats(image: Image) -> Plane:
    """In 0-1, but never 0, since shades are compared by ratio."""
    return to_float(image) + np.float32(1e-3)


def _blank_tiles(image: Image) -> tuple[list[tuple[int, int]], int]:
    """Top left corners and their tiles' side: the largest of which there are enough."""
    size = image.shape[1], image.shape[0]
    small = _floats(cv2.resize(image, (size[0] // 2, size[1] // 2), interpolation=cv2.INTER_AREA))
    busy = blurred(np.square(blurred(small, 1) / blurred(small, 4) - 1).mean(axis=2), 2.5)
    marked = _marks(_floats(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)))
    marked |= cv2.resize(_off_the_leaf(small).view(np.uint8), size, interpolation=cv2.INTER_NEAREST) > 0
    busy = np.asarray(cv2.resize(busy, size), np.float32)
    found = []
    for side in TILE_SIDES:
        found.append((_plain_corners(marked, busy, side), side))
        if len(found[-1][0]) >= ENOUGH_TILES:
            return found[-1]
    return max(found, key=lambda option: len(option[0]) * option[1] ** 3)


def _marks(grey: Plane) -> Mask:
    """Whatever is narrow and darker or lighter than the ground around it, with a border of safety."""
    small = cv2.resize(grey, (grey.shape[1] // 4, grey.shape[0] // 4), interpolation=cv2.INTER_AREA)
    around = cv2.medianBlur((255 * small + 0.5).clip(1, 255).astype(np.uint8), 21)
    contrast = np.abs(blurred(grey, 1.2) * 255 / cv2.resize(around.astype(np.float32), grey.shape[::-1]) - 1)
    # The quietest tenth of a Gaussian's sizes lie within an eighth of its deviation.
    grain = 8 * float(np.percentile(contrast[::3, ::3], 10))
    marks = contrast > np.clip(4 * grain, FAINTEST_INK, STRONGEST_GRAIN)
    return cv2.dilate(marks.view(np.uint8), np.ones((7, 7), np.uint8)) > 0


def _off_the_leaf(picture: Plane) -> Mask:
    """The backdrop, rulers and broad paint: whatever is far from the colour of the ground in the picture's middle."""
    middle = picture[tuple(slice(side // 4, side - side // 4) for side in picture.shape[:2])]
    lightness = middle.sum(axis=2)
    ratio = blurred(picture, 1) / np.median(middle[lightness >= np.median(lightness)], axis=0)
    return (ratio.min(axis=2) < 0.72) | (ratio.max(axis=2) > 1.18)


def _plain_corners(marked: Mask, busy: Plane, side: int) -> list[tuple[int, int]]:
    """Tiles with no mark, and nothing else that the eye would know again, such as faint writing from behind."""
    corners = [
        (top, left)
        for top in range(0, marked.shape[0] - side + 1, side // 2)
        for left in range(0, marked.shape[1] - side + 1, side // 2)
        if not marked[top : top + side, left : left + side].any()
    ]
    if not corners:
        return []
    tiles = [busy[top : top + side, left : left + side] for top, left in corners]
    peaks = np.array([tile.max() for tile in tiles])
    limit = max(4.5 * np.percentile([tile.mean() for tile in tiles], 20), peaks.min())
    return [corner for corner, peak in zip(corners, peaks, strict=True) if peak <= limit]
