"""Step 4: specks, blots, holes, and ink set off from the facing page."""

import numpy as np
from numpy.typing import NDArray

from ..settings import Settings
from .damage import Damage
from .planes import Plane, blurred, doubled, drawn, fractal, ramp
from .window import Points, random_offsets


def noise(damage: Damage, overtext: Plane, settings: Settings, rng: np.random.Generator) -> None:
    """Add the damage that is not writing. `overtext` is the later text's opacity, at half the resolution."""
    amounts, window, blur = settings.noise, damage.leaf.window, settings.camera.blur
    if amounts.offset:
        # The facing page is in the same hand, and lands mirrored.
        half = window.halved()
        limit = float(np.log((1 - amounts.offset) / amounts.offset) / 1.7)
        contact = ramp(fractal(half, 2, 512, rng, 0.4), limit, limit + 1.2)
        if contact.any():
            facing = blurred(np.ascontiguousarray(overtext[:, ::-1]), 0.8)
            damage.lay(doubled(0.5 * facing * contact, window), settings.overtext.colour)

    blots = window.scatter(amounts.blots, 40, rng)
    sizes = settings.overtext.stroke * rng.uniform(0.6, 2.2, len(blots))
    spatter = np.repeat(blots, 5) + 1.8 * np.repeat(sizes, 5) * random_offsets(5 * len(blots), rng)
    specks = np.concatenate([window.scatter(amounts.specks, 4, rng), spatter])
    marks = [*_blobs(blots, sizes, 48, rng), *_blobs(specks, 0.3 + rng.gamma(1.5, 0.7, len(specks)), 10, rng)]
    if marks:
        shapes = drawn(window, marks, filled=True)
        damage.core |= shapes >= 0.5
        shapes *= ramp(damage.leaf.grain[::-1], -14, 1.5)
        damage.lay(blurred(shapes, blur + 0.2), settings.overtext.colour)

    holes = window.scatter(amounts.holes, 80, rng)
    if len(holes):
        shapes = drawn(window, _blobs(holes, rng.uniform(8, 42, len(holes)), 96, rng), filled=True)
        damage.core |= shapes >= 0.5
        damage.lay(ramp(blurred(shapes, 5), 0, 0.7), settings.background.edge_colour)
        damage.lay(blurred(shapes, blur), settings.background.backdrop_colour)
    damage.mask |= damage.core


def _blobs(centres: Points, radii: NDArray[np.float64], corners: int, rng: np.random.Generator) -> Points:
    """Uneven round outlines, a row each."""
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    lobes = np.arange(2, corners // 2)
    amplitudes = 0.3 * random_offsets(len(centres) * len(lobes), rng).reshape(-1, len(lobes)) / lobes**1.25
    swell = np.einsum("bl,lc->bc", amplitudes, np.exp(1j * np.outer(lobes, angles))).real
    return centres[:, None] + radii[:, None] * np.exp(swell + 1j * angles)
