"""A scribe's hand: the path, pressure and ink of the pen, different for every letter written."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..scripts.glyphs import Lexicon
from ..settings import Writing
from .layout import Block, SetText
from .window import Points, random_offsets, turn

# Wavelength and amplitude, in letter heights. The long waves misshape letters and let size, slant and baseline drift.
TREMOR = np.array([(0.7, 0.003), (1.1, 0.006), (1.7, 0.01)] * 2)
DRIFT = np.array([(2.6, 0.014), (5, 0.015), (11, 0.02), (30, 0.035)] * 2)
SWELL = np.array([(1.3, 0.5), (2.1, 0.5), (3.7, 0.5), (9, 0.5)])
LETTERS_PER_DIP = (9, 22)


@dataclass(frozen=True)
class PenPath:
    """Points on the leaf. At each, the nib is a bar from -nib to +nib, thickened all round by `radius`."""

    points: Points
    nib: Points
    radius: NDArray[np.float64]
    load: NDArray[np.float64]
    """How much ink it leaves, about 1."""
    stroke: NDArray[np.intp]
    letter: NDArray[np.intp]


def pen_path(text: SetText, block: Block, lexicon: Lexicon, writing: Writing, rng: np.random.Generator) -> PenPath:
    """Write out the set text."""
    strokes, stroke_letter = lexicon.glyph_strokes.gather(text.glyphs)
    source, stroke = lexicon.stroke_points.gather(strokes)
    letter = stroke_letter[stroke]

    shapes = _letter_shapes(lexicon.points[source], letter, text, lexicon, writing, rng)
    if not lexicon.script.joined:
        shapes += (0.01 * writing.unsteadiness * random_offsets(len(strokes), rng))[stroke]
    points = text.origins[letter] / writing.height + shapes
    points += _waves(points, np.vstack([TREMOR * (1, writing.tremor), DRIFT * (1, writing.unsteadiness)]), rng)

    swell = _waves(points, SWELL, rng)
    press = swell.real + 0.7 * rng.standard_normal(len(strokes))[stroke]
    start, end = np.exp(-lexicon.from_start[source] / 0.12), np.exp(-lexicon.from_end[source] / 0.15)
    dips = (text.counts / rng.uniform(*LETTERS_PER_DIP) + rng.random()) % 1
    dryness = (dips**1.5 - 0.4)[letter]
    pooling = (0.5 * start + end) * (1 - 2 * writing.taper)
    load = 1 + writing.running_dry * (0.25 * swell.imag + 0.6 * pooling - dryness) + 0.5 * writing.pressure * press
    weight = np.exp(writing.pressure * (press - 0.5 * dryness))

    own_width = lexicon.half_widths[source]
    if lexicon.script.keeps_outline:
        radius = own_width * writing.height * weight
        nib = np.zeros(len(source), complex)
    else:
        weight *= (own_width / lexicon.usual_half_width).clip(0.3, 2) ** writing.outline
        if not lexicon.script.joined:
            weight *= (1 - 0.5 * writing.taper * start) * (1 - 0.75 * writing.taper * end)
        half = writing.stroke / 2 * weight
        radius = half * writing.hairline
        tilts = np.exp(0.07j * writing.unsteadiness * rng.standard_normal(len(text.glyphs)))
        nib = (half - radius) * (block.direction * turn(writing.nib_angle) * tilts)[letter]
    return PenPath(block.to_leaf(points * writing.height), nib, radius, load.clip(0.1, 1.5), stroke, letter)


def _letter_shapes(
    points: Points,
    letter: NDArray[np.intp],
    text: SetText,
    lexicon: Lexicon,
    writing: Writing,
    rng: np.random.Generator,
) -> Points:
    """Give each letter its own height and slant, and unless it must meet its neighbours, its own width and seat."""
    tall, lean, wide, seat, tilt = writing.unsteadiness * rng.standard_normal((5, len(text.glyphs)))
    y = points.imag * np.exp(0.04 * tall)[letter]
    x = points.real * writing.stretch
    if not lexicon.script.joined:
        from_middle = x - (lexicon.advances[text.glyphs] * writing.stretch / 2)[letter]
        x = x + 0.04 * wide[letter] * from_middle
        y += 0.02 * seat[letter] + 0.03 * tilt[letter] * from_middle
    return x - y * (np.tan(np.radians(writing.slant)) + 0.04 * lean)[letter] + 1j * y


def _waves(points: Points, spectrum: NDArray[np.float64], rng: np.random.Generator) -> Points:
    """A smooth random field of offsets. Being continuous, it keeps joined letters joined."""
    lengths, amplitudes = spectrum.T
    heading, phase, push = rng.uniform(0, 2 * np.pi, (3, len(lengths)))
    frequency = 2 * np.pi / (lengths * rng.uniform(0.8, 1.25, len(lengths)))
    offsets = np.zeros(len(points), np.complex64)
    x, y = points.real.astype(np.float32), points.imag.astype(np.float32)
    waves = np.array([frequency * np.cos(heading), frequency * np.sin(heading), phase], np.float32)[..., None]
    heights = np.sin(waves[0] * x + waves[1] * y + waves[2])
    pushes = np.array([amplitudes * np.cos(push), amplitudes * np.sin(push)], np.float32) * np.float32(2**0.5)
    offsets.real, offsets.imag = np.einsum("aw,wp->ap", pushes, heights)
    return offsets.astype(np.complex128)
