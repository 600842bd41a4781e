"""Tells ink from ground in any palette, by a linear discriminant fitted on the truth page."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ..core.pixels import Image, Mask, as_rgb, to_float

_GROUND_SIGMA = 32
_STROKE_SIGMA = 1
# Deep inside solid ink no ground is in reach; this much of the page's mean ground keeps the estimate finite.
_GROUND_PRIOR = 1e-4
_CHUNK = 32_768


@dataclass(frozen=True)
class InkModel:
    weights: np.ndarray  # of R, G and B in 0-1
    ground: np.ndarray  # what the weights give on bare ground, at each pixel

    def inkness(self, image: Image) -> np.ndarray:
        """About 0 on the ground and 1 on ink."""
        projected = cv2.transform(to_float(as_rgb(image)), self.weights[None])
        inkness = cv2.GaussianBlur(projected, (0, 0), _STROKE_SIGMA, dst=projected, borderType=cv2.BORDER_REFLECT)
        inkness -= self.ground
        return inkness


def fit_ink_model(truth: Image, labels: Mask | None = None) -> InkModel | None:
    """None if the page has no ink, nothing else, or ink of the ground's own colour."""
    colours = to_float(as_rgb(truth))
    labels = _guess_labels(colours) if labels is None else labels
    inked = np.count_nonzero(labels)
    if not 0 < inked < labels.size:
        return None
    bare = (~labels).astype(np.float32)
    density = wide_blur(bare) + np.float32(_GROUND_PRIOR)
    ground, features = np.empty((2, 3, *labels.shape), np.float32)
    for channel in range(3):
        plane = cv2.extractChannel(colours, channel)
        uninked = plane * bare
        prior = _GROUND_PRIOR * cv2.sumElems(uninked)[0] / (labels.size - inked)
        np.divide(wide_blur(uninked) + prior, density, out=ground[channel])
        cv2.GaussianBlur(plane, (0, 0), _STROKE_SIGMA, dst=features[channel], borderType=cv2.BORDER_REFLECT)
    features -= ground
    ink_mean, ink_spread = _moments(features.reshape(3, -1), labels.reshape(-1))
    bare_mean, bare_spread = _moments(features.reshape(3, -1), bare.reshape(-1))
    contrast = ink_mean - bare_mean
    if np.abs(contrast).max() < 1e-5:
        return None
    weights = np.linalg.solve(ink_spread + bare_spread + np.eye(3) / 255**2, contrast)
    weights = (weights / (contrast @ weights)).astype(np.float32)
    return InkModel(weights, np.tensordot(weights, ground, 1) + np.float32(bare_mean @ weights))


def wide_blur(plane: np.ndarray) -> np.ndarray:
    """A Gaussian blur of sigma 32 with mirrored borders.

    It only damps the cosines of each axis, and all but the lowest twentieth to nothing, so thin matrices do it.
    """
    down, across = (_damped_cosines(length) for length in plane.shape)
    return down.T @ (down @ plane @ across.T @ across)


def _damped_cosines(length: int) -> np.ndarray:
    """B such that B.T @ B is the blur along an axis, to one part in ten million."""
    frequencies = np.pi / length * np.arange(math.ceil(5.7 / _GROUND_SIGMA * length / np.pi))[:, None]
    norms = np.sqrt(np.where(frequencies > 0, 2, 1) / length)
    damping = np.exp(-((frequencies * _GROUND_SIGMA) ** 2) / 4)
    return (norms * damping * np.cos(frequencies * (np.arange(length) + 0.5))).astype(np.float32)


def _moments(features: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of the chosen columns, summed in float64."""
    sums, products = np.zeros(3), np.zeros((3, 3))
    for start in range(0, chosen.size, _CHUNK):
        part = features[:, start : start + _CHUNK].astype(np.float64)
        kept = part * chosen[start : start + _CHUNK]
        sums += kept.sum(axis=1)
        products += kept @ part.T
    count = np.count_nonzero(chosen)
    return sums / count, products / count - np.outer(sums, sums) / count**2


def _guess_labels(colours: np.ndarray) -> Mask:
    """The smaller of Otsu's two classes on the first principal colour, once the lighting is taken out."""
    from skimage.filters import threshold_otsu

    pixels = colours.reshape(-1, 3)
    _, spread = _moments(pixels.T, np.ones(len(pixels), bool))
    principal = colours @ np.linalg.eigh(spread).eigenvectors[:, -1].astype(np.float32)
    if principal.min() == principal.max():
        return np.zeros(principal.shape, bool)
    detail = principal - wide_blur(principal)
    above = detail > threshold_otsu(detail)
    return above if 2 * np.count_nonzero(above) <= above.size else ~above
