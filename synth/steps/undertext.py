"""Step 2: write the first text, then scrape it off again."""

from dataclasses import dataclass

import numpy as np

from ...core.dataset import Letter
from ...core.pixels import Mask
from ..settings import Settings
from .background import Leaf
from .colouring import dye
from .pen import Inked, write
from .planes import Plane, blurred, doubled, fractal, ramp, streaks


@dataclass(frozen=True)
class Remains:
    """What is left of the undertext: `amount` is the strength of its ink at every pixel."""

    inked: Inked
    amount: Plane

    def ink(self) -> Mask:
        """Where the ink has at least half its usual strength, which is its median inside the strokes."""
        inside = self.inked.at(self.amount)[self.inked.depth > 0]
        usual = float(np.median(inside[:: len(inside) // 50_000 + 1])) if len(inside) else 1.0
        return self.amount >= max(usual / 2, 0.02)

    def letters(self, ink: Mask, mask: Mask) -> list[Letter]:
        """Each letter's box, and the share of its ink that lies under the mask."""
        inked, path, text = self.inked, self.inked.path, self.inked.text
        owner = path.letter[inked.point]
        is_ink = ink.ravel()[inked.pixels]
        total = np.bincount(owner[is_ink], minlength=len(text.glyphs))
        hidden = np.bincount(owner[is_ink & mask.ravel()[inked.pixels]], minlength=len(text.glyphs))
        written, firsts = np.unique(path.letter, return_index=True)
        centres = inked.window.to_pixels(path.points).view(np.float64).reshape(-1, 2) + 0.5
        spans = np.abs(path.nib.view(np.float64).reshape(-1, 2)) + path.radius[:, None]
        low, high = np.minimum.reduceat(centres - spans, firsts), np.maximum.reduceat(centres + spans, firsts)
        boxes = np.hstack([np.floor(low), np.ceil(high)]).clip(0, 2 * inked.window.shape[::-1]).astype(int).tolist()
        letters = []
        for index, (x0, y0, x1, y1) in zip(written, boxes, strict=True):
            glyph = inked.lexicon.glyphs[text.glyphs[index]]
            if x1 > x0 and y1 > y0:
                share = round(float(hidden[index] / max(total[index], 1)), 4)
                letters.append(Letter(glyph.char, glyph.form, int(text.lines[index]), (x0, y0, x1, y1), share))
        return letters


def undertext(leaf: Leaf, settings: Settings, rng: np.random.Generator) -> Remains:
    """Add the undertext to the leaf's picture."""
    writing, window, half = settings.undertext, leaf.window, leaf.window.halved()
    inked = write(window, writing, rng)
    grain = inked.at(leaf.grain)
    amount = inked.cover(grain * np.float32(writing.roughness)) * inked.load()
    amount *= 1 + np.float32(writing.graininess) * grain

    # The pumice takes whole regions down, and cuts through strokes along its own direction.
    regions = fractal(half, 32, 512, rng, 0.35)
    survival = ramp(regions, -2.6, 0.6) * np.float32(1.5 * writing.fading) + np.float32(1 - 1.2 * writing.fading)
    if writing.scraping:
        wear = 0.75 * fractal(half, 4, 32, rng, 0.2) + 0.4 * streaks(half, 4, 45, rng.uniform(0, 180), rng)
        limit = float(np.log(writing.scraping / (1 - writing.scraping)) / 1.7)
        survival *= 0.08 + 0.92 * ramp(wear + 0.5 * regions, limit - 0.6, limit + 0.6)
    amount *= inked.at(doubled(survival.clip(min=0), window))

    plane = blurred(inked.spread(amount.clip(0, 1.12)), settings.camera.blur)
    seen = plane
    if writing.bleed:
        soaked = doubled(blurred(np.ascontiguousarray(plane[::2, ::2]), 0.8 + writing.stroke / 6), window)
        soaked -= plane
        seen = np.maximum(soaked, 0, out=soaked)
        seen *= np.float32(writing.bleed)
        seen += plane
    dye(leaf.picture, seen, writing.colour, settings.background.colour)
    return Remains(inked, plane)
