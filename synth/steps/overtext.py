"""Step 3: the later text."""

import numpy as np

from ..settings import Overtext, Settings
from .damage import Damage
from .pen import write
from .planes import Plane, blurred, fractal, ramp


def overtext(damage: Damage, settings: Settings, rng: np.random.Generator) -> Plane:
    """Write the overtext with its halo, and return its opacity at half the resolution."""
    writing = settings.overtext
    plane = blurred(_strokes(damage, writing, rng), settings.camera.blur)
    if writing.halo and writing.halo_strength:
        halo = ramp(blurred(plane, writing.halo), 0.1, 0.35)
        halo *= np.float32(writing.halo_strength)
        damage.lay(halo, writing.halo_colour)
    damage.lay(plane, writing.colour)
    damage.mask |= damage.core
    return plane[::2, ::2].copy()


def _strokes(damage: Damage, writing: Overtext, rng: np.random.Generator) -> Plane:
    """The ink's opacity before any blur. Its core is noted in `damage`."""
    window = damage.leaf.window
    inked = write(window, writing, rng)
    # Read backwards, so that the mask's edge tells nothing of the grain beneath it.
    grain = damage.leaf.grain.ravel()[::-1][inked.pixels]
    cover = inked.cover(grain * np.float32(writing.roughness))
    damage.core.ravel()[inked.pixels[cover >= 0.5]] = True

    load = inked.load()
    # Drying ink draws to the edge of the stroke, and thin ink shows the skin's grain.
    thinness = (1.1 - load).clip(0.03, 0.5)
    opacity = np.minimum(load + thinness * (0.3 * grain + 0.9 * ramp(inked.depth, 2.5, 0.5) - 0.4), 1).clip(0)
    if writing.flecks:
        # Ink flakes off in patches, first where the pen was dry, and holds best along the edges of a stroke.
        loose = inked.at(fractal(window, 2, 64, rng, -0.15)) + 0.5 * grain - 3 * (load - 1)
        limit = 3.2 - 3 * writing.flecks
        opacity *= 1 - 0.6 * ramp(loose, limit - 1, limit + 1) * ramp(inked.depth, -1, 1.5)
    return inked.spread(cover * opacity)
