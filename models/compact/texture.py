"""Bend a smooth fill to the picture's own texture.

A biharmonic fill assumes one relation between neighbouring pixels. The real one depends on the lens, the sharpening
and the resampling, and the known pixels show it: fit an autoregressive model to their lightness, then move the
hole's lightness towards its most likely value under that model. It matters most in cracks a few pixels wide.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ...core.pixels import Mask

Plane = NDArray[np.float32]
_REACH = 4
_ITERATIONS = 12  # few on purpose: the model knows fine detail, and nothing of wide holes
_FEWEST_SAMPLES, _MOST_SAMPLES = 500, 30_000
_RIDGE = (0.1 / 255) ** 2


def follow_texture(filled: Plane, hole: Mask) -> Plane:
    """`filled` is H x W x 3 in 0-1. Only the hole changes."""
    lightness = np.asarray(cv2.transform(filled, np.full((1, 3), 1 / 3, np.float32)), np.float32).reshape(hole.shape)
    whitener = _fit_whitener(lightness, hole)
    if whitener is None:
        return filled
    # Whitening, then its transpose.
    precision = cv2.filter2D(np.pad(whitener, _REACH), -1, whitener, borderType=cv2.BORDER_CONSTANT)
    inside = hole.astype(np.float32)
    # A mirrored border does not follow the model, so pixels near it keep the smooth fill.
    inside[:_REACH] = inside[-_REACH:] = inside[:, :_REACH] = inside[:, -_REACH:] = 0

    change = np.zeros_like(lightness)
    residual = -inside * cv2.filter2D(lightness, -1, precision, borderType=cv2.BORDER_REFLECT)
    direction, energy = residual.copy(), np.vdot(residual, residual)
    for _ in range(_ITERATIONS):  # conjugate gradients
        if energy < 1e-12:
            break
        pushed = inside * cv2.filter2D(direction, -1, precision, borderType=cv2.BORDER_CONSTANT)
        length = energy / np.vdot(direction, pushed)
        change += length * direction
        residual -= length * pushed
        previous, energy = energy, np.vdot(residual, residual)
        direction = residual + energy / previous * direction
    return np.clip(filled + change[..., None], 0, 1)


def _fit_whitener(lightness: Plane, hole: Mask) -> Plane | None:
    """The kernel that gives a pixel less its prediction from those before it; None if too little is known."""
    side = 2 * _REACH + 1
    count = side * side // 2 + 1
    if min(hole.shape) < side:
        return None
    support = (np.arange(side * side) < count).reshape(side, side).astype(np.uint8)
    rows, columns = np.nonzero(cv2.dilate(hole.astype(np.uint8), support)[_REACH:-_REACH, _REACH:-_REACH] == 0)
    if len(rows) < _FEWEST_SAMPLES:
        return None
    step = (1 + len(rows) // _MOST_SAMPLES) | 1  # odd, to sample all phases of JPEG's blocks
    windows = sliding_window_view(lightness, (_REACH + 1, side))[rows[::step], columns[::step]]
    windows = windows.reshape(len(windows), -1)[:, :count]
    # Differences from the left neighbour, so that a flat plane is predicted exactly.
    differences = (windows - windows[:, -2:-1]).astype(np.float64)
    moments = differences.T @ differences / len(differences)
    weights = np.linalg.solve(moments[:-2, :-2] + _RIDGE * np.eye(count - 2), moments[:-2, -1])
    taps = np.concatenate([-weights, [weights.sum() - 1, 1], np.zeros(count - 1)])
    return taps.reshape(side, side).astype(np.float32)
