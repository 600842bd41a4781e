"""A truth and an output to score, with the work that metrics and methods share."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np

from ..core.dataset import Letter
from ..core.errors import LacunarError
from ..core.pixels import Image, Mask, check_image, check_mask

T = TypeVar("T")


class _Sharing:
    def __init__(self) -> None:
        self._results: dict[Hashable, Any] = {}

    def shared(self, compute: Callable[..., T], *settings: Hashable) -> T:
        """`compute(self, *settings)`, worked out once."""
        key = (compute, *settings)
        if key not in self._results:
            self._results[key] = compute(self, *settings)
        return self._results[key]


class Truth(_Sharing):
    """A true image and what is known of it. Make it once and pair it with every method's output.

    `profile` is the ICC profile of the truth and its outputs, or None for sRGB.
    """

    def __init__(
        self,
        image: Image,
        mask: Mask | None = None,
        ink: Mask | None = None,
        letters: Sequence[Letter] | None = None,
        profile: bytes | None = None,
        device: str = "auto",
    ) -> None:
        super().__init__()
        check_image(image, "truth")
        for labels in (mask, ink):
            if labels is not None:
                check_mask(labels, image)
        self.image = image
        self.mask = None if mask is None else np.ascontiguousarray(mask)
        self.ink = ink
        self.letters = letters
        self.profile = profile
        self.device = device


class Pair(_Sharing):
    """One method's output beside its truth."""

    def __init__(self, truth: Truth, output: Image) -> None:
        super().__init__()
        check_image(output, "output")
        if output.shape[:2] != truth.image.shape[:2]:
            found, wanted = (f"{image.shape[1]} x {image.shape[0]}" for image in (output, truth.image))
            raise LacunarError(f"The output is {found} and the truth is {wanted}. Restore at the truth's size.")
        self.truth = truth
        self.output = output
