"""Where an output differs from its truth: inside the hole or outside it."""

from typing import NamedTuple

import cv2
import numpy as np

from ..core.pixels import Image, Mask, as_rgb, from_float, full_scale, to_float

_STRIP_PIXELS = 1 << 17


class Differences(NamedTuple):
    """Errors are sums over pixels of the absolute differences, on a scale of 0-1."""

    changed_outside: int
    error_inside: float
    error_outside: float


def differences(truth: Image, output: Image, mask: Mask) -> Differences:
    """Compared at the coarser of the two depths, so that saving with fewer bits is not a change."""
    depth = min(truth.dtype, output.dtype, np.dtype(np.uint16), key=lambda dtype: dtype.itemsize)
    changed, inside, outside = 0, 0.0, 0.0
    rows = max(_STRIP_PIXELS // truth.shape[1], 1)
    for top in range(0, len(truth), rows):
        first, second = (_at_depth(image[top : top + rows], depth) for image in (truth, output))
        error = np.asarray(cv2.absdiff(first, second), depth)
        known = (~mask[top : top + rows]).view(np.uint8)
        total, there = cv2.norm(error, cv2.NORM_L1), cv2.norm(error, cv2.NORM_L1, known)
        inside, outside = inside + total - there, outside + there
        if there:
            changed += np.count_nonzero(np.logical_and(error[..., 0] | error[..., 1] | error[..., 2], known))
    return Differences(int(changed), inside / full_scale(depth), outside / full_scale(depth))


def _at_depth(strip: Image, depth: np.dtype) -> Image:
    return as_rgb(strip if strip.dtype == depth else from_float(to_float(strip), depth))
