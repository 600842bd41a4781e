"""Letters from a font file: HarfBuzz shapes them, FreeType draws them, and their strokes are traced."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from io import BytesIO
from itertools import groupby
from pathlib import Path
from typing import Any

import freetype
import numpy as np
import uharfbuzz
from fontTools import unicodedata as scripts

from ...core.errors import LacunarError
from .glyphs import Glyph, require_letters
from .tracing import Stroke, trace

harfbuzz: Any = uharfbuzz  # It ships without types.

TRACED_HEIGHT = 56
JOINING_SCRIPTS = {"Arab", "Syrc", "Mand", "Mani", "Mong", "Nkoo", "Phlp", "Sogd", "Ougr"}

Cluster = tuple[tuple[int, int, int], ...]
"""The glyphs that make one letter: number, x and y in font units."""


class Font:
    """A script read from a TrueType or OpenType file."""

    keeps_outline = False

    def __init__(self, path: Path, alphabet: str = "") -> None:
        content = path.read_bytes()
        try:
            self._face = freetype.Face(BytesIO(content))
        except freetype.FT_Exception as error:
            raise LacunarError(f"{path} is not a font. Give a TrueType or OpenType file.") from error
        self._path = path
        self._shaper = harfbuzz.Font(harfbuzz.Face(content))
        self._known = {chr(code) for code in self._shaper.face.unicodes}
        self.alphabet: Sequence[str] = alphabet or self._main_alphabet()
        self.require(self.alphabet)
        script = _commonest_script(self.alphabet)
        self.right_to_left = scripts.script_horizontal_direction(script, "LTR") == "RTL"
        self.joined = script in JOINING_SCRIPTS
        self._height = self._letter_height()
        self._face.set_char_size(round(64 * TRACED_HEIGHT * self._face.units_per_EM / self._height))
        self._strokes: dict[Cluster, list[Stroke]] = {}
        self._glyphs: dict[tuple[str, Cluster, int], Glyph] = {}

    def require(self, letters: Sequence[str]) -> None:
        # Joiners and direction marks steer the shaping and need no glyph.
        require_letters((char for char in letters if unicodedata.category(char) != "Cf"), self._known, self._path)

    def spell(self, word: Sequence[str], rng: np.random.Generator) -> list[Glyph]:
        buffer = harfbuzz.Buffer()
        buffer.add_codepoints([ord(char) for char in word])
        buffer.guess_segment_properties()
        # Printers' ligatures would hide single letters from a reader; those that a script requires stay.
        harfbuzz.shape(self._shaper, buffer, {"liga": False, "kern": False})
        starts = sorted({info.cluster for info in buffer.glyph_infos})
        ends = dict(zip(starts, [*starts[1:], len(word)], strict=True))
        glyphs = []
        shaped = zip(buffer.glyph_infos, buffer.glyph_positions, strict=True)
        for start, members in groupby(shaped, key=lambda pair: pair[0].cluster):
            advance, parts = 0, []
            for info, position in members:
                parts.append((info.codepoint, advance + position.x_offset, position.y_offset))
                advance += position.x_advance
            glyphs.append(self._glyph("".join(word[start : ends[start]]), tuple(parts), advance))
        return glyphs[::-1] if self.right_to_left else glyphs

    def _glyph(self, char: str, cluster: Cluster, advance: int) -> Glyph:
        key = (char, cluster, advance)
        if key not in self._glyphs:
            if cluster not in self._strokes:
                self._strokes[cluster] = [stroke for part in cluster for stroke in self._traced(*part)]
            numbers = [number for number, _, _ in cluster]
            plain = numbers == [self._shaper.get_nominal_glyph(ord(char[0]))]
            form = "" if plain else "+".join(self._shaper.glyph_to_string(number) for number in numbers)
            self._glyphs[key] = Glyph(char, form, self._strokes[cluster], advance / self._height)
        return self._glyphs[key]

    def _traced(self, number: int, x: int, y: int) -> list[Stroke]:
        flags = freetype.FT_LOAD_FLAGS
        self._face.load_glyph(number, flags["FT_LOAD_RENDER"] | flags["FT_LOAD_NO_HINTING"])
        slot = self._face.glyph
        bitmap = slot.bitmap
        if not bitmap.rows:
            return []
        ink = np.array(bitmap.buffer, np.uint8).reshape(bitmap.rows, bitmap.pitch) > 100
        corner = np.array([slot.bitmap_left, -slot.bitmap_top, 0]) / TRACED_HEIGHT + np.array([x, -y, 0]) / self._height
        strokes = [_dotted(stroke) / TRACED_HEIGHT + corner for stroke in trace(ink, spur=1.6)]
        return [_lengthened(stroke) for stroke in strokes] if self.joined else strokes

    def _letter_height(self) -> float:
        """The median height in font units, or more for a squat script, which would otherwise come out huge."""
        extents = [self._shaper.get_glyph_extents(self._shaper.get_nominal_glyph(ord(c)) or 0) for c in self.alphabet]
        sizes = [(-extent.height, 0.85 * extent.width) for extent in extents if extent and extent.height]
        if not sizes or not self._face.is_scalable:
            raise LacunarError(f"{self._path} has no outlines for its letters. Give a TrueType or OpenType font.")
        return float(np.median(sizes, axis=0).max())

    def _main_alphabet(self) -> str:
        """The plain letters of the script that the font covers best."""
        letters = [
            char
            for char in sorted(self._known)
            if unicodedata.category(char) in ("Lu", "Ll", "Lo", "Co") and not unicodedata.decomposition(char)
        ]
        if not letters:
            raise LacunarError(f"{self._path} has no letters. Give another font, or list its signs in `alphabet`.")
        script = _commonest_script(letters)
        # Unicode puts a script's everyday letters first.
        return "".join(char for char in letters if scripts.script(char) == script)[:52]


def _commonest_script(letters: Sequence[str]) -> str:
    return Counter(scripts.script(char) for char in letters).most_common(1)[0][0]


def _dotted(stroke: Stroke) -> Stroke:
    """A dot's centre line is a point, and a nib must move to make a dot."""
    middle = stroke.mean(axis=0)
    if len(stroke) > middle[2]:
        return stroke
    return middle + middle[2] * np.array([[-0.3, -0.4, 0], [0.3, 0.4, 0]])


def _lengthened(stroke: Stroke) -> Stroke:
    """A centre line stops half a width short of the outline, which would part joined letters."""
    if len(stroke) < 8:
        return stroke
    tips = stroke[[0, -1]]
    outward = tips[:, :2] - stroke[[3, -4], :2]
    tips[:, :2] += outward / (np.linalg.norm(outward, axis=1, keepdims=True) + 1e-9) * 1.3 * tips[:, 2:]
    return np.vstack([tips[0], stroke, tips[1]])
