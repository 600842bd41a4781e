"""Rule a text block on the leaf and break words into its lines."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..scripts.glyphs import Lexicon
from ..settings import Writing
from .window import Points, Window, turn, within

GUTTER = 2.2
"""Between columns, in letter heights."""
SHORT_LINES = 0.03


@dataclass(frozen=True)
class Block:
    """The ruled lines of one layer. In its own frame the lines run along x and the leaf's centre is 0."""

    centre: complex
    direction: complex
    line_length: float
    lefts: NDArray[np.floating]
    baselines: NDArray[np.floating]

    @classmethod
    def ruled(cls, leaf: complex, writing: Writing) -> "Block":
        direction = turn(writing.angle)
        across, down = (leaf.real, leaf.imag) if abs(direction.real) >= abs(direction.imag) else (leaf.imag, leaf.real)
        across, down = across * (1 - 2 * writing.margin), down * (1 - 2 * writing.margin)
        gutter = GUTTER * writing.height
        # A small leaf has fewer columns rather than lines of two letters.
        columns = int(np.clip((across + gutter) // (6 * writing.height + gutter), 1, writing.columns))
        length = (across + gutter) / columns - gutter
        rows = max(0, int((down - writing.height) // writing.pitch)) + 1
        baselines = (np.arange(rows) - (rows - 1) / 2) * writing.pitch + writing.height / 2
        return cls(leaf / 2, direction, length, np.arange(columns) * (length + gutter) - across / 2, baselines)

    def to_leaf(self, points: Points) -> Points:
        return self.centre + points * self.direction

    def lines_in(self, window: Window, reach: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The column and row of each line that passes within `reach` of the window."""
        corners = (window.corners - self.centre) / self.direction
        rows = (self.baselines > corners.imag.min() - reach) & (self.baselines < corners.imag.max() + reach)
        columns = (self.lefts + self.line_length > corners.real.min() - reach) & (
            self.lefts < corners.real.max() + reach
        )
        column, row = np.nonzero(columns[:, None] & rows)
        return column, row


@dataclass(frozen=True)
class SetText:
    """Letters in reading order: their glyphs, lines, and the left ends of their baselines in the block's frame."""

    glyphs: NDArray[np.intp]
    lines: NDArray[np.intp]
    origins: Points
    counts: NDArray[np.intp]
    """How many letters were written before each."""


def set_text(window: Window, block: Block, lexicon: Lexicon, writing: Writing, rng: np.random.Generator) -> SetText:
    """Fill the lines that cross the window, and keep the letters that may show in it."""
    script = lexicon.script
    reach = 1.3 * lexicon.reach * writing.height * max(1, writing.stretch) + writing.stroke
    columns, rows = block.lines_in(window, reach)
    places = block.lefts[columns[::-1] if script.right_to_left else columns] + 1j * block.baselines[rows]
    if script.right_to_left:
        columns = len(block.lefts) - 1 - columns[::-1]
    glyphs, starts, ends, breaks = _running_text(lexicon, writing, (len(rows) + 1) * block.line_length, rng)

    bounds = [0]
    for length in block.line_length * np.minimum(1, 0.3 + 0.7 * rng.random(len(rows)) / SHORT_LINES):
        first = bounds[-1]
        fitting = int(ends.searchsorted(starts[min(first, len(starts) - 1)] + length + 0.3 * writing.height))
        whole_words = int(breaks[breaks.searchsorted(fitting, "right") - 1])
        # Scribes divide a word rather than leave a gap, unless its letters are joined.
        divide = whole_words <= first or (not script.joined and fitting - whole_words > 2)
        bounds.append(min(len(glyphs), max(fitting, first + 1) if divide else whole_words))
    line = np.repeat(np.arange(len(rows)), np.diff(bounds))
    line_starts = starts[np.array(bounds)[line]]
    count = len(line)
    x = block.line_length - (ends[:count] - line_starts) if script.right_to_left else starts[:count] - line_starts
    x += (0.12 * writing.unsteadiness * writing.height * rng.standard_normal(len(rows)))[line]
    origins = places[line] + x

    middles = block.to_leaf(origins + (ends[:count] - starts[:count]) / 2 - 0.5j * writing.height)
    inset = writing.margin * min(window.leaf.real, window.leaf.imag) / 2
    kept = np.flatnonzero(window.sees(middles, reach) & within(middles, window.leaf, inset))
    numbers = columns * len(block.baselines) + rows
    return SetText(glyphs[kept], numbers[line[kept]], origins[kept], kept)


def _running_text(
    lexicon: Lexicon, writing: Writing, length: float, rng: np.random.Generator
) -> tuple[NDArray[np.intp], NDArray[np.float64], NDArray[np.float64], NDArray[np.intp]]:
    """One endless line of at least `length`: its glyphs, where each starts and ends, and where it may be broken."""
    joined = lexicon.script.joined
    word_space = max(writing.word_space, 0.45) if joined else writing.word_space
    advances = lexicon.advances * writing.stretch
    # Twice the usual need, against a run of short words.
    count = int(2 * length / (lexicon.mean_word * writing.stretch * writing.height)) + 8
    words = lexicon.passage(count, rng)
    glyphs = lexicon.spelling[lexicon.words.gather(words)[0]]
    word_ends = np.cumsum(lexicon.words.lengths[words])
    widths = advances[glyphs]
    gaps = np.zeros(len(glyphs))
    if not joined:
        gaps += writing.letter_space + 0.035 * writing.unsteadiness * rng.standard_normal(len(glyphs))
        gaps = np.maximum(gaps, -0.4 * widths)
    gaps[word_ends - 1] += word_space * rng.uniform(0.6, 1.4, count)
    starts = (np.cumsum(widths + gaps) - widths - gaps) * writing.height
    ends = np.maximum.accumulate(starts + widths * writing.height)
    return glyphs, starts, ends, np.concatenate([[0], word_ends]) if word_space else np.arange(len(glyphs) + 1)
