"""From stored pixels to grey, XYZ and CIELAB, with scikit-image's constants."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from ..core.pixels import Image, full_scale
from ..core.profiles import linear_srgb
from .kernels import F, Scratch, kernel

GREY_WEIGHTS = {
    "601": (0.299, 0.587, 0.114),
    "709": (0.2125, 0.7154, 0.0721),
    "matlab": (0.298936021293775, 0.587043074451121, 0.114020904255103),
}
RGB_TO_XYZ = np.array([[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]])
WHITE = np.array([[0.95047], [1.0], [1.08883]])


def through_profile(profile: bytes | None) -> Callable[[Image], np.ndarray]:
    """What to do to a band of pixels before `linear_planes`: profiled ones become linear light here."""
    return np.asarray if profile is None else partial(linear_srgb, icc=profile)


def linear_planes(tile: np.ndarray, profile: bytes | None, scratch: Scratch) -> np.ndarray:
    """The R, G and B planes in linear light, of a tile that has been `through_profile`."""
    pixels = tile.reshape(-1, 3)
    planes = scratch.planes("linear", 3, len(pixels))
    if profile is not None:
        planes[:, : len(pixels)] = pixels.T
    elif tile.dtype.kind == "f":
        planes[:, : len(pixels)] = _decode_srgb(pixels).T
    else:
        _look_up(tile.reshape(-1), _decoding_table(tile.dtype), planes)
    return planes


def _decode_srgb(values: np.ndarray) -> np.ndarray:
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


@cache
def _decoding_table(dtype: np.dtype) -> np.ndarray:
    scale = full_scale(dtype)
    return _decode_srgb(np.arange(scale + 1) / scale).astype(F)


@kernel
def _look_up(pixels: np.ndarray, table: np.ndarray, planes: np.ndarray) -> None:
    for i in range(pixels.size // 3):
        planes[0, i] = table[pixels[3 * i]]
        planes[1, i] = table[pixels[3 * i + 1]]
        planes[2, i] = table[pixels[3 * i + 2]]


@kernel
def _lab_curve(t: np.float32) -> np.float32:
    # A cube root that vectorises: the inverse root is guessed from the exponent's bits and refined by Newton's method.
    x = max(t, F(0.008856))
    inverse = np.int32(F(0x54A2FA8C) - F(F(x).view(np.int32)) * F(1 / 3)).view(np.float32)
    third = x * F(1 / 3)
    inverse *= F(4 / 3) - third * inverse * (inverse * inverse)
    inverse *= F(4 / 3) - third * inverse * (inverse * inverse)
    root = x * (inverse * inverse)
    root -= (root * root * root - x) * (inverse * inverse * F(1 / 3))
    return root if t > F(0.008856) else F(7.787) * t + F(16 / 116)


@kernel
def to_lab(planes: np.ndarray, matrix: np.ndarray, lab: np.ndarray) -> None:
    """CIELAB from three planes that `matrix` takes to XYZ over the white point."""
    xr, xg, xb = matrix[0, 0], matrix[0, 1], matrix[0, 2]
    yr, yg, yb = matrix[1, 0], matrix[1, 1], matrix[1, 2]
    zr, zg, zb = matrix[2, 0], matrix[2, 1], matrix[2, 2]
    for i in range(planes.shape[1]):
        r, g, b = planes[0, i], planes[1, i], planes[2, i]
        fx = _lab_curve(xr * r + xg * g + xb * b)
        fy = _lab_curve(yr * r + yg * g + yb * b)
        fz = _lab_curve(zr * r + zg * g + zb * b)
        lab[0, i] = F(116) * fy - F(16)
        lab[1, i] = F(500) * (fx - fy)
        lab[2, i] = F(200) * (fy - fz)
