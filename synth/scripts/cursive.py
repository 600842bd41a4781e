"""Two hands that need no font: a joined Latin cursive, and free pen strokes."""

from collections.abc import Sequence

import numpy as np

from .glyphs import Glyph, require_letters
from .tracing import Stroke

# Points that the pen passes through, in tenths of the x-height, y upwards. A bar lifts the pen, and a repeated
# point makes a cusp. Each letter comes in at (0, 3) and leaves at that height, so any two join.
LETTERS = {
    "a": "0,3 3,8 8,10 8,10 3,8 2,2 5,0 9,6 9,10 9,10 9,2 11,0 14,3",
    "b": "0,3 5,12 6,20 4,22 2,16 2,3 5,0 8,4 7,9 7,9 9,5 12,3",
    "c": "0,3 3,8 7,10 8,8 8,8 6,10 3,7 3,2 6,0 10,3",
    "d": "0,3 3,8 8,10 8,10 3,8 2,2 5,0 9,7 10,20 10,20 9,3 11,0 14,3",
    "e": "0,3 4,5 6,9 4,10 2,6 3,1 6,0 9,3",
    "f": "0,3 5,12 6,20 4,22 3,12 2,-6 3,-11 5,-7 3,1 3,1 6,1 9,3",
    "g": "0,3 3,8 8,10 8,10 3,8 2,2 5,0 9,6 9,10 9,10 9,-5 6,-12 4,-9 8,-2 13,3",
    "h": "0,3 5,12 6,20 4,22 3,14 3,0 3,0 5,7 8,10 10,7 10,2 12,0 14,3",
    "i": "0,3 2,6 4,10 4,10 3,2 5,0 8,3 | 4,15 5,16",
    "j": "0,3 2,6 4,10 4,10 4,-5 1,-12 -1,-9 3,-2 8,3 | 4,15 5,16",
    "k": "0,3 5,12 6,20 4,22 3,14 3,0 3,0 5,8 9,10 9,7 5,5 5,5 8,2 10,0 13,3",
    "l": "0,3 5,12 6,20 4,22 2,15 3,3 5,0 8,3",
    "m": "0,3 2,8 4,10 5,7 5,0 5,0 7,8 10,10 11,7 11,0 11,0 13,8 16,10 17,7 17,2 19,0 21,3",
    "n": "0,3 2,8 4,10 5,7 5,0 5,0 7,8 10,10 11,7 11,2 13,0 15,3",
    "o": "0,3 3,8 6,10 6,10 3,7 2,2 5,0 8,4 8,9 6,10 7,7 10,4 12,3",
    "p": "0,3 2,6 4,12 4,12 3,-11 3,-11 4,4 8,10 10,6 8,1 5,1 5,1 10,0 13,3",
    "q": "0,3 3,8 8,10 8,10 3,8 2,2 5,0 9,6 9,10 9,10 8,-11 8,-11 10,-2 13,3",
    "r": "0,3 2,7 3,11 3,11 5,9 8,9 8,9 7,3 9,0 12,3",
    "s": "0,3 3,7 5,11 5,11 7,5 6,1 2,1 2,1 7,0 11,3",
    "t": "0,3 3,8 4,18 4,18 3,3 5,0 9,3 | -1,12 5,13 12,13",
    "u": "0,3 2,6 3,10 3,10 3,2 5,0 8,4 9,10 9,10 9,2 11,0 14,3",
    "v": "0,3 2,8 4,10 5,6 6,0 9,4 10,10 10,10 11,5 13,3",
    "w": "0,3 2,6 3,10 3,10 3,2 5,0 8,4 9,10 9,10 9,2 12,0 15,5 14,10 14,10 16,5 18,3",
    "x": "0,3 2,8 4,10 6,5 8,0 12,3 | 10,10 6,5 2,0",
    "y": "0,3 2,8 3,10 3,10 3,2 5,0 8,4 9,10 9,10 9,-5 6,-12 4,-9 8,-2 13,3",
    "z": "0,3 2,8 5,10 7,7 4,1 4,1 7,-1 6,-9 3,-12 2,-8 6,-2 11,3",
}
JOIN_HEIGHT = 0.3
X_HEIGHT = 0.7
HALF_WIDTH = 0.06


