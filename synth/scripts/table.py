"""The bundled scripts by name, and the words to write in any script."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from ...core.errors import LacunarError
from ...core.files import read_text
from ...core.settings import lookup
from ..stamps import stamp
from .cursive import Cursive, FreeStrokes
from .font import Font
from .glyphs import Lexicon, Script
from .letter_images import LetterImages

FONT_FOLDER = Path(__file__).parent.parent / "fonts"
MADE_UP_WORDS = 1500


def _span(first: int, last: int, step: int = 1) -> str:
    return "".join(map(chr, range(first, last + 1, step)))


FONTS = {
    "albanian": ("albanian.ttf", _span(0x10530, 0x10563)),
    "asomtavruli": ("georgian.ttf", _span(0x10A0, 0x10C5)),
    "nuskhuri": ("georgian.ttf", _span(0x2D00, 0x2D25)),
    "greek": ("greek-coptic.ttf", "ΑΟΕΙΝΤΣΥΗΡΚΠΜΩΛΔΓΘΧΦΒΞΖΨ"),
    "syriac": ("syriac.ttf", "ܐܘܢܝܠܡܕܗܪܬܒܟܥܫܚܩܣܦܛܓܙܨ"),
    "arabic": ("arabic.ttf", "اليمونهربتعدفكسقحجخشصذطزضغثظ"),
    "hebrew": ("hebrew.ttf", "יוהאלמרבתשנעכדחפקצסגזט"),
    "armenian": ("armenian.ttf", _span(0x531, 0x554)),
    "coptic": ("greek-coptic.ttf", _span(0x2C81, 0x2CB1, 2) + _span(0x3E3, 0x3EF, 2)),
    "latin": ("latin.otf", "eiuatsnrmocldpqbgfhx"),
}
PEN_HANDS: dict[str, Callable[[], Script]] = {"cursive": Cursive, "strokes": FreeStrokes}
SCRIPTS = (*FONTS, *PEN_HANDS)


def script_path(name: str) -> Path | None:
    """The font file or the folder behind a script, or None for a built-in hand."""
    if name in FONTS:
        return FONT_FOLDER / FONTS[name][0]
    if name in PEN_HANDS:
        return None
    path = Path(name)
    if not path.suffix and len(path.parts) <= 1 and not (name and path.exists()):
        lookup(dict.fromkeys(SCRIPTS), name, "script")
    if not path.exists():
        raise LacunarError(f"{path} does not exist. Give a font file, a folder of letter images or a script's name.")
    return path


def lexicon(name: str, alphabet: str = "", text: str = "") -> Lexicon:
    """The words of the file `text`, or else made-up words, ready to be written in the script."""
    own_files = [Path(path) for path in (name, text) if path and path not in SCRIPTS]
    return _lexicon(name, alphabet, text, tuple(map(stamp, own_files)))


@lru_cache(maxsize=32)
def _lexicon(name: str, alphabet: str, text: str, _stamps: object) -> Lexicon:
    path = script_path(name)
    if path is None:
        script = PEN_HANDS[name]()
    else:
        script = LetterImages(path, alphabet) if path.is_dir() else Font(path, alphabet or FONTS.get(name, ("", ""))[1])
    words = _words_of(Path(text)) if text else _made_up_words(alphabet or script.alphabet)
    script.require(sorted({letter for word in words for letter in word}))
    return Lexicon(script, words, in_order=bool(text))


def _words_of(path: Path) -> list[str]:
    words = unicodedata.normalize("NFC", read_text(path)).split()
    if not any(
        unicodedata.category(char)[0] in "LNS" or unicodedata.category(char) == "Co" for w in words for char in w
    ):
        raise LacunarError(f"{path} has no words. Give a text file with some, in UTF-8.")
    return words


def _made_up_words(alphabet: Sequence[str]) -> list[tuple[str, ...]]:
    """Words of two to eight letters, in which the alphabet's first letters are the commoner, as in a language."""
    rng = np.random.default_rng(0)
    weights = 1 / (np.arange(len(alphabet)) + len(alphabet) / 4)
    letters = rng.choice(len(alphabet), (MADE_UP_WORDS, 8), p=weights / weights.sum()).tolist()
    return [tuple(alphabet[int(index)] for index in word[: 2 + number % 7]) for number, word in enumerate(letters)]
