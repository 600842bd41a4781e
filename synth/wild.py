"""The `wild` preset's draws: wide enough that a real page is just one more sample."""

from collections.abc import Sequence
from math import exp, log
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .presets import ANY_SCRIPT, PRESETS
from .scripts.cursive import X_HEIGHT
from .scripts.table import FONTS, PEN_HANDS
from .settings import Colour, Settings, Writing

Choice = TypeVar("Choice")
Values = dict[str, Any]
BOOK_SCRIPTS = tuple(FONTS)


class Dice:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def scale(self, low: float, high: float) -> float:
        """Uniform in the logarithm."""
        return exp(self.between(log(low), log(high)))

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def maybe(self, probability: float, low: float, high: float) -> float:
        return self.between(low, high) if self.chance(probability) else 0.0

    def pick(self, options: Sequence[Choice]) -> Choice:
        return options[int(self.rng.random() * len(options))]


def wild_parts(settings: Settings, rng: np.random.Generator) -> dict[str, Values]:
    """New values for the fields of each part of the settings."""
    dice = Dice(rng)
    palette = dice.pick(("grey",) * 7 + ("daylight",) * 6 + ("two-band",) * 4 + ("any",) * 3)
    colours = _colours(palette, dice)
    stroke = dice.scale(1.8, 14)
    under = _hand(settings.undertext, PRESETS["wild"].undertext, stroke, 0.5, dice)
    over_stroke = min(max(stroke * dice.scale(0.8, 2.2), 3), 18) if dice.chance(0.55) else dice.scale(3.5, 16)
    over = _hand(settings.overtext, PRESETS["wild"].overtext, over_stroke, 0.35, dice)
    over["pitch"] = min(1000, over["pitch"] * dice.scale(0.9, 1.45))
    under["angle"] = dice.pick((0, 0, 0, 0, 0, 90, -90, 180)) + dice.between(-4, 4)
    crossing = dice.pick((90, 90, -90, -90, 0, 0, 180, dice.between(-90, 90)))
    over["angle"] = (under["angle"] + crossing + dice.between(-3, 3)) % 360
    erased = dice.chance(0.4)
    under |= {
        "fading": dice.between(0.1, 0.6) if erased else dice.between(0, 0.25),
        "scraping": dice.scale(0.02, 0.3) if erased else 0.0,
        "graininess": dice.scale(0.05, 0.25) if erased else dice.scale(0.02, 0.14),
        "bleed": dice.maybe(0.6, 0.1, 0.7),
    }
    over |= {
        "flecks": dice.maybe(0.4, 0.1, 0.6),
        "halo": dice.between(1, 3.5),
        "halo_strength": dice.between(0.3, 0.7) if palette == "two-band" else dice.maybe(0.7, 0.03, 0.3),
    }
    background = {
        "mottling": dice.scale(0.12, 2.2),
        "grain": dice.scale(0.2, 2.5),
        "follicles": dice.maybe(0.3, 0.2, 2),
        "ruling": dice.maybe(0.25, 0.3, 2),
        "stains": dice.maybe(0.45, 0.2, 1),
        "folds": dice.maybe(0.35, 0.3, 2.5),
        "edges": dice.maybe(0.6, 0.3, 1.5),
        "uneven_light": dice.scale(0.01, 0.15),
        "show_through": dice.scale(0.04, 0.4) if dice.chance(0.45) else 0.0,
        "show_through_blur": max(1.0, stroke**0.5 * dice.scale(0.6, 2.2)),
        "show_through_of": dice.pick(("undertext", "undertext", "undertext", "overtext")),
    }
    if background["show_through_of"] == "overtext":
        background["show_through"] *= 0.35
    noise = dice.scale(0.4, 6)
    return {
        "background": background | colours["background"],
        "undertext": under | colours["undertext"],
        "overtext": over | colours["overtext"],
        "noise": {
            "specks": dice.maybe(0.5, 10, 250),
            "blots": dice.maybe(0.3, 1, 12),
            "holes": dice.maybe(0.1, 0.3, 3),
            "offset": dice.maybe(0.12, 0.03, 0.2),
        },
        "camera": {
            "blur": min(dice.scale(0.45, 1.9), 0.5 + 0.35 * stroke),
            "noise": noise,
            "colour_noise": 0.0 if palette == "grey" else noise * dice.between(0.1, 0.8),
            "jpeg": round(dice.maybe(0.35, 45, 95)),
        },
    }


