"""The pictures of one case, in forms that any browser shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from ...core.files import atomic
from ...core.images import read_header, read_image, write_image
from ...core.pixels import Image, Mask, as_rgb, from_float, full_scale, to_float
from ...core.profiles import linear_srgb
from ...metrics.scielab import scielab_map
from ..cases import Case

MOST_LOSSLESS_PIXELS = 1 << 20
LONGEST_SIDE = 4096
THUMBNAIL_SIDE = 256
ERROR_LIMIT = 40
OUTLINE_COLOUR = (0, 150, 255)
NOTE = f"Pictures over a megapixel are shown as JPEG, at most {LONGEST_SIDE} px long; the scores use the originals."


class Layer(NamedTuple):
    """Something the viewer can show. `method` is an index, or None for what is not scored."""

    label: str
    file: str
    method: int | None = None


class Shown(NamedTuple):
    width: int
    height: int
    type: str
    thumbnails: bool


TRUTH = Layer("truth", "truth")
BLANKED = Layer("input", "input")


def layers_of(case: Case) -> list[Layer]:
    """Loose images have no damaged version, so the truth with its hole blanked stands for the input."""
    methods = [Layer(method, str(index), index) for index, method in enumerate(case.outputs)]
    return [TRUTH, *[BLANKED] * (case.mask is not None and case.damaged is None), *methods]


@dataclass(frozen=True)
class DrawCase:
    folder: Path
    layers: Sequence[Layer]

    def __call__(self, item: tuple[int, Case]) -> Shown:
        index, case = item
        height, width = read_header(case.truth).shape
        kind = "png" if height * width <= MOST_LOSSLESS_PIXELS else "jpg"
        shown = Shown(width, height, kind, max(height, width) > 2 * THUMBNAIL_SIDE)
        folder = self.folder / str(index)
        if not (folder / f"{TRUTH.file}.{kind}").exists():
            self._draw(case, folder, shown)
        return shown

    def _draw(self, case: Case, folder: Path, shown: Shown) -> None:
        truth, mask, profile = read_image(case.truth), case.read_mask(), case.read_profile()

        def write(layer: Layer, image: Image) -> None:
            picture = _for_screen(_shrunk(image, LONGEST_SIDE), profile)
            if shown.thumbnails:
                write_image(folder / f"{layer.file}-small.{shown.type}", _shrunk(picture, THUMBNAIL_SIDE))
            write_image(folder / f"{layer.file}.{shown.type}", picture)

        if mask is not None:
            _write_hole(folder / "hole.png", mask)
            if BLANKED in self.layers:
                blanked = truth.copy()
                blanked[mask] = full_scale(truth.dtype)
                write(BLANKED, blanked)
        for layer in self.layers:
            if layer.method is not None:
                output = case.read_output(layer.label, truth, mask)
                write(layer, output)
                errors = _shrunk(scielab_map(truth, output, profile=profile), LONGEST_SIDE)
                write_image(folder / f"{layer.file}-error.{shown.type}", _coloured(errors))
        write(TRUTH, truth)  # last, since it marks the case as done


@cache
def error_colours() -> Image:
    """256 x 1 x 3, RGB, from no error up to the limit."""
    return np.ascontiguousarray(
        cv2.applyColorMap(np.arange(256, dtype=np.uint8)[:, None], cv2.COLORMAP_MAGMA)[..., ::-1]
    )


def _coloured(errors: NDArray[np.float32]) -> Image:
    """By the square root, so that one scale shows both a faint cast and a wrong fill."""
    return cv2.applyColorMap(cv2.convertScaleAbs(cv2.sqrt(errors), alpha=255 / ERROR_LIMIT**0.5), error_colours())


def _shrunk(image: Image, side: int) -> Image:
    height, width = image.shape[:2]
    if (scale := side / max(height, width)) >= 1:
        return image
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def _for_screen(image: Image, profile: bytes | None) -> Image:
    if profile is not None:
        linear = linear_srgb(image, profile).clip(0, 1)
        image = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return as_rgb(image if image.dtype == np.uint8 else from_float(to_float(image), np.uint8))


def _write_hole(path: Path, mask: Mask) -> None:
    """The hole in one colour on a transparent ground, from which the page draws its outline."""
    picture = PIL.Image.fromarray((_shrunk(mask.astype(np.uint8) * np.uint8(255), LONGEST_SIDE) > 127).view(np.uint8))
    picture.putpalette(OUTLINE_COLOUR * 2)
    with atomic(path) as partial:
        picture.save(partial, transparency=0, bits=1, compress_level=1)
