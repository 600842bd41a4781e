"""Reads a page's letters by templates taken from its own truth."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..core.dataset import Letter
from ..core.errors import LacunarError

_MARGIN = 2
_SIDE = 24


class Reader:
    def __init__(self, inkness: np.ndarray, letters: Sequence[Letter]) -> None:
        cuts = _cuts(inkness, letters)
        forms: dict[tuple[str, str], list[int]] = {}
        for index, letter in enumerate(letters):
            forms.setdefault((letter.char, letter.form), []).append(index)
        self._chars = np.array([char for char, _ in forms])
        self._templates = _normalised(np.array([cuts[indices].mean(axis=0) for indices in forms.values()]))

    def reads_rightly(self, inkness: np.ndarray, letters: Sequence[Letter]) -> np.ndarray:
        """For each letter, whether its best template is a form of the same character. A blank is never right."""
        cuts = _cuts(inkness, letters)
        readings = self._chars[(cuts @ self._templates.T).argmax(axis=1)]
        return (readings == [letter.char for letter in letters]) & cuts.any(axis=1)


def _cuts(inkness: np.ndarray, letters: Sequence[Letter]) -> np.ndarray:
    cuts = np.empty((len(letters), _SIDE, _SIDE))
    for cut, letter in zip(cuts, letters, strict=True):
        x0, y0, x1, y1 = letter.box
        box = inkness[max(y0 - _MARGIN, 0) : max(y1 + _MARGIN, 0), max(x0 - _MARGIN, 0) : max(x1 + _MARGIN, 0)]
        if not box.size:
            raise LacunarError(f"The letter at {letter.box} lies outside the page. Use this page's own letters.")
        cut[:] = cv2.resize(box.clip(0, 1), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    return _normalised(cuts.reshape(len(letters), -1))


def _normalised(rows: np.ndarray) -> np.ndarray:
    """Mean 0 and length 1; rows that are flat but for rounding become 0."""
    centred = rows - rows.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    return np.divide(centred, lengths, out=np.zeros_like(centred), where=lengths > 1e-4)
