"""Scores of the text inside the holes: whether the ink came back, and whether the letters still read rightly."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import ClassVar

import numpy as np

from ..core.dataset import Letter
from ..core.errors import LacunarError
from ..core.pixels import Image, Mask
from .ink import InkModel, fit_ink_model
from .metric import Metric, Score
from .pair import Pair, Truth
from .reader import Reader

_INKED_ABOVE = 0.5
_LEAST_HIDDEN = 0.1


@dataclass(frozen=True)
class TextScores:
    """Shares from 0 to 1; None where there is nothing to take a share of."""

    ink_recovered: float | None = None
    ink_invented: float | None = None
    ink_f1: float | None = None
    letter_error: float | None = None
    reader_accuracy: float | None = None  # on all the truth's letters


def text_scores(
    truth: Image, output: Image, mask: Mask, *, ink: Mask | None = None, letters: Sequence[Letter] | None = None
) -> TextScores:
    """All the scores of the text. Without `ink` the truth's ink is found by a threshold; `letters` give the error."""
    return score_text(Pair(Truth(truth, mask, ink, letters), output))


def score_text(pair: Pair) -> TextScores:
    """As `text_scores`, with the fitting shared by every pair of the same truth."""
    page = pair.truth.shared(_fit_page)
    if page is None:
        return TextScores()
    inkness = page.model.inkness(pair.output)
    inked = (inkness > _INKED_ABOVE) & page.hole
    true, drawn, both = (int(np.count_nonzero(pixels)) for pixels in (page.hidden_ink, inked, inked & page.hidden_ink))
    error = None
    if page.reader and page.hidden_letters:
        error = float(np.mean(~page.reader.reads_rightly(inkness, page.hidden_letters)))
    return TextScores(
        ink_recovered=both / true if true else None,
        ink_invented=(drawn - both) / drawn if drawn else 0.0,
        ink_f1=2 * both / (drawn + true) if drawn + true else None,
        letter_error=error,
        reader_accuracy=page.reader_accuracy,
    )


@dataclass(frozen=True)
class _Page:
    model: InkModel
    hole: Mask
    hidden_ink: Mask
    reader: Reader | None = None
    reader_accuracy: float | None = None
    hidden_letters: list[Letter] = field(default_factory=list)  # only those read rightly in the truth


def _fit_page(truth: Truth) -> _Page | None:
    if truth.mask is None:
        raise LacunarError("The scores of the text are taken inside the holes; give a mask.")
    model = fit_ink_model(truth.image, truth.ink) if truth.mask.any() else None
    if model is None:
        return None
    inkness = model.inkness(truth.image)
    hidden_ink = (inkness > _INKED_ABOVE) & truth.mask
    if not truth.letters:
        return _Page(model, truth.mask, hidden_ink)
    reader = Reader(inkness, truth.letters)
    right = reader.reads_rightly(inkness, truth.letters)
    hidden_letters = [letter for letter in compress(truth.letters, right) if letter.hidden >= _LEAST_HIDDEN]
    return _Page(model, truth.mask, hidden_ink, reader, float(right.mean()), hidden_letters)


@dataclass(frozen=True)
class _TextMetric(Metric):
    regions: ClassVar[tuple[str, ...]] = ("hole",)
    needs: ClassVar[tuple[str, ...]] = ("mask",)
    share: ClassVar[str]  # a field of TextScores

    @property
    def settings(self) -> str:
        return f"inkness>{_INKED_ABOVE}"

    def score(self, pair: Pair) -> Score:
        value = getattr(pair.shared(score_text), self.share)
        return Score({} if value is None else {"hole": value}, self.facts(pair))

    def facts(self, pair: Pair) -> dict[str, float]:
        return {"share of pages with ink labels found by threshold": 1.0} if pair.truth.ink is None else {}


class InkRecovered(_TextMetric):
    higher_is_better = True
    share = "ink_recovered"


class InkInvented(_TextMetric):
    share = "ink_invented"


class InkF1(_TextMetric):
    higher_is_better = True
    share = "ink_f1"


class LetterError(_TextMetric):
    needs = ("mask", "letters")
    decimals = 4
    share = "letter_error"

    @property
    def settings(self) -> str:
        return f"hidden>={_LEAST_HIDDEN}"

    def facts(self, pair: Pair) -> dict[str, float]:
        accuracy = pair.shared(score_text).reader_accuracy
        return {} if accuracy is None else {"reader accuracy on the truth": accuracy}
