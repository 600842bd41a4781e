"""A page in terms that light, palette and resolution do not change: darkness against its own ground and ink."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ...core.pixels import Image, Mask, as_rgb, to_float

Planes = NDArray[np.float32]
GROUND_REACH = 52  # px; anything dark and wider is a stain or the backdrop, not a stroke
_SURVEY_SIDE = 1600
_SMALLEST_PART = 160
_FAINTEST_INK = 0.08
_STRONGEST_HUE = 3


def resized(pixels: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    if pixels.shape[:2] == shape[:2]:
        return pixels
    method = cv2.INTER_AREA if shape[0] < pixels.shape[0] else cv2.INTER_CUBIC
    return cv2.resize(pixels, (shape[1], shape[0]), interpolation=method)


def reduced(pixels: NDArray[Any], factor: float) -> NDArray[Any]:
    return resized(pixels, tuple(max(1, round(side / factor)) for side in pixels.shape[:2]))


def darkness(image: Image, reach: int = GROUND_REACH) -> Planes:
    """H x W x 3: the share of the ground's light that each pixel lacks."""
    pixels, step = as_rgb(to_float(image)), max(1, reach // 13)
    ground = cv2.morphologyEx(reduced(pixels, step), cv2.MORPH_CLOSE, np.ones((13, 13), np.uint8))
    ground = cv2.resize(cv2.blur(ground, (5, 5)), pixels.shape[1::-1])
    # The floor keeps the noise of a black backdrop from passing for ink.
    floor = max(0.3 * float(ground[::8, ::8].max()), 1e-4)
    return np.divide(np.subtract(ground, pixels, out=pixels), np.maximum(ground, floor, out=ground), out=pixels)


def blackness(dark: Planes) -> Planes:
    """Overtext is dark in every band, while undertext fades in at least one."""
    return np.minimum(np.minimum(dark[..., 0], dark[..., 1]), dark[..., 2])


def ink_level(dark: Planes) -> float:
    """The blackness of the page's boldest writing."""
    return float(np.median([level for _, level in _written_parts(dark)]))


def ink_hue(dark: Planes) -> Planes:
    """How many times darker the boldest writing is in each channel than in its lightest."""
    samples = [(part[::2, ::2], level) for part, level in _written_parts(dark)]
    bold = np.concatenate([part[blackness(part) > 0.8 * level] for part, level in samples])
    colour = np.median(bold, axis=0) if len(bold) else np.ones(3, np.float32)
    return np.minimum(colour / colour.min(), _STRONGEST_HUE)


def _written_parts(dark: Planes) -> list[tuple[Planes, float]]:
    """The darkness and ink level of those parts of a grid that hold the boldest writing.

    The border is left out and the few darkest parts are outvoted, since a photograph also shows the leaf's edges, the
    gutter, a backdrop and rulers.
    """
    dark = dark[
        tuple(slice(side // 10, -(side // 10)) if side > 3 * _SMALLEST_PART else slice(None) for side in dark.shape[:2])
    ]
    down, across = (int(np.clip(side // _SMALLEST_PART, 1, 8)) for side in dark.shape[:2])
    parts = [part for band in np.array_split(dark, down) for part in np.array_split(band, across, axis=1)]
    levelled = [(part, _boldest(part)) for part in parts]
    written = [(part, level) for part, level in levelled if _looks_written(blackness(part), level)] or levelled
    levels = sorted(level for _, level in written)
    least = 0.6 * levels[-1 - min(len(levels) // 8, 3)]
    return [(part, level) for part, level in written if level >= least]


def _looks_written(black: Planes, level: float) -> bool:
    """Writing has long outlines that run every way. An edge or a gutter runs one way, and a blot's is short."""
    bold = cv2.blur((black > 0.6 * level).astype(np.float32), (3, 3))
    across, down = cv2.Sobel(bold, -1, 1, 0, scale=1 / 8), cv2.Sobel(bold, -1, 0, 1, scale=1 / 8)
    xx, yy, xy = np.vdot(across, across), np.vdot(down, down), np.vdot(across, down)
    return bool(np.hypot(across, down).sum() > sum(black.shape) and np.hypot(xx - yy, 2 * xy) < 0.7 * (xx + yy))


def _boldest(dark: Planes) -> float:
    step = 1 + len(dark) // 200
    black = blackness(dark[::step, ::step])
    top = float(np.quantile(black, 0.993))
    return max(float(np.quantile(black[black >= min(top, top / 2)], 0.75)), _FAINTEST_INK)


def stroke_width(strokes: Mask) -> float:
    """The median width along the strokes' middle lines, which a few wide blots do not move."""
    depth = np.minimum(cv2.distanceTransform(strokes.view(np.uint8), cv2.DIST_L2, 3), max(strokes.shape))
    middle = strokes & (depth >= cv2.dilate(depth, np.ones((3, 3), np.uint8)))
    # Weighted by width, or a dust of one-pixel specks would outvote the letters.
    widths = np.sort(2 * depth[middle].astype(np.float64))
    return float(widths[np.searchsorted(np.cumsum(widths), widths.sum() / 2)]) if len(widths) else 0.0


def pen_width(image: Image) -> float:
    """The width of the boldest writing's strokes, in pixels."""
    factor = max(1.0, max(image.shape) / _SURVEY_SIDE)
    small = reduced(image, factor)
    dark = darkness(small, max(GROUND_REACH, min(small.shape[:2]) // 10))
    widths = [stroke_width(blackness(part) > 0.6 * level) for part, level in _written_parts(dark)]
    return factor * float(np.median(widths))
