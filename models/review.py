"""`OUT-review/`: what was invented, how unsure it is, and the masks that were found."""

import json
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.files import file_hash, read_text, write_text
from ..core.images import write_image
from ..core.output import BOOKKEEPING
from ..core.pixels import Image, Mask, as_rgb, full_scale

_TINT = (0, 110, 255)  # blue, which neither inks nor parchment have
_TINT_SHARE = 0.4
_WHITE_ERROR = 0.25  # the expected error, as a share of the range, that the map shows as white


def overlay(image: Image, mask: Mask) -> Image:
    """An 8-bit picture of the result with its filled pixels tinted."""
    plain = as_rgb(cv2.convertScaleAbs(image, alpha=255 / full_scale(image.dtype)))
    tinting = np.column_stack([np.eye(3) * (1 - _TINT_SHARE), np.multiply(_TINT, _TINT_SHARE)])
    return cv2.copyTo(cv2.transform(plain, tinting), mask.view(np.uint8), plain)


def uncertainty_picture(uncertainty: NDArray[np.floating]) -> Image:
    return cv2.convertScaleAbs(uncertainty, alpha=255 / _WHITE_ERROR)


@dataclass(frozen=True)
class Review:
    folder: Path

    @classmethod
    def beside(cls, out: Path) -> "Review":
        return cls(out.with_name(f"{out.name}-review"))

    def path(self, part: str, name: str) -> Path:
        """`part` is mask, overlay or uncertainty."""
        return self.folder / part / f"{name}.png"

    def save_found_mask(self, name: str, mask: Mask, image_hash: str) -> None:
        self._write_stamp(name, image=image_hash)
        write_image(self.path("mask", name), mask)
        self._write_stamp(name, image=image_hash, found=self.mask_hash(name))

    def mask_hash(self, name: str) -> str:
        return file_hash(self.path("mask", name))

    def stamp(self, name: str) -> dict[str, str]:
        """Hashes of the `image` that the mask was found on, of the mask as `found`, and as last `used`."""
        path = self._stamp_path(name)
        return json.loads(read_text(path)) if path.exists() else {}

    def mark_used(self, name: str, mask_hash: str) -> None:
        self._write_stamp(name, **self.stamp(name) | {"used": mask_hash})

    def is_corrected(self, name: str) -> bool:
        """Whether the saved mask is the user's work, which no run may discard."""
        return self.path("mask", name).exists() and self.stamp(name).get("found") != self.mask_hash(name)

    def _stamp_path(self, name: str) -> Path:
        return self.folder / BOOKKEEPING / "masks" / f"{name}.json"

    def _write_stamp(self, name: str, **hashes: str) -> None:
        write_text(self._stamp_path(name), json.dumps(hashes))
