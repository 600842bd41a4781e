"""Structural similarity, in the variants that published tables use."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from ..core.pixels import Image, Mask, full_scale
from .colours import GREY_WEIGHTS
from .kernels import F, Scratch, SeparableFilter, kernel, mix_channels
from .pair import Pair, Truth
from .tiles import Border, PixelMetric, TileKernel

_C1, _C2 = F(0.01**2), F(0.03**2)


@dataclass(frozen=True)
class Variant:
    window: str
    size: int
    channels: str  # a name in GREY_WEIGHTS, or "rgb" for the mean of three scores
    border: Border = "valid"

    @property
    def taps(self) -> np.ndarray:
        offsets = np.arange(self.size) - self.size // 2
        taps = np.exp(-(offsets**2) / 4.5) if self.window == "gaussian" else np.ones(self.size)
        return taps[self.size // 2 :] / taps.sum()

    @property
    def variance_gain(self) -> float:
        """Box windows use the sample covariance."""
        return 1 if self.window == "gaussian" else self.size**2 / (self.size**2 - 1)


PRESETS = {
    "wang": Variant("gaussian", 11, "601"),
    "matlab": Variant("gaussian", 11, "matlab"),
    "wang-rgb": Variant("gaussian", 11, "rgb"),
    "lama": Variant("gaussian", 11, "rgb", border="zero"),
    "skimage-rgb": Variant("box", 7, "rgb"),
    "edgeconnect": Variant("box", 51, "709"),
    "dunhuang": Variant("box", 11, "709"),
    "palimpsest": Variant("box", 7, "709"),
}


def ssim(truth: Image, output: Image, mask: Mask | None = None, *, preset: str = "wang") -> float:
    """Mean SSIM, over the windows centred in the hole if there is a `mask`.

    The default matches Wang and others (2004) on Rec. 601 grey; `PRESETS` holds the rest.
    """
    return Ssim.parse("ssim", [preset]).score(Pair(Truth(truth, mask), output)).over(hole=mask is not None)


def ssim_map(truth: Image, output: Image, *, preset: str = "wang") -> np.ndarray:
    """The SSIM of the window centred on each pixel, and NaN where that window leaves the image."""
    return Ssim.parse("ssim", [preset]).map(Pair(Truth(truth), output))


@dataclass(frozen=True)
class Ssim(PixelMetric):
    preset: str = "wang"

    higher_is_better: ClassVar[bool] = True
    decimals: ClassVar[int] = 4
    choices: ClassVar[Mapping[str, Collection[str]]] = {"preset": PRESETS}

    @property
    def min_side(self) -> int:
        variant = PRESETS[self.preset]
        return variant.size if variant.border == "valid" else 1

    def tile_kernel(self, pair: Pair) -> TileKernel:
        variant, scratch = PRESETS[self.preset], Scratch()
        window, halo, gain = SeparableFilter(variant.taps), variant.size // 2, F(variant.variance_gain)
        mixes = np.eye(3) if variant.channels == "rgb" else np.array([GREY_WEIGHTS[variant.channels]])
        # MATLAB's grey is an integer image. Both take the truth's levels, so that an output's depth changes nothing.
        rounded = variant.channels == "matlab" and pair.truth.image.dtype.kind != "f"
        levels = float(full_scale(pair.truth.image.dtype))

        def run(truth: np.ndarray, output: np.ndarray) -> np.ndarray:
            rows, columns = (length - 2 * halo for length in truth.shape[:2])
            size, padded = rows * columns, truth.size // 3
            greys, terms = scratch.planes("greys", 2, padded), scratch.planes("terms", 4, padded)
            means, values = scratch.planes("means", 4, size), scratch.planes("values", 1, size)[0, :size]
            values.fill(0)
            for weights in mixes:
                for tile, grey in zip((truth, output), greys, strict=True):
                    if rounded:
                        _rounded_grey(tile.reshape(-1), weights * (levels / full_scale(tile.dtype)), levels, grey)
                    else:
                        mix_channels(tile.reshape(-1), F(full_scale(tile.dtype)), weights.astype(F), grey)
                _sums_and_differences(greys, terms)
                for term, mean in zip(terms, means, strict=True):
                    window.apply(term, truth.shape, halo, mean, scratch)
                _add_similarity(means, gain, values)
            if len(mixes) > 1:
                values /= len(mixes)
            return cv2.transpose(values.reshape(columns, rows))

        return TileKernel(run, halo, variant.border)


@kernel
def _rounded_grey(pixels: np.ndarray, weights: np.ndarray, levels: float, grey: np.ndarray) -> None:
    red, green, blue = weights[0], weights[1], weights[2]
    for i in range(pixels.size // 3):
        grey[i] = np.floor(red * pixels[3 * i] + green * pixels[3 * i + 1] + blue * pixels[3 * i + 2] + 0.5) / levels


@kernel
def _sums_and_differences(greys: np.ndarray, terms: np.ndarray) -> None:
    # Four maps in place of the usual five. Centring the sum keeps its variance precise in float32.
    for i in range(greys.shape[1]):
        total, difference = greys[0, i] + greys[1, i] - F(1), greys[0, i] - greys[1, i]
        terms[0, i], terms[1, i] = total, total * total
        terms[2, i], terms[3, i] = difference, difference * difference


@kernel
def _add_similarity(means: np.ndarray, gain: np.float32, values: np.ndarray) -> None:
    # Each factor is written as 1 minus a term in the difference, so identical windows give exactly 1.
    for i in range(values.size):
        total, difference = means[0, i], means[2, i]
        total_variance = gain * (means[1, i] - total * total)
        difference_variance = gain * (means[3, i] - difference * difference)
        energy = F(0.5) * ((total + F(1)) * (total + F(1)) + difference * difference)
        luminance = F(1) - difference * difference / (energy + _C1)
        structure = F(1) - difference_variance / (F(0.5) * abs(total_variance + difference_variance) + _C2)
        values[i] += luminance * structure
