"""What every source of letters provides, and the flat arrays that a page is set from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ...core.errors import LacunarError
from .tracing import Stroke, resampled

POINT_SPACING = 0.08


@dataclass(frozen=True, eq=False)
class Glyph:
    """One form of a letter. Lengths are in letter heights, x rightwards and y downwards from the baseline."""

    char: str
    form: str
    strokes: list[Stroke]
    advance: float


class Script(Protocol):
    """A font, a folder of letter images or a built-in hand."""

    alphabet: Sequence[str]
    right_to_left: bool
    joined: bool
    """Letters touch their neighbours, so they are neither spaced out nor moved one by one."""
    keeps_outline: bool
    """The letters already carry a pen's thick and thin."""

    def require(self, letters: Sequence[str]) -> None:
        """Stop unless the script can write all of these."""
        ...

    def spell(self, word: Sequence[str], rng: np.random.Generator) -> list[Glyph]:
        """The glyphs of a word, in reading order."""
        ...


def require_letters(word: Iterable[str], known: Iterable[str], source: object) -> None:
    """Stop on letters that the source cannot write."""
    missing = sorted(set(word).difference(known))
    if missing:
        names = ", ".join(" ".join(f"U+{ord(char):04X}" for char in letter) + f" ({letter})" for letter in missing[:12])
        more = f" and {len(missing) - 12} more" if len(missing) > 12 else ""
        raise LacunarError(
            f"{source} lacks {names}{more}. Take them out of the text, or choose a script that has them."
        )


@dataclass(frozen=True)
class Runs:
    """Consecutive runs of unequal length in one flat array."""

    starts: NDArray[np.intp]
    lengths: NDArray[np.intp]

    @classmethod
    def of(cls, lengths: Sequence[int]) -> "Runs":
        sizes = np.array(lengths, np.intp)
        return cls(np.cumsum(sizes) - sizes, sizes)

    def gather(self, chosen: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The flat positions of the chosen runs' items, and for each item which of `chosen` it belongs to."""
        lengths = self.lengths[chosen]
        owner = np.repeat(np.arange(len(chosen)), lengths)
        return np.arange(len(owner)) + (self.starts[chosen] - np.cumsum(lengths) + lengths)[owner], owner


class Lexicon:
    """Words spelled in a script, flattened so that a page is set without a loop over its letters."""

    def __init__(self, script: Script, words: Sequence[Sequence[str]], *, in_order: bool) -> None:
        rng = np.random.default_rng(0)
        distinct = {word: script.spell(word, rng) for word in dict.fromkeys(words)}
        spelled = [distinct[word] for word in words]
        self.script = script
        self.in_order = in_order
        self.glyphs = list(dict.fromkeys(glyph for word in spelled for glyph in word))
        number = {glyph: index for index, glyph in enumerate(self.glyphs)}
        self.words = Runs.of([len(word) for word in spelled])
        self.spelling = np.array([number[glyph] for word in spelled for glyph in word], np.intp)
        self.advances = np.array([glyph.advance for glyph in self.glyphs])

        strokes = [resampled(stroke, POINT_SPACING) for glyph in self.glyphs for stroke in glyph.strokes]
        self.glyph_strokes = Runs.of([len(glyph.strokes) for glyph in self.glyphs])
        self.stroke_points = Runs.of([len(stroke) for stroke in strokes])
        points = np.concatenate(strokes)
        self.points = points[:, 0] + 1j * points[:, 1]
        self.half_widths = points[:, 2]
        self.usual_half_width = float(np.median(self.half_widths))
        self.from_start = np.concatenate([np.arange(len(stroke)) for stroke in strokes]) * POINT_SPACING
        self.from_end = np.concatenate([np.arange(len(stroke))[::-1] for stroke in strokes]) * POINT_SPACING
        self.reach = float(np.abs(self.points).max())
        self.mean_word = float(self.advances[self.spelling].sum() / len(words))

    def passage(self, count: int, rng: np.random.Generator) -> NDArray[np.intp]:
        """Which words come next: a text runs on from a random place, made-up words come in any order."""
        size = len(self.words.starts)
        return (rng.integers(size) + np.arange(count)) % size if self.in_order else rng.integers(size, size=count)
