"""The CIEDE2000 colour difference, with kL = kC = kH = 1."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..core.pixels import Image, Mask
from .colours import RGB_TO_XYZ, WHITE, linear_planes, through_profile, to_lab
from .kernels import F, Scratch, kernel
from .pair import Pair, Truth
from .tiles import PixelMetric, TileKernel

_RGB_TO_RELATIVE_XYZ = (RGB_TO_XYZ / WHITE).astype(F)
_COS_6, _COS_30, _COS_63, _COS_275 = (F(math.cos(math.radians(angle))) for angle in (6, 30, 63, 275))
_SIN_6, _SIN_30, _SIN_63, _SIN_275 = (F(math.sin(math.radians(angle))) for angle in (6, 30, 63, 275))
_TINY = F(1e-20)  # under a root, gives a neutral colour the hue vector 0 in place of 0 / 0


def ciede2000(truth: Image, output: Image, mask: Mask | None = None, *, profile: bytes | None = None) -> float:
    """Mean CIEDE2000, over the hole if there is a `mask`. The images are sRGB unless an ICC `profile` is given."""
    pair = Pair(Truth(truth, mask, profile=profile), output)
    return Ciede2000("ciede2000").score(pair).over(hole=mask is not None)


def ciede2000_map(truth: Image, output: Image, *, profile: bytes | None = None) -> np.ndarray:
    """The CIEDE2000 of each pixel."""
    return Ciede2000("ciede2000").map(Pair(Truth(truth, profile=profile), output))


def ciede2000_lab(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    """CIEDE2000 in float64 between CIELAB colours on the last axis, as Sharma, Wu and Dalal (2005) test it."""
    with warnings.catch_warnings(action="ignore"):  # colour warns of its optional packages on import
        from colour.difference import delta_E_CIE2000

    return np.asarray(delta_E_CIE2000(np.asarray(first, np.float64), np.asarray(second, np.float64)))


@dataclass(frozen=True)
class Ciede2000(PixelMetric):
    @property
    def settings(self) -> str:
        return "white=D65;kL=kC=kH=1"

    def tile_kernel(self, pair: Pair) -> TileKernel:
        scratch, profile = Scratch(), pair.truth.profile

        def run(truth: np.ndarray, output: np.ndarray) -> np.ndarray:
            size = truth.size // 3
            labs = [scratch.planes(name, 3, size) for name in ("truth", "output")]
            for tile, lab in zip((truth, output), labs, strict=True):
                to_lab(linear_planes(tile, profile, scratch), _RGB_TO_RELATIVE_XYZ, lab)
            values = scratch.planes("values", 1, size)[0, :size]
            _differences(labs[0], labs[1], values)
            return values.reshape(truth.shape[:2])

        return TileKernel(run, convert=through_profile(profile))


@kernel
def _chroma_weight(chroma: np.float32) -> np.float32:
    ratio = chroma * F(1 / 25)
    cube = ratio * ratio * ratio
    seventh = cube * cube * ratio
    return np.sqrt(seventh / (seventh + F(1)))


@kernel
def _hue_weight(cos: np.float32, sin: np.float32) -> np.float32:
    """The standard's T, by the multiple-angle identities."""
    cos2, sin2 = cos * cos - sin * sin, F(2) * cos * sin
    cos3, sin3 = cos2 * cos - sin2 * sin, sin2 * cos + cos2 * sin
    cos4, sin4 = cos2 * cos2 - sin2 * sin2, F(2) * cos2 * sin2
    return (
        F(1)
        - F(0.17) * (cos * _COS_30 + sin * _SIN_30)
        + F(0.24) * cos2
        + F(0.32) * (cos3 * _COS_6 - sin3 * _SIN_6)
        - F(0.20) * (cos4 * _COS_63 + sin4 * _SIN_63)
    )


@kernel
def _rotation(cos: np.float32, sin: np.float32) -> np.float32:
    """sin(60 exp(-((H - 275) / 25)^2)) in degrees, by the Taylor series of acos^2, exp and sin."""
    t = F(1) - (cos * _COS_275 + sin * _SIN_275)
    squared = t * (F(2) + t * (F(1 / 3) + t * (F(4 / 45) + t * (F(1 / 35) + t * (F(16 / 1575) + t * F(8 / 2079))))))
    z = squared * F((180 / math.pi / 25) ** 2 / 8)
    bell = F(1) / (F(1) + z * (F(1) + z * (F(1 / 2) + z * (F(1 / 6) + z * (F(1 / 24) + z * F(1 / 120))))))
    bell *= bell
    bell *= bell
    angle = bell * bell * F(math.pi / 3)
    a2 = angle * angle
    return angle * (F(1) - a2 * (F(1 / 6) - a2 * (F(1 / 120) - a2 * (F(1 / 5040) - a2 * F(1 / 362880)))))


@kernel
def _differences(first: np.ndarray, second: np.ndarray, values: np.ndarray) -> None:
    # Hues are unit vectors (x, y) and not angles, which leaves no trigonometry to stop the loop vectorising.
    for i in range(values.size):
        l1, a1, b1 = first[0, i], first[1, i], first[2, i]
        l2, a2, b2 = second[0, i], second[1, i], second[2, i]
        same = (l1 == l2) & (a1 == a2) & (b1 == b2)
        stretch = F(1.5) - F(0.5) * _chroma_weight(F(0.5) * (np.sqrt(a1 * a1 + b1 * b1) + np.sqrt(a2 * a2 + b2 * b2)))
        a1, a2 = a1 * stretch, a2 * stretch
        c1, c2 = np.sqrt(a1 * a1 + b1 * b1 + _TINY), np.sqrt(a2 * a2 + b2 * b2 + _TINY)
        x1, y1, x2, y2 = a1 / c1, b1 / c1, a2 / c2, b2 / c2
        dx, dy = x2 - x1, y2 - y1
        turn = F(1) if x1 * y2 >= y1 * x2 else F(-1)
        # The sum of the two hues fails when they are opposite, and their turned difference when they are equal.
        x, y = x1 + x2 + turn * dy, y1 + y2 - turn * dx
        length = np.sqrt(x * x + y * y + _TINY)
        cos, sin = x / length, y / length

        mean_chroma, offset = F(0.5) * (c1 + c2), F(0.5) * (l1 + l2) - F(50)
        lightness = (l2 - l1) / (F(1) + F(0.015) * offset * offset / np.sqrt(F(20) + offset * offset))
        chroma = (c2 - c1) / (F(1) + F(0.045) * mean_chroma)
        hue = turn * np.sqrt(c1 * c2 * (dx * dx + dy * dy)) / (F(1) + F(0.015) * mean_chroma * _hue_weight(cos, sin))
        coupling = F(-2) * _chroma_weight(mean_chroma) * _rotation(cos, sin)
        distance = np.sqrt(lightness * lightness + chroma * chroma + hue * hue + coupling * chroma * hue)
        values[i] = F(0) if same else distance
