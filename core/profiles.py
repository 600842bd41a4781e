"""ICC profiles: whether two mean the same, and the colours that they give."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .errors import LacunarError
from .headers import vips
from .pixels import Image, as_rgb, from_float

# Makers' sRGB profiles differ from each other by about a tenth of this, in linear light.
_SAME_WITHIN = 0.004
_LEVELS = np.array([0, 16, 64, 128, 192, 255], np.uint8)
_CHART = np.stack(np.meshgrid(_LEVELS, _LEVELS, _LEVELS), axis=-1).reshape(1, -1, 3)


def linear_srgb(image: Image, icc: bytes) -> NDArray[np.float32]:
    """H x W x 3 linear sRGB, relative colorimetric and unclipped. It is per pixel, so strips can be passed."""
    pixels = from_float(image, np.uint16) if image.dtype.kind == "f" else image
    if icc[16:20] != b"GRAY":
        return _imported(as_rgb(pixels), icc)
    # A grey profile is a tone curve, which serves each channel of an output saved as RGB.
    flat = np.ascontiguousarray(pixels).reshape(len(pixels), -1)
    return as_rgb(_imported(flat, icc)[..., 1].reshape(pixels.shape))


def same_profile(first: bytes | None, second: bytes | None) -> bool:
    """Judged by the colours given, since equal profiles differ in their bytes. None stands for sRGB."""
    return first == second or bool(np.abs(_chart_colours(first) - _chart_colours(second)).max() < _SAME_WITHIN)


def is_srgb(icc: bytes | None) -> bool:
    return same_profile(icc, None)


@lru_cache(maxsize=16)
def _chart_colours(icc: bytes | None) -> NDArray[np.floating]:
    if icc is not None:
        return linear_srgb(_CHART, icc)
    values = _CHART / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def _imported(pixels: Image, icc: bytes) -> NDArray[np.float32]:
    library = vips()
    names = ("b-w", "grey16") if pixels.ndim == 2 else ("srgb", "rgb16")
    image = library.Image.new_from_array(pixels, interpretation=names[pixels.dtype == np.uint16]).copy()
    image.set_type(library.GValue.blob_type, "icc-profile-data", icc)
    try:
        imported = image.icc_import(embedded=True, pcs="xyz", intent="relative")
        # libvips swaps an unusable profile for its own without a word.
        if imported.get("icc-profile-data") != icc:
            raise library.Error("unusable profile")
        return imported.XYZ2scRGB().numpy().reshape(*pixels.shape[:2], 3)
    except library.Error:
        raise LacunarError("The ICC profile is damaged or not for RGB or grey; assign a valid one.") from None
