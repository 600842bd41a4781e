"""Fills that need no training."""

import cv2
import numpy as np

from ..core.pixels import Image, Mask, from_float, to_float
from .restorer import Restorer

_RADIUS = 3


class Flat(Restorer):
    """The median known colour."""

    def fill(self, image: Image, mask: Mask) -> Image:
        known = ~mask
        planes = image.reshape(*mask.shape, -1)
        for channel in range(planes.shape[2]):
            median = np.median(planes[..., channel][known], overwrite_input=True)
            np.copyto(planes[..., channel], median if image.dtype.kind == "f" else round(median), "unsafe", mask)
        return image


class Telea(Flat):
    """Fast marching (Telea 2004), by OpenCV."""

    method = cv2.INPAINT_TELEA

    def fill(self, image: Image, mask: Mask) -> Image:
        # OpenCV reads some hole pixels near the border, so they must hold something harmless.
        image, hole = super().fill(image, mask), mask.astype(np.uint8)
        if image.dtype == np.uint8:
            return cv2.inpaint(image, hole, _RADIUS, self.method)
        planes = image.reshape(*mask.shape, -1)
        for channel in range(planes.shape[2]):
            # Both methods have constants that suit a range of 0-255.
            levels = to_float(planes[..., channel]) * 255
            planes[..., channel] = from_float(cv2.inpaint(levels, hole, _RADIUS, self.method) / 255, image.dtype)
        return image


class NavierStokes(Telea):
    """Transport along isophotes (Bertalmio, Bertozzi and Sapiro 2001), by OpenCV."""

    method = cv2.INPAINT_NS


class Biharmonic(Restorer):
    """The surface of least bending through the known pixels, as scikit-image's `inpaint_biharmonic` gives."""

    def fill(self, image: Image, mask: Mask) -> Image:
        from .biharmonic import fill_biharmonic

        return fill_biharmonic(image, mask)
