"""S-CIELAB, as Zhang and Wandell's 1996 program computes it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import cv2
import numpy as np

from ..core.errors import LacunarError
from ..core.pixels import Image, Mask
from .colours import RGB_TO_XYZ, WHITE, linear_planes, through_profile, to_lab
from .kernels import F, Scratch, SeparableFilter, kernel
from .pair import Pair, Truth
from .tiles import PixelMetric, TileKernel

XYZ_TO_OPPONENT = np.array(
    [[0.2787336, 0.7218031, -0.1065520], [-0.4487736, 0.2898056, 0.0771569], [0.0859513, -0.5899859, 0.5011089]]
)
# For light-dark, red-green and blue-yellow: each Gaussian's full width at half maximum in degrees, and its weight.
GAUSSIANS = (
    ((0.05, 1.00327), (0.225, 0.114416), (7.0, -0.117686)),
    ((0.0685, 0.616725), (0.826, 0.383275)),
    ((0.0920, 0.567885), (0.6451, 0.432115)),
)
_RGB_TO_OPPONENT = (XYZ_TO_OPPONENT @ RGB_TO_XYZ).astype(F)
_OPPONENT_TO_RELATIVE_XYZ = (np.linalg.inv(XYZ_TO_OPPONENT) / WHITE).astype(F)


def scielab(
    truth: Image,
    output: Image,
    mask: Mask | None = None,
    *,
    samples_per_degree: float = 23,
    profile: bytes | None = None,
) -> float:
    """Mean S-CIELAB, over the hole if there is a `mask`. The images are sRGB unless an ICC `profile` is given.

    `samples_per_degree` is dpi x viewing distance in inches x tan(1 degree); 23 is the original program's example.
    """
    pair = Pair(Truth(truth, mask, profile=profile), output)
    return Scielab("scielab", samples_per_degree).score(pair).over(hole=mask is not None)


def scielab_map(
    truth: Image, output: Image, *, samples_per_degree: float = 23, profile: bytes | None = None
) -> np.ndarray:
    """The S-CIELAB difference of each pixel."""
    return Scielab("scielab", samples_per_degree).map(Pair(Truth(truth, profile=profile), output))


@dataclass(frozen=True)
class Scielab(PixelMetric):
    samples_per_degree: float = 23

    def __post_init__(self) -> None:
        if not 1 <= self.samples_per_degree <= 1000:
            raise LacunarError(f"scielab takes 1 to 1000 samples per degree, not {self.samples_per_degree:g}.")

    @classmethod
    def parse(cls, name: str, words: Sequence[str]) -> Self:
        try:
            rate = float(":".join(words)) if words else cls.samples_per_degree
        except ValueError:
            raise LacunarError(f"'{name}' should give the samples per degree as a number: scielab:40.") from None
        return cls(name, rate)

    @property
    def settings(self) -> str:
        return f"samples-per-degree={self.samples_per_degree:g}"

    def tile_kernel(self, pair: Pair) -> TileKernel:
        scratch, profile = Scratch(), pair.truth.profile
        filters, halo = _filters(self.samples_per_degree)

        def run(truth: np.ndarray, output: np.ndarray) -> np.ndarray:
            rows, columns = (length - 2 * halo for length in truth.shape[:2])
            size = rows * columns
            blurred, values = scratch.planes("blurred", 3, size), scratch.planes("values", 1, size)[0, :size]
            opponent = scratch.planes("opponent", 3, truth.size // 3)
            labs = [scratch.planes(name, 3, size) for name in ("truth", "output")]
            for tile, lab in zip((truth, output), labs, strict=True):
                _to_opponent(linear_planes(tile, profile, scratch), opponent)
                for plane, gaussians, out in zip(opponent, filters, blurred, strict=True):
                    for index, gaussian in enumerate(gaussians):
                        gaussian.apply(plane, truth.shape, halo, out, scratch, add=index > 0)
                to_lab(blurred, _OPPONENT_TO_RELATIVE_XYZ, lab)
            _distances(labs[0], labs[1], values)
            return cv2.transpose(values.reshape(columns, rows))

        return TileKernel(run, halo, "mirror", through_profile(profile))


def gaussian_taps(width: float, samples_per_degree: float) -> np.ndarray:
    """One Gaussian's taps from the centre outwards: made at 224 or more samples per degree, then brought down.

    Like the original, it is cut off at half a degree and not renormalised.
    """
    step = math.ceil(224 / samples_per_degree)
    fine_rate = samples_per_degree * step
    reach = math.ceil(fine_rate / 2) - 1
    fine = np.arange(-reach, reach + 1)
    sigma = (width * fine_rate - 1) / (2 * math.sqrt(2 * math.log(2)))
    gaussian = np.exp(-(fine**2) / (2 * sigma**2))
    tents = np.maximum(0, 1 - np.abs(fine / step - np.arange(reach // step + 1)[:, None]))
    return tents @ (gaussian / gaussian.sum())


@cache
def _filters(samples_per_degree: float) -> tuple[list[list[SeparableFilter]], int]:
    """Each plane's filters, and the farthest that any reaches."""
    filters, halo = [], 0
    for gaussians in GAUSSIANS:
        filters.append([])
        for width, weight in gaussians:
            taps = gaussian_taps(width, samples_per_degree)
            filters[-1].append(SeparableFilter(taps[taps > 1e-9], weight))
            halo = taps.size - 1
    return filters, halo


@kernel
def _to_opponent(planes: np.ndarray, opponent: np.ndarray) -> None:
    m = _RGB_TO_OPPONENT
    for i in range(planes.shape[1]):
        r, g, b = planes[0, i], planes[1, i], planes[2, i]
        for channel in range(3):
            opponent[channel, i] = m[channel, 0] * r + m[channel, 1] * g + m[channel, 2] * b


@kernel
def _distances(first: np.ndarray, second: np.ndarray, values: np.ndarray) -> None:
    for i in range(values.size):
        dl, da, db = first[0, i] - second[0, i], first[1, i] - second[1, i], first[2, i] - second[2, i]
        values[i] = np.sqrt(dl * dl + da * da + db * db)
