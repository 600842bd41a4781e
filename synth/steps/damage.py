"""The record of everything laid over the truth."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ..settings import Colour
from .background import Leaf
from .colouring import paint
from .planes import Plane

FAINTEST = 0.02
"""Opacity below this is dropped, which gives every blur an end and the mask an edge."""


class Damage:
    """Paints on a leaf and remembers where: `mask` is every pixel touched, `core` the opaque marks without halo."""

    def __init__(self, leaf: Leaf) -> None:
        self.leaf = leaf
        self.mask = np.zeros(leaf.window.shape, bool)
        self.core = np.zeros(leaf.window.shape, bool)

    def lay(self, opacity: Plane, colour: Colour) -> None:
        """Paint with `opacity`, whose faintest values are cleared in place."""
        cv2.threshold(opacity, FAINTEST, 0, cv2.THRESH_TOZERO, opacity)
        paint(self.leaf.picture, opacity, colour)
        self.mask |= opacity > 0

    def over(self, truth: NDArray[np.uint8], photo: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """The photograph inside the mask, and the truth outside it, where compression would leave echoes."""
        return np.asarray(cv2.copyTo(photo, self.mask.view(np.uint8), truth.copy()), np.uint8)
