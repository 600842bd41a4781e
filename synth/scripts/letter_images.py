"""Letters cut from the user's own manuscript: a subfolder of pictures for each letter."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from ...core.errors import LacunarError, raise_if_any
from ...core.images import check_files, find_images, read_image
from ...core.pixels import Mask, as_rgb, to_float
from .glyphs import Glyph, require_letters
from .tracing import trace

TRACED_HEIGHT = 80
SIDE_BEARING = 0.04


class LetterImages:
    """A script whose every letter is drawn from one of its pictures."""

    joined, keeps_outline = False, True

    def __init__(self, folder: Path, alphabet: str = "") -> None:
        paths = [path for path in find_images(folder) if path.parent != folder]
        if not paths:
            raise LacunarError(f"{folder} has no letter images. Make a subfolder for each letter, with its pictures.")
        check_files(paths)
        inks = {path: _ink(path) for path in paths}
        raise_if_any(
            [f"{path} shows no letter. Cut it out again, or remove it." for path, ink in inks.items() if not ink.any()]
        )
        height = float(np.median([np.ptp(np.flatnonzero(ink.any(axis=1))) + 1 for ink in inks.values()]))
        self._folder = folder
        self._variants: dict[str, list[Glyph]] = {}
        for path, ink in inks.items():
            letter = _letter(path.relative_to(folder).parts[0])
            self._variants.setdefault(letter, []).append(_glyph(letter, ink, height))
        self.alphabet: Sequence[str] = alphabet or sorted(self._variants)
        self.require(self.alphabet)
        backwards = [unicodedata.bidirectional(letter[0]) in ("R", "AL") for letter in self.alphabet]
        self.right_to_left = 2 * sum(backwards) > len(backwards)

    def require(self, letters: Sequence[str]) -> None:
        require_letters(letters, self._variants, self._folder)

    def spell(self, word: Sequence[str], rng: np.random.Generator) -> list[Glyph]:
        return [self._variants[letter][rng.integers(len(self._variants[letter]))] for letter in word]


def _letter(folder_name: str) -> str:
    """Some file systems cannot tell `a` from `A`, so `U+0041` is a name too."""
    if re.fullmatch(r"U\+(10|[0-9A-F])?[0-9A-F]{4}", folder_name, re.IGNORECASE):
        return chr(int(folder_name[2:], 16))
    return unicodedata.normalize("NFC", folder_name)


def _ink(path: Path) -> Mask:
    """Split the picture along its main colour axis. The ground is the class that holds most of the border."""
    colours = as_rgb(to_float(read_image(path)))
    centred = colours.reshape(-1, 3) - colours.mean(axis=(0, 1))
    shade = (centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]).reshape(colours.shape[:2])
    if np.ptp(shade) < 0.05:
        return np.zeros(shade.shape, bool)
    levels = cv2.GaussianBlur((255 * (shade - shade.min()) / np.ptp(shade)).astype(np.uint8), (3, 3), 0)
    ink = cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[1] > 0
    if np.concatenate([ink[0], ink[-1], ink[:, 0], ink[:, -1]]).mean() > 0.5:
        ink = ~ink
    _, parts, statistics, _ = cv2.connectedComponentsWithStats(ink.astype(np.uint8))
    areas = statistics[:, cv2.CC_STAT_AREA]
    return ink & (areas >= 0.03 * areas[1:].max(initial=0))[parts]


def _glyph(letter: str, ink: Mask, height: float) -> Glyph:
    scale = TRACED_HEIGHT / height
    size = [max(1, round(side * scale)) for side in ink.shape[::-1]]
    scaled = cv2.GaussianBlur(cv2.resize(ink.astype(np.float32), size), (0, 0), max(0.6, 0.5 * scale))
    shape = scaled > 0.5 * scaled.max()
    columns = np.flatnonzero(shape.any(axis=0))
    # The middle of the picture goes on the middle of the line.
    shift = (SIDE_BEARING - columns[0] / TRACED_HEIGHT, -0.5 - len(shape) / 2 / TRACED_HEIGHT, 0)
    strokes = [stroke / TRACED_HEIGHT + shift for stroke in trace(shape, spur=0)]
    return Glyph(letter, "", strokes, (np.ptp(columns) + 1) / TRACED_HEIGHT + 2 * SIDE_BEARING)
