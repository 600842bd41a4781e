"""Peak signal-to-noise ratio."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..core.pixels import Image, Mask, full_scale
from .colours import GREY_WEIGHTS
from .kernels import kernel
from .metric import Score
from .pair import Pair, Truth
from .tiles import PixelMetric, TileKernel

_RED, _GREEN, _BLUE = GREY_WEIGHTS["709"]


def psnr(truth: Image, output: Image, mask: Mask | None = None, *, preset: str = "rgb") -> float:
    """PSNR in decibels, over the hole if there is a `mask`; infinite for identical pixels.

    The preset `rgb` takes one mean squared error over all channels; `edgeconnect` converts to grey first.
    """
    return Psnr.parse("psnr", [preset]).score(Pair(Truth(truth, mask), output)).over(hole=mask is not None)


@dataclass(frozen=True)
class Psnr(PixelMetric):
    preset: str = "rgb"

    higher_is_better: ClassVar[bool] = True
    decimals: ClassVar[int] = 2
    choices: ClassVar[Mapping[str, Collection[str]]] = {"preset": ("rgb", "edgeconnect")}

    def tile_kernel(self, pair: Pair) -> TileKernel:
        peak = _peak(pair)
        gains = peak / full_scale(pair.truth.image.dtype), peak / full_scale(pair.output.dtype)

        def run(truth: np.ndarray, output: np.ndarray) -> np.ndarray:
            errors = np.empty(truth.shape[:2])
            _squared_errors(truth.reshape(-1), output.reshape(-1), *gains, self.preset != "rgb", errors.reshape(-1))
            return errors

        return TileKernel(run)

    def score(self, pair: Pair) -> Score:
        errors, worst = super().score(pair).values, 3 * _peak(pair) ** 2
        return Score({region: 10 * math.log10(worst / e) if e else math.inf for region, e in errors.items()})


def _peak(pair: Pair) -> float:
    """The deeper image's full scale, on which the levels of both are whole numbers and their sums exact."""
    return max(full_scale(pair.truth.image.dtype), full_scale(pair.output.dtype))


@kernel
def _squared_errors(
    truth: np.ndarray, output: np.ndarray, truth_gain: float, output_gain: float, grey: bool, errors: np.ndarray
) -> None:
    for i in range(errors.size):
        r = truth[3 * i] * truth_gain - output[3 * i] * output_gain
        g = truth[3 * i + 1] * truth_gain - output[3 * i + 1] * output_gain
        b = truth[3 * i + 2] * truth_gain - output[3 * i + 2] * output_gain
        errors[i] = 3 * (_RED * r + _GREEN * g + _BLUE * b) ** 2 if grey else r * r + g * g + b * b
