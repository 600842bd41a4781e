"""Step 1: the bare leaf."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ..settings import Background, Settings, Writing
from .colouring import dye, paint, shade
from .layout import Block
from .pen import write
from .planes import Plane, blurred, doubled, drawn, fractal, ramp, streaks
from .tiles import skins_for_a_leaf, stitched
from .window import Window, random_offsets

EDGE_REACH = 130
SIDE_LIGHT = np.array([[0, -0.4, 0], [-0.3, 0, 0.3], [0, 0.4, 0]], np.float32)


@dataclass(frozen=True)
class Leaf:
    """The picture so far, and the relief of the skin, which also frays the ink."""

    window: Window
    picture: Plane
    grain: Plane


def background(window: Window, settings: Settings, rng: np.random.Generator) -> Leaf:
    """Parchment, or the user's tiles, with its ruling, stains, folds, edges and the writing on its other side."""
    look, half = settings.background, window.halved()
    skins = skins_for_a_leaf(Path(look.tiles), rng) if look.tiles else []
    row = np.full((1, half.shape[1], 3), skins[0].colour if skins else look.colour, np.float32)
    picture = np.repeat(row, half.shape[0], axis=0)
    clouds = fractal(half, 4, 256, rng, 0.25)
    patches = fractal(half, 4, 512, rng, 0.75)
    light = fractal(half, 512, 1024, rng) * np.float32(look.uneven_light)

    if not skins:
        dye(picture, look.mottling * 0.55 * fractal(half, 4, 256, rng, 0.3), look.mottle_colour, look.colour)
        scrapes = streaks(half, 3, 70, settings.undertext.angle + rng.normal(0, 25), rng) * ramp(patches, 0.8, -1.5)
        light += look.mottling * (0.022 * clouds + 0.012 * scrapes)
    else:
        light += look.mottling * 0.015 * fractal(half, 64, 256, rng)
    if look.stains:
        dye(picture, _stains(patches, clouds, look.stains), look.stain_colour, look.colour)
    if look.ruling:
        grooves = _ruling(half, settings.undertext, rng) * ramp(clouds, 1.3, -1.3)
        dye(picture, look.ruling * grooves, look.stain_colour, look.colour)
    if look.folds:
        light += look.folds * _folds(half, clouds, patches, rng)
    if look.show_through:
        behind = getattr(settings, look.show_through_of)
        seen = _other_side(half, behind, look.show_through_blur, rng) * ramp(clouds, -3, 1.5)
        dye(picture, 1.5 * look.show_through * seen, behind.colour, look.colour)
    shade(picture, light.clip(-0.7, 0.7))
    if look.edges:
        _edges(picture, half, look, clouds, patches)

    picture = doubled(picture, window)
    grain = fractal(window, 1, 4, rng, -0.35)
    if skins:
        picture *= stitched(window, skins, rng)
    else:
        relief = grain * np.float32(0.025 * look.grain)
        _follicles(relief, window, patches, look.follicles, rng)
        if look.grain:
            relief += _fibres(window, look.grain, rng)
        shade(picture, blurred(relief, settings.camera.blur))
    return Leaf(window, picture, grain)


def _stains(patches: Plane, clouds: Plane, amount: float) -> Plane:
    """Damp leaves a wash, and a darker tide line where it stopped."""
    wet = patches + 0.1 * clouds - np.float32(2.1 - 2 * amount)
    inside, tide = np.maximum(wet, 0), ramp(clouds, -1.2, 1.8)
    return ramp(wet, -0.1, 0.04) * tide * (0.3 + 0.6 * np.exp(-9 * inside)) + ramp(wet + 0.2 * clouds, -0.7, 2) * 0.6


def _ruling(half: Window, writing: Writing, rng: np.random.Generator) -> Plane:
    """Dry-point lines under the undertext and down each side of its columns, and the dirt that they gather."""
    block = Block.ruled(half.leaf, writing)
    sides = np.concatenate([block.lefts - 0.3 * writing.height, block.lefts + block.line_length + 0.3 * writing.height])
    across = np.array([sides.min(), sides.max()]) + 1j * (block.baselines[:, None] + 0.08 * writing.height)
    down = sides[:, None] + 1j * np.array([-1, 1]) * abs(half.leaf)
    lines = np.vstack([across, down])
    lines += 1.5 * random_offsets(lines.size, rng).reshape(lines.shape)
    grooves = drawn(half, block.to_leaf(lines), filled=False)
    return 0.3 * grooves + 1.3 * blurred(grooves, 3)


