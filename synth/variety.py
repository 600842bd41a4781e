"""How one sample differs from the next."""

from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np

from .presets import PRESETS
from .settings import Settings, Writing
from .wild import wild_parts

Part = TypeVar("Part")


def for_one_sample(settings: Settings, rng: np.random.Generator) -> Settings:
    """The settings of one leaf, drawn around these as `settings.variety` says."""
    if settings.variety == "wild":
        parts = {name: _held(getattr(settings, name), name, drawn) for name, drawn in wild_parts(settings, rng).items()}
        return replace(settings, **parts)
    if settings.variety == "manuscript":
        return replace(
            settings,
            background=_scaled(settings.background, rng, mottling=0.2, follicles=0.6, stains=0.4, show_through=0.3),
            undertext=_scaled(_another_day(settings.undertext, 1, rng), rng, fading=0.2, scraping=0.25),
            overtext=_scaled(_another_day(settings.overtext, 3, rng), rng, flecks=0.2),
        )
    return settings


def _held(given: Part, name: str, drawn: dict[str, Any]) -> Part:
    """What was drawn, but for the fields that the user has changed from the preset."""
    preset = getattr(PRESETS["wild"], name)
    free = {key: value for key, value in drawn.items() if getattr(given, key) == getattr(preset, key)}
    part: Any = given
    return replace(part, **free)


def _another_day(writing: Writing, spread: float, rng: np.random.Generator) -> Writing:
    """The same scribe with a freshly cut pen, on a leaf ruled a little differently."""
    askew = float(np.clip(writing.angle + rng.normal(0, 0.5), -360, 360))
    changes = {"height": 0.015, "pitch": 0.025, "stroke": 0.035, "margin": 0.08}
    return _scaled(replace(writing, angle=askew), rng, **{key: spread * value for key, value in changes.items()})


def _scaled(part: Part, rng: np.random.Generator, **spreads: float) -> Part:
    """Each named field times a random factor near 1, kept within its range."""
    current: Any = part
    changes = {}
    for field in fields(current):
        if field.name in spreads:
            low, high = field.metadata["range"]
            factor = np.exp(spreads[field.name] * rng.uniform(-1.7, 1.7))
            changes[field.name] = float(min(max(getattr(part, field.name) * factor, low), high))
    return replace(current, **changes)
