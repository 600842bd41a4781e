"""What an image and a mask are, and conversions between pixel types."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .errors import LacunarError

Image = NDArray[Any]  # H x W or H x W x 3, RGB; uint8, uint16 or float in 0-1
Mask = NDArray[np.bool_]  # H x W; True = hole


def check_image(image: Image, name: str = "image") -> None:
    if not isinstance(image, np.ndarray):
        raise LacunarError(f"{name} is a {type(image).__name__}; pass a NumPy array.")
    if image.ndim < 2 or image.shape[2:] not in ((), (3,)) or image.size == 0:
        raise LacunarError(f"{name} has shape {image.shape}; pass H x W (grey) or H x W x 3 (RGB).")
    if image.dtype.kind == "f":
        low, high = image.min(), image.max()
        if np.isnan(low):
            raise LacunarError(f"{name} holds NaN; replace those pixels with values in 0-1.")
        if low < 0 or high > 1:
            raise LacunarError(f"{name} has float values from {low:g} to {high:g}; scale or clip them to 0-1.")
    elif image.dtype not in (np.uint8, np.uint16):
        raise LacunarError(f"{name} has pixels of type {image.dtype}; use uint8, uint16 or float in 0-1.")


def check_mask(mask: Mask, image: Image) -> None:
    if not isinstance(mask, np.ndarray) or mask.dtype != np.bool_:
        raise LacunarError("The mask must be a boolean array with True for the hole, such as `mask > 127`.")
    if mask.shape != image.shape[:2]:
        raise LacunarError(f"The mask has shape {mask.shape} but the image {image.shape[:2]}; they must agree.")


def full_scale(dtype: DTypeLike) -> float:
    """The value of white. It comes from the type, never from the pixels."""
    kind = np.dtype(dtype)
    return float(2 ** (8 * kind.itemsize) - 1) if kind.kind == "u" else 1.0


def to_float(image: Image) -> NDArray[np.float32]:
    """A new float32 array in 0-1."""
    return np.divide(image, np.float32(full_scale(image.dtype)), dtype=np.float32)


def from_float(values: NDArray[Any], dtype: DTypeLike) -> Image:
    """Clip to 0-1 and round to the pixel type."""
    clipped = np.clip(values, 0, 1)
    if np.dtype(dtype).kind == "u":
        clipped *= full_scale(dtype)
        np.rint(clipped, out=clipped)
    return clipped.astype(dtype, copy=False)


def as_rgb(image: Image) -> Image:
    return image if image.ndim == 3 else np.repeat(image[..., None], 3, axis=2)
