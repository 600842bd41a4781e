"""The table of mask kinds, and the ways to draw from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..core.pixels import Mask
from ..core.seeds import generator
from ..core.settings import lookup
from .coverage import Shape
from .craquelure import craquelure
from .flaking import flaking
from .free_form import boxes, strokes
from .morphology import FOOTPRINT, dilate, medial_axis, skeleton
from .scratches import scratches
from .walk import random_walk

PAPER_KINDS = ("rw", "rw-sk", "rw-mat", "rw-dil")


@dataclass(frozen=True)
class Base:
    """A kind that is drawn from nothing, at the coverage asked for."""

    draw: Callable[[Shape, float, np.random.Generator], Mask]
    usual_coverage: tuple[float, float]


@dataclass(frozen=True)
class Derived:
    """A kind that is made from another's mask. A coverage asked of it is that of its base."""

    base: str
    derive: Callable[[Mask, np.random.Generator], Mask]


def kind_table(seeds: int = 1, footprint: tuple[int, int] = FOOTPRINT) -> dict[str, Base | Derived]:
    return {
        # Centred on the mural paper's mean of 28.42 %, and under its 60 %.
        "rw": Base(partial(random_walk, seeds=seeds), (0.01, 0.5584)),
        "rw-sk": Derived("rw", lambda walk, rng: skeleton(walk)),
        "rw-mat": Derived("rw", medial_axis),
        "rw-dil": Derived("rw", lambda walk, rng: _never_full(dilate(walk, footprint), walk)),
        "craquelure": Base(craquelure, (0.03, 0.17)),
        "flaking": Base(flaking, (0.03, 0.37)),
        "scratches": Base(scratches, (0.01, 0.11)),
        "strokes": Base(strokes, (0.1, 0.5)),
        "boxes": Base(boxes, (0.1, 0.5)),
    }


KINDS = kind_table()


def make(kind: str, shape: Shape, rng: np.random.Generator | int | None = None, coverage: float | None = None) -> Mask:
    """One mask of (rows, columns), never empty or full. `coverage` is by default random in its usual range."""
    return suite(shape, rng, coverage, kinds=[kind])[kind]


def suite(
    shape: Shape,
    rng: np.random.Generator | int | None = None,
    coverage: float | None = None,
    *,
    kinds: Sequence[str] = PAPER_KINDS,
) -> dict[str, Mask]:
    """Masks by kind. Derivatives share one base mask, and no mask depends on which other kinds are asked for."""
    rng = np.random.default_rng(rng)
    return draw_kinds(KINDS, kinds, shape, rng, rng.random(), None if coverage is None else (coverage, coverage))


def draw_kinds(
    table: dict[str, Base | Derived],
    kinds: Sequence[str],
    shape: Shape,
    rng: np.random.Generator,
    position: float,
    coverage: tuple[float, float] | None,
) -> dict[str, Mask]:
    """Masks whose bases lie at `position` (0-1) in the range `coverage`, or else in their usual one."""
    seed = int(rng.integers(2**63))
    drawn: dict[str, Mask] = {}
    for name in dict.fromkeys(step for wanted in kinds for step in _lineage(table, wanted)):
        kind, own_rng = table[name], generator(seed, name)
        if isinstance(kind, Derived):
            drawn[name] = kind.derive(drawn[kind.base], own_rng)
        else:
            low, high = coverage or kind.usual_coverage
            drawn[name] = kind.draw(shape, low + position * (high - low), own_rng)
    return {name: drawn[name] for name in kinds}


def _lineage(table: dict[str, Base | Derived], name: str) -> list[str]:
    """The kind, after those that it derives from."""
    kind = lookup(table, name, "mask kind")
    return [*_lineage(table, kind.base), name] if isinstance(kind, Derived) else [name]


def _never_full(grown: Mask, base: Mask) -> Mask:
    """Give back one of the base's intact pixels, if growing it left none."""
    if grown.all():
        grown.flat[base.argmin()] = False
    return grown
