"""Numbered masks, each of which depends only on the settings, the seed, its series and its index."""

from dataclasses import dataclass

from ..core.errors import LacunarError
from ..core.pixels import Mask
from ..core.seeds import generator
from ..core.settings import check_ranges, one_of, ranged
from .coverage import Shape, spread
from .kinds import KINDS, PAPER_KINDS, draw_kinds, kind_table
from .morphology import FOOTPRINT


@dataclass(frozen=True)
class MaskSettings:
    kinds: tuple[str, ...] = one_of(PAPER_KINDS, KINDS)
    coverage: tuple[float, float] | None = ranged(None, 0, 0.999)  # None: each kind's usual range
    seeds: int = ranged(1, 1, 10_000)  # walkers in one random walk
    footprint: tuple[int, int] = ranged(FOOTPRINT, 1, 99)  # rows and columns of rw-dil's dilation

    def __post_init__(self) -> None:
        check_ranges(self)
        if not self.kinds or len(set(self.kinds)) < len(self.kinds):
            raise LacunarError(f"kinds is {list(self.kinds)}, but must name at least one kind, and each only once.")
        if self.coverage and self.coverage[0] > self.coverage[1]:
            raise LacunarError(f"coverage is {list(self.coverage)}, but must give the lower share first.")


def numbered(shape: Shape, index: int, settings: MaskSettings, seed: int, series: str = "") -> dict[str, Mask]:
    """Suite `index` of a series, by kind. The first n suites spread evenly over the coverage range, whatever n is."""
    position = spread(index, generator(seed, "coverage", series).random())
    table = kind_table(settings.seeds, settings.footprint)
    rng = generator(seed, "masks", series, index)
    return draw_kinds(table, settings.kinds, shape, rng, position, settings.coverage)