class Cursive:
    """Joined Latin minuscules, each in several variants."""

    right_to_left, joined, keeps_outline = False, True, False

    def __init__(self) -> None:
        rng = np.random.default_rng(0)
        self.alphabet: Sequence[str] = "etaoinsrhldcumfpgwybvkxjqz"
        self._variants = {char: [_variant(char, rng) for _ in range(8)] for char in LETTERS}

    def require(self, letters: Sequence[str]) -> None:
        require_letters(letters, LETTERS, "The cursive script")

    def spell(self, word: Sequence[str], rng: np.random.Generator) -> list[Glyph]:
        return [self._variants[char][int(rng.random() * 8)] for char in word]


class FreeStrokes:
    """Hooks, loops, bars and flourishes of no alphabet, named by private-use code points."""

    right_to_left, joined, keeps_outline = False, False, False

    def __init__(self) -> None:
        rng = np.random.default_rng(0)
        self.alphabet: Sequence[str] = [chr(0xE000 + index) for index in range(600)]
        self._glyphs = {char: _flourish(char, rng) for char in self.alphabet}

    def require(self, letters: Sequence[str]) -> None:
        require_letters(letters, self.alphabet, "The strokes script")

    def spell(self, word: Sequence[str], rng: np.random.Generator) -> list[Glyph]:
        return [self._glyphs[char] for char in word]


def _variant(char: str, rng: np.random.Generator) -> Glyph:
    paths = [np.array([p.split(",") for p in path.split()], float) / 10 for path in LETTERS[char].split("|")]
    width, body, extenders = rng.uniform(0.8, 1.3), rng.uniform(0.75, 1.1), rng.uniform(0.8, 1.5)
    strokes = []
    for path in paths:
        x, y = path.T
        inside = y.clip(0, 1)
        moved = np.column_stack([x * width, (JOIN_HEIGHT - inside) * body - (y - inside) * extenders])
        _, same = np.unique(path, axis=0, return_inverse=True)
        moved[1:-1] += rng.normal(0, 0.05, moved.shape)[same][1:-1]
        strokes.append(_spline(moved * X_HEIGHT))
    return Glyph(char, "", strokes, paths[0][-1, 0] * width * X_HEIGHT)


def _flourish(char: str, rng: np.random.Generator) -> Glyph:
    size = rng.choice([1.0, 1.7, 2.8], p=[0.5, 0.35, 0.15])
    width = size * rng.uniform(0.6, 1.5)
    strokes = []
    for _ in range(1 + (rng.random() < 0.25)):
        if rng.random() < 0.3:
            path = _spline(rng.random((rng.integers(2, 6), 2)))
        else:
            # A hand swings to and fro in x and y while it travels, which makes arcs, waves and loops.
            time = np.linspace(0, rng.uniform(2, 13), 60)[:, None]
            swings = [np.sin(time * rate + rng.uniform(0, 7, 2)) * rng.uniform(0.2, 1, 2) for rate in (1, 0.45)]
            swung = sum(swings) + time * (rng.uniform(0, 0.5), 0)
            path = np.column_stack([(swung - swung.min(axis=0)) / np.ptp(swung, axis=0), np.full(60, HALF_WIDTH)])
        strokes.append(path * (width, size, 1) - (0, 0.5 + size / 2, 0))
    return Glyph(char, "", strokes, width * rng.uniform(0.85, 1.2))


def _spline(knots: Stroke) -> Stroke:
    """The Catmull-Rom curve through the knots, stopping dead at a repeated one."""
    padded = np.vstack([2 * knots[0] - knots[1], knots, 2 * knots[-1] - knots[-2]])
    tangents = (padded[2:] - padded[:-2]) / 2
    repeated = (knots[1:] == knots[:-1]).all(axis=1)
    tangents[:-1][repeated] = tangents[1:][repeated] = 0
    t = np.linspace(0, 1, 12)[:, None]
    hermite = np.hstack([2 * t**3 - 3 * t**2 + 1, t**3 - 2 * t**2 + t, 3 * t**2 - 2 * t**3, t**3 - t**2])
    curve = (hermite @ np.stack([knots[:-1], tangents[:-1], knots[1:], tangents[1:]], axis=1)).reshape(-1, 2)
    return np.column_stack([curve, np.full(len(curve), HALF_WIDTH)])