def _hand(given: Writing, preset: Writing, stroke: float, cursive_share: float, dice: Dice) -> Values:
    """A script, and a pen and proportions that suit it and whatever size the user has fixed."""
    script = given.script
    if script == ANY_SCRIPT:
        script = (
            "cursive" if dice.chance(cursive_share) else "strokes" if dice.chance(0.22) else dice.pick(BOOK_SCRIPTS)
        )
    free = script in PEN_HANDS
    if given.stroke != preset.stroke:
        stroke = given.stroke
    height = min(max(stroke * (dice.scale(3.2, 10) if free else dice.scale(4.5, 9)), 15), 80 if free else 100)
    if script == "cursive":
        height /= X_HEIGHT
    if given.height != preset.height:
        height, stroke = given.height, min(max(stroke * given.height / height, 1), 60)
    hand = {
        "script": script,
        "height": height,
        "stroke": stroke,
        "columns": dice.pick((1, 1, 1, 2)),
        "margin": dice.between(0.03, 0.08),
        "nib_angle": dice.between(-10, 60),
        "tremor": dice.scale(0.2, 2),
        "outline": dice.between(0, 0.8),
        "running_dry": dice.between(0.05, 0.5),
        "roughness": min(dice.scale(0.08, 0.7), 0.12 * stroke),
        "pitch": min(1000, height * (dice.between(1.6, 2.9) if free else dice.between(1.35, 2.5))),
    }
    if free:
        return hand | {
            "letter_space": dice.between(-0.1, 0.4),
            "word_space": dice.between(0.35, 1),
            "hairline": dice.between(0.25, 1),
            "stretch": dice.scale(0.75, 1.7),
            "slant": dice.between(15, 48) if dice.chance(0.7) else dice.between(-15, 15),
            "unsteadiness": dice.between(1, 2.8),
            "pressure": dice.between(0.08, 0.32),
            "taper": dice.between(0.2, 1),
        }
    return hand | {
        "letter_space": dice.between(0, 0.3),
        "word_space": dice.maybe(0.6, 0.25, 0.7),
        "hairline": dice.between(0.2, 0.8),
        "stretch": dice.scale(0.8, 1.25),
        "slant": dice.between(-6, 20),
        "unsteadiness": dice.between(0.7, 2.2),
        "pressure": dice.between(0.05, 0.22),
        "taper": dice.maybe(0.4, 0.1, 0.8),
    }


def _colours(palette: str, dice: Dice) -> dict[str, Values]:
    """Inks are drawn as optical densities, each a strength times a hue, so they darken any ground."""

    def hue(warmth: float) -> NDArray[np.float64]:
        """Density in R, G and B. Warm inks let red through."""
        if palette == "grey":
            return np.ones(3)
        if palette == "two-band":
            return np.array([1 - warmth, 1, 1])
        tint = dice.rng.normal(0, 0.3 if palette == "any" else 0.03, 3)
        return (1 + warmth * np.array([-0.5, 0, 0.6]) + tint).clip(0.05)

    ground = dice.between(170, 250) if dice.chance(0.8) else dice.between(95, 170)
    if palette == "two-band":
        ground = ground * np.array([dice.between(0.86, 1.04), 1, 1])
    else:
        ground = ground * np.exp(-dice.between(0.02, 0.35) * (hue(1) - hue(1).min()).clip(0))
    over_density = dice.between(1.3, 3.2) if dice.chance(0.75) else dice.between(0.7, 1.3)
    if palette == "two-band":
        under = dice.scale(0.35, 1.6) * hue(dice.between(0.75, 1.02))
        halo = np.array([-0.04, 0.08, 0.08]) * dice.between(0.3, 1.3)
    else:
        # Now and then the lower ink is as dark as the upper, as on a page that was never erased.
        weaker = dice.scale(0.16, 0.55 * over_density) if dice.chance(0.5) else over_density * dice.between(0.2, 0.55)
        under = (dice.between(1, 3) if dice.chance(0.1) else weaker) * hue(dice.between(-0.2, 1))
        halo = -dice.between(-0.08, 0.35) * hue(0.8)

    def darkened(density: NDArray[np.float64]) -> Colour:
        red, green, blue = (ground * np.exp(-density)).clip(1, 255).round().astype(int).tolist()
        return red, green, blue

    mottle = hue(1) - hue(0)
    return {
        "background": {
            "colour": darkened(np.zeros(3)),
            "mottle_colour": darkened(0.06 * mottle + (0.04 if palette == "two-band" else 0.02)),
            "stain_colour": darkened(dice.scale(0.12, 0.7) * hue(dice.between(0.2, 0.8))),
            "edge_colour": darkened(dice.between(0.3, 1.4) * hue(0.4)),
            "backdrop_colour": darkened(np.full(3, dice.pick((3.0, 2.0, 1.0, -0.2)))),
        },
        "undertext": {"colour": darkened(under)},
        "overtext": {
            "colour": darkened(over_density * hue(dice.between(0, 0.1 if palette == "two-band" else 0.5))),
            "halo_colour": darkened(-halo),
        },
    }
