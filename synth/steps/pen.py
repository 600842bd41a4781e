"""Sweep a nib along the scribe's path, and find the pixels that it wets."""

from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray

from ..scripts.glyphs import Lexicon
from ..scripts.table import lexicon as load_lexicon
from ..settings import Writing
from .hand import PenPath, pen_path
from .layout import Block, SetText, set_text
from .planes import Plane
from .window import Window


@dataclass(frozen=True)
class Inked:
    """One layer of writing. The per-pixel arrays list only the pixels in or beside a stroke."""

    window: Window
    lexicon: Lexicon
    text: SetText
    path: PenPath
    pixels: NDArray[np.int32]
    """Positions in the flattened window."""
    depth: Plane
    """How far inside the stroke's edge each pixel is; negative outside."""
    point: NDArray[np.int32]
    """The point of the path that wrote it."""

    def at(self, plane: Plane) -> Plane:
        return plane.ravel()[self.pixels]

    def load(self) -> Plane:
        return self.path.load.astype(np.float32)[self.point]

    def cover(self, edge_shift: Plane | float = 0.0) -> Plane:
        """The share of each pixel that is inked, once the edge has moved outwards by `edge_shift`."""
        return (self.depth + edge_shift + np.float32(0.5)).clip(0, 1)

    def spread(self, values: Plane) -> Plane:
        plane = np.zeros(self.window.shape, np.float32)
        plane.ravel()[self.pixels] = values
        return plane


def write(window: Window, writing: Writing, rng: np.random.Generator) -> Inked:
    """Set and write the part of a layer that shows in the window."""
    lexicon = load_lexicon(writing.script, writing.alphabet, writing.text)
    block = Block.ruled(window.leaf, writing)
    text = set_text(window, block, lexicon, writing, rng)
    path = pen_path(text, block, lexicon, writing, rng)

    points, nib = window.to_pixels(path.points), path.nib / window.step
    table = np.array([points.real, points.imag, nib.real, nib.imag, path.radius / window.step], np.float32)
    reach = np.float32(0.5 + 2 * writing.roughness / window.step)
    depth = np.full(window.shape, -reach, np.float32)
    point = np.empty(window.shape, np.int32)
    _sweep(table, path.stroke, reach, depth, point)
    pixels = np.flatnonzero(depth > -reach).astype(np.int32)
    return Inked(window, lexicon, text, path, pixels, depth.ravel()[pixels], point.ravel()[pixels])


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _sweep(table: Plane, stroke: NDArray[np.intp], reach: np.float32, depth: Plane, point: NDArray[np.int32]) -> None:
    """Between two points the nib's bar sweeps a parallelogram; ink lies within the radius of it."""
    zero, one, tiny = np.float32(0), np.float32(1), np.float32(1e-4)
    for index in range(len(stroke) - 1):
        if stroke[index] != stroke[index + 1]:
            continue
        x0, y0, nib_x, nib_y, radius = (
            table[0, index],
            table[1, index],
            table[2, index],
            table[3, index],
            table[4, index],
        )
        step_x, step_y, growth = table[0, index + 1] - x0, table[1, index + 1] - y0, table[4, index + 1] - radius
        pad = radius + max(growth, zero) + reach
        left = max(0, int(x0 + min(step_x, zero) - abs(nib_x) - pad))
        right = min(depth.shape[1], int(x0 + max(step_x, zero) + abs(nib_x) + pad) + 1)
        top = max(0, int(y0 + min(step_y, zero) - abs(nib_y) - pad))
        bottom = min(depth.shape[0], int(y0 + max(step_y, zero) + abs(nib_y) + pad) + 1)
        if right <= left:
            continue
        step_step, nib_nib = step_x * step_x + step_y * step_y + tiny, nib_x * nib_x + nib_y * nib_y + tiny
        step_nib = step_x * nib_x + step_y * nib_y
        per_step, per_nib = one / step_step, one / nib_nib
        per_area = one / max(step_step * nib_nib - step_nib * step_nib, tiny * tiny)
        for row in range(top, bottom):
            y = np.float32(row) - y0
            depths, points = depth[row, left:right], point[row, left:right]
            for column in range(right - left):
                x = np.float32(left + column) - x0
                on_step, on_nib = x * step_x + y * step_y, x * nib_x + y * nib_y
                # Three clamped projections reach the nearest point exactly.
                along = min(max((on_step * nib_nib - on_nib * step_nib) * per_area, zero), one)
                across = min(max((on_nib - along * step_nib) * per_nib, -one), one)
                along = min(max((on_step - across * step_nib) * per_step, zero), one)
                off_x, off_y = x - along * step_x - across * nib_x, y - along * step_y - across * nib_y
                inside = radius + along * growth - np.sqrt(off_x * off_x + off_y * off_y)
                if inside > depths[column]:
                    depths[column] = inside
                    points[column] = index
