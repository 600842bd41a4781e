"""The one interface of classical fills and networks."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..core.errors import LacunarError
from ..core.pixels import Image, Mask, check_image, check_mask


@dataclass(frozen=True)
class Restoration:
    image: Image
    # H x W: each pixel's expected error as a share of the full range, from models that estimate it.
    uncertainty: NDArray[np.floating] | None = None


class Restorer(ABC):
    """A subclass writes `fill`. It never sees inside the hole, and cannot change a pixel outside it."""

    estimates_uncertainty = False

    def __call__(self, image: Image, mask: Mask) -> Image:
        return self.restore(image, mask).image

    def restore(self, image: Image, mask: Mask) -> Restoration:
        check_image(image)
        check_mask(mask, image)
        if mask.all():
            raise LacunarError("The mask covers everything, so there is nothing to restore from; is it inverted?")
        if not mask.any():
            nothing = np.zeros(mask.shape, np.float32) if self.estimates_uncertainty else None
            return Restoration(image.copy(), nothing)
        known = ~mask if image.ndim == 2 else np.repeat(~mask[..., None], 3, axis=2)
        filled = self.fill(np.multiply(image, known, order="C"), np.ascontiguousarray(mask))
        result = filled if isinstance(filled, Restoration) else Restoration(filled)
        np.copyto(result.image, image, where=known)
        return result

    @abstractmethod
    def fill(self, image: Image, mask: Mask) -> Image | Restoration:
        """Return the image's shape and type. Its hole is zero, and it is a copy that may be written to."""
