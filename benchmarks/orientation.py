"""Outputs and masks whose maker ignored an EXIF rotation, where the sizes alone do not show it."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ..core.images import Header, read_header, read_image, turned
from ..core.pixels import Image, Mask
from .cases import Case
from .differences import differences
from .lineup import noting

# A turn must fit clearly better: on a symmetric picture or a very poor output, either may win by chance.
CLEARLY_BETTER = 0.9
_UNDOING = {6: 8, 8: 6}  # every other turn undoes itself


def may_be_turned(case: Case, headers: Mapping[Path, Header]) -> bool:
    found = [headers.get(path) for path in case.pictures]
    return all(found) and any(header and header.orientation != 1 for header in found)


def turn_problems(case: Case) -> list[str]:
    problems: list[str] = []
    with noting(problems):
        truth, truth_turn = read_image(case.truth), read_header(case.truth).orientation
        mask = case.read_mask()
        for path in case.pictures[1:]:
            output, turn = read_image(path), read_header(path).orientation
            if output.shape[:2] != truth.shape[:2]:
                continue
            stored = turned(output, _UNDOING.get(turn, turn))
            others = (turned(stored, other) for other in {1, truth_turn} - {turn})
            limit = CLEARLY_BETTER * _error(truth, output)
            if any(other.shape[:2] == truth.shape[:2] and _error(truth, other) < limit for other in others):
                problems.append(
                    f"{path} fits its truth {case.truth} better unturned: its maker ignored the EXIF rotation. "
                    "Turn it upright, or give it the truth's tag."
                )
            elif mask is not None and _explains_better(turned(mask, truth_turn), mask, truth, output):
                problems.append(
                    f"{case.mask} fits the outputs of {case.truth} better turned: its maker ignored the EXIF "
                    "rotation. Turn it upright."
                )
    return problems


def _explains_better(other: Mask, mask: Mask, truth: Image, output: Image) -> bool:
    """Whether the other mask leaves under half as much of the output's error outside it."""
    if not other.shape == mask.shape == truth.shape[:2]:
        return False
    return 2 * differences(truth, output, other).error_outside < differences(truth, output, mask).error_outside


def _error(truth: Image, output: Image) -> float:
    return differences(truth, output, np.ones(truth.shape[:2], bool)).error_inside