def _folds(half: Window, clouds: Plane, patches: Plane, rng: np.random.Generator) -> Plane:
    """Creases, crinkles and cockles, as the change of brightness under a light from one side."""
    creases = []
    for start in half.scatter(1.3, 500, rng):
        heading = rng.uniform(0, 2 * np.pi) + np.cumsum(rng.normal(0, 0.06, rng.integers(10, 60)))
        creases.append(start + 14 * np.cumsum(np.exp(1j * (heading + rng.normal(0, 0.12, len(heading))))))
    ridges = blurred(drawn(half, creases, filled=False), 1.8) * ramp(clouds, -2, 1)
    crinkles = np.abs(fractal(half, 8, 32, rng, 0.9)) * ramp(patches, 0.9, -1.8)
    surface = 1.6 * ridges - 0.22 * crinkles + fractal(half, 32, 128, rng, 1.3)
    slope = cv2.filter2D(surface, -1, SIDE_LIGHT, borderType=cv2.BORDER_REPLICATE)
    return np.asarray(0.8 * slope - 0.15 * ridges, np.float32)


def _other_side(half: Window, writing: Writing, blur: float, rng: np.random.Generator) -> Plane:
    # The two sides' lines do not coincide.
    view = half.from_behind()
    view = Window(view.leaf, view.corner + 0.3 * writing.pitch * random_offsets(1, rng)[0], view.shape, view.step)
    inked = write(view, writing, rng)
    return blurred(inked.spread(inked.cover() * inked.load()), blur / half.step)[:, ::-1]


def _edges(picture: Plane, half: Window, look: Background, clouds: Plane, patches: Plane) -> None:
    """Grime towards the ragged edge of the leaf, and the backdrop beyond it."""
    reach = max(look.edges * min(EDGE_REACH, min(half.leaf.real, half.leaf.imag) / 12), 0.1)
    x = (half.corner.real + half.step * np.arange(half.shape[1])).astype(np.float32)
    y = (half.corner.imag + half.step * np.arange(half.shape[0])).astype(np.float32)
    across, down = np.minimum(x, half.leaf.real - x) / reach, np.minimum(y, half.leaf.imag - y) / reach
    if min(across.min(), down.min()) > 2:
        return
    # A soft minimum wears the corners round.
    inside = -0.2 * np.log(np.exp(-5 * across.clip(max=4)) + np.exp(-5 * down.clip(max=4))[:, None])
    nicks = np.square(ramp(clouds, 0.6, 3.6))
    inside += 0.1 * patches - 0.022 * clouds - 0.45 * nicks - 0.2
    grime = ramp(inside * np.exp(0.4 * clouds[::-1] - 0.4 * patches[::-1, ::-1]) + 0.06 * clouds, 0.8, -0.1)
    dye(picture, 0.45 * grime * grime + 0.5 * np.square(np.square(grime * grime)), look.edge_colour, look.colour)
    paint(picture, ramp(inside, 1.5 / reach, -1.5 / reach), look.backdrop_colour)


def _fibres(window: Window, amount: float, rng: np.random.Generator) -> Plane:
    """Pale scratches and loose fibres."""
    starts = window.scatter(60, 40, rng)
    bends = rng.normal(0, 0.2, (len(starts), 8)).cumsum(axis=1) + rng.uniform(0, 2 * np.pi, (len(starts), 1))
    steps = rng.gamma(2, 2, (len(starts), 1)) * np.exp(1j * bends)
    return drawn(window, starts[:, None] + steps.cumsum(axis=1), filled=False) * np.float32(0.04 * amount)


def _follicles(relief: Plane, window: Window, patches: Plane, amount: float, rng: np.random.Generator) -> None:
    """Pits where the hairs grew: short, aligned, and crowded in some parts of the skin."""
    pits = window.to_pixels(window.scatter(2500 * amount, 0, rng))
    crowded = patches[pits.imag.astype(int) // 2, pits.real.astype(int) // 2] > rng.normal(0.5, 0.8, len(pits))
    pits = pits[crowded]
    depths = rng.gamma(2, 0.035, len(pits)).astype(np.float32)
    lie = np.exp(2j * np.pi * rng.random())
    for offset in (0, lie, 2 * lie, 1j * lie, (1 + 1j) * lie):
        places = pits + offset
        relief[places.imag.astype(int) % window.shape[0], places.real.astype(int) % window.shape[1]] -= depths
