"""Which picture goes into which split, where it is cut, and what its samples are called."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, islice

import numpy as np

from ...core.dataset import Split, split_sizes
from ...core.errors import LacunarError
from ...core.pairing import name_key
from ...core.seeds import generator
from .settings import MuralSettings
from .sources import Source, look_alikes, note_names

LONGEST_STEM = 50  # characters, which stay within a file name's 255 bytes in any script


@dataclass(frozen=True)
class Piece:
    """A window of a picture, which gets one suite of masks and so one sample of each kind."""

    stem: str
    number: int  # within its picture
    index: int  # within its split
    top: int
    left: int
    shape: tuple[int, int]

    def name(self, kind: str) -> str:
        # The number comes last so that no name is another's with a suffix, as `rw-sk` is of `rw`.
        return f"{self.stem}_{kind}_{self.number:02d}"


@dataclass(frozen=True)
class Job:
    source: Source
    split: Split
    pieces: tuple[Piece, ...]


def crop_starts(length: int, crop: int) -> list[int]:
    """The fewest crops that cover `length`, with their overlap shared evenly."""
    return np.rint(np.linspace(0, length - crop, math.ceil(length / crop))).astype(int).tolist()


def plan(sources: Sequence[Source], settings: MuralSettings, seed: int) -> list[Job]:
    groups = look_alikes(sources)
    alike = [" ~ ".join(source.name for source in group) for group in groups if len(group) > 1]
    note_names("Kept in one split, as they look alike", alike)
    if len(groups) < (wanted := np.count_nonzero(settings.split)):
        raise LacunarError(
            f"{sources[0].path.parent} has {len(groups)} distinct usable pictures, too few for {wanted} splits; "
            "add some, or use a split such as --split 0/0/100."
        )
    shuffled = iter(sorted(groups, key=lambda group: generator(seed, "mural split", name_key(group[0].name)).random()))
    stems = _file_stems(sources)
    jobs = []
    for split, size in split_sizes(len(groups), settings.split).items():
        indices = count()
        for source in (source for group in islice(shuffled, size) for source in group):
            windows = enumerate(_windows(source, split, settings))
            pieces = tuple(Piece(stems[source.name], number, next(indices), *window) for number, window in windows)
            jobs.append(Job(source, split, pieces))
    return jobs


def _windows(source: Source, split: Split, settings: MuralSettings) -> list[tuple[int, int, tuple[int, int]]]:
    if split == "test":
        return [(0, 0, source.header.shape)] * settings.suites_per_test_picture
    tops, lefts = (crop_starts(length, settings.crop) for length in source.header.shape)
    shape = (settings.crop, settings.crop)
    return [(top, left, shape) for top in tops for left in lefts for _ in range(settings.suites_per_crop)]


def _file_stems(sources: Sequence[Source]) -> dict[str, str]:
    """Each source's name as a plain file name, unique even where letter case is ignored."""
    stems, taken = {}, set()
    for source in sources:
        plain = re.sub(r"\W+", "-", source.name).strip("-")[-LONGEST_STEM:] or "picture"
        options = (plain if number == 1 else f"{plain}-{number}" for number in count(1))
        stems[source.name] = next(stem for stem in options if name_key(stem) not in taken)
        taken.add(name_key(stems[source.name]))
    return stems
