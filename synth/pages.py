"""Palimpsest pages and training patches: the four steps, in order."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from ..core.dataset import SPLITS, Letter
from ..core.errors import LacunarError
from ..core.pixels import Mask
from ..core.seeds import generator
from ..core.settings import lookup
from .presets import resolved
from .settings import Settings
from .steps.background import background
from .steps.colouring import photograph
from .steps.damage import Damage
from .steps.noise import noise
from .steps.overtext import overtext
from .steps.undertext import Remains, undertext
from .steps.window import Window
from .variety import for_one_sample

OUTSIDE_TEXT = 0.1
"""The share of patches that are cut from anywhere on the leaf; the rest come from within the margins."""


@dataclass(frozen=True, eq=False)
class Page:
    """A palimpsest and what lies under it. `image` equals `truth` wherever `mask` is False."""

    image: NDArray[np.uint8]
    truth: NDArray[np.uint8]
    mask: Mask
    """The overtext with its halo and blur, and the noise."""
    overtext: Mask
    """The core of the mask: overtext, specks, blots and holes, without halo or offset."""
    settings: Settings
    """As drawn for this sample."""
    _remains: Remains

    @cached_property
    def ink(self) -> Mask:
        """The undertext's surviving ink, hidden or not."""
        return self._remains.ink()

    @cached_property
    def letters(self) -> list[Letter]:
        return self._remains.letters(self.ink, self.mask)


def palimpsest(
    seed: int = 0,
    size: tuple[int, int] | None = None,
    settings: Settings | str = "sgp",
    *,
    split: str = "test",
    index: int = 0,
) -> Page:
    """The page that a data set with this seed has at `index` within `split`. `size` is width, height."""
    return _render(*_whole_leaf(seed, size, settings, split, index))


def palimpsest_steps(
    seed: int = 0,
    size: tuple[int, int] | None = None,
    settings: Settings | str = "sgp",
    *,
    split: str = "test",
    index: int = 0,
) -> list[NDArray[np.uint8]]:
    """The same page after each step: background, undertext (its truth), overtext, and noise (its image)."""
    between: list[NDArray[np.uint8]] = []
    page = _render(*_whole_leaf(seed, size, settings, split, index), between)
    return [between[0], page.truth, between[1], page.image]


def palimpsest_patch(
    settings: Settings | str = "sgp", seed: int = 0, index: int = 0, size: int = 512, *, split: str = "train"
) -> Page:
    """A square of a leaf that is in no data set. Only the square is drawn, so small ones cost little."""
    if size < 16:
        raise LacunarError(f"A patch of {size} pixels is too small; use at least 16.")
    rng = generator(seed, "palimpsest stream", split, index)
    settings = for_one_sample(resolved(settings), rng)
    leaf = np.maximum(settings.size, size)
    slack = leaf - size
    inset = 0 if rng.random() < OUTSIDE_TEXT else np.minimum(settings.undertext.margin * leaf, slack / 2)
    corner = np.round(inset + (slack - 2 * inset) * rng.random(2))
    return _render(Window(complex(*leaf), complex(*corner), (size, size)), settings, rng)


def _whole_leaf(
    seed: int, size: tuple[int, int] | None, settings: Settings | str, split: str, index: int
) -> tuple[Window, Settings, np.random.Generator]:
    settings = resolved(settings)
    if size is not None:
        settings = replace(settings, size=tuple(size))
    lookup(dict.fromkeys(SPLITS), split, "split")
    rng = generator(seed, "palimpsest page", split, index)
    width, height = settings.size
    return Window(complex(width, height), 0j, (height, width)), for_one_sample(settings, rng), rng


def _render(
    window: Window, settings: Settings, rng: np.random.Generator, between: list[NDArray[np.uint8]] | None = None
) -> Page:
    """`between`, if given, receives the pictures after the first and third steps."""
    # A generator for each step, so that tuning one leaves the others as they were.
    seed = int(rng.integers(2**62))
    leaf = background(window, settings, generator(seed, "background"))
    photo = partial(photograph, leaf.picture, settings.camera, seed)
    if between is not None:
        between.append(photo())
    remains = undertext(leaf, settings, generator(seed, "undertext"))
    truth, damage = photo(), Damage(leaf)
    opacity = overtext(damage, settings, generator(seed, "overtext"))
    if between is not None:
        between.append(damage.over(truth, photo()))
    noise(damage, opacity, settings, generator(seed, "noise"))
    return Page(damage.over(truth, photo()), truth, damage.mask, damage.core, settings, remains)
