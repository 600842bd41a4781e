"""Palimpsests with a known truth, made of two real pages (DIBCO's `*_source.png` and `*_target.png`)."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ...core.images import read_image
from ...core.mask_files import read_mask
from ...core.pixels import Image, Mask, as_rgb, from_float, to_float

# The pages that designs were chosen on: DIBCO 2009's five, and for the finder the first five of H-DIBCO 2010's ten.
TUNING_PAGES, FINDER_TUNING_PAGES = 5, 10


@dataclass(frozen=True)
class WrittenPage:
    image: Image
    ink: Mask

    def across(self, other: "WrittenPage") -> "WrittenPage":
        """Turned a quarter, and repeated to cover the other page."""
        height, width = other.ink.shape

        def laid(pixels: Image) -> Image:
            padding = [(0, height), (0, width), (0, 0)][: pixels.ndim]
            return np.ascontiguousarray(np.pad(np.rot90(pixels), padding, mode="wrap")[:height, :width])

        return WrittenPage(laid(self.image), laid(self.ink))


def thickened(ink: Mask, by: int) -> Mask:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * by + 1, 2 * by + 1))
    return cv2.dilate(ink.view(np.uint8), disc) > 0


def crossed_pages(folder: Path, final: bool, tuning: int = TUNING_PAGES) -> Iterator[tuple[WrittenPage, WrittenPage]]:
    """Each page, with the next one laid across it."""
    sources = sorted(folder.glob("*_source.png"))
    pages = [
        WrittenPage(read_image(path), read_mask(path.with_name(path.name.replace("_source", "_target")), "black"))
        for path in (sources[tuning:] if final else sources[:tuning])
    ]
    for page, following in zip(pages, pages[1:] + pages[:1], strict=True):
        yield page, following.across(page)


def overlaid(upper: WrittenPage, lower: WrittenPage, matched: bool = False) -> Image:
    """The lower page shows at a third of its own contrast or, if `matched`, of the upper page's."""
    above, below = (as_rgb(to_float(page.image)) for page in (upper, lower))
    share = (_contrast(upper) / _contrast(lower) if matched else 1) / 3
    return from_float(above * (1 + share * (below / np.median(below, axis=(0, 1)) - 1)), np.uint8)


def _contrast(page: WrittenPage) -> float:
    return 1 - float(np.median(page.image[page.ink]) / np.median(page.image[thickened(page.ink, 8) & ~page.ink]))
