"""Labelled rows of pictures laid out as one sheet."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image as Canvas
from PIL import ImageDraw, ImageFont

from ..core.errors import LacunarError
from ..core.pixels import Image, Mask, as_rgb, from_float, to_float

CELL = 320
GAP = 6
FONT_SIZE = 14
LINE_HEIGHT = 20


def contact_sheet(
    rows: Sequence[Sequence[Image | Mask | None]],
    *,
    columns: Sequence[str] = (),
    labels: Sequence[str] = (),
    cell: int | None = CELL,
) -> Image:
    """Lay `rows` of images or masks out on white, as one 8-bit RGB image.

    `columns` are headings, and `labels` stand left of their rows. `None` leaves a place empty. A picture whose longer
    side exceeds `cell` is shrunk to it and none is enlarged; `cell=None` keeps every pixel.
    """
    tiles = {
        (row, column): thumbnail(picture, cell)
        for row, pictures in enumerate(rows)
        for column, picture in enumerate(pictures)
        if picture is not None
    }
    if not tiles:
        raise LacunarError("A contact sheet needs at least one picture.")
    font = ImageFont.load_default(FONT_SIZE)
    heights = [LINE_HEIGHT if labels else 0] * max(len(rows), len(labels))
    widths = [0] * max(len(columns), *map(len, rows))
    widths[: len(columns)] = [int(font.getlength(heading)) + 1 for heading in columns]
    for (row, column), tile in tiles.items():
        heights[row] = max(heights[row], tile.shape[0])
        widths[column] = max(widths[column], tile.shape[1])
    tops = _starts(LINE_HEIGHT if columns else 0, heights)
    lefts = _starts(max((int(font.getlength(label)) + GAP for label in labels), default=0), widths)

    sheet = Canvas.new("RGB", (lefts[-1], tops[-1]), "white")
    pen = ImageDraw.Draw(sheet)
    for (row, column), tile in tiles.items():
        height, width = tile.shape[:2]
        left, top = lefts[column] + (widths[column] - width) // 2, tops[row] + (heights[row] - height) // 2
        # A frame, or a white hole at the picture's edge would run into the page.
        pen.rectangle((left - 1, top - 1, left + width, top + height), outline="grey")
        sheet.paste(Canvas.fromarray(tile), (left, top))
    for heading, left, width in zip(columns, lefts, widths, strict=False):
        pen.text((left + width / 2, tops[0] / 2), heading, fill="black", font=font, anchor="mm")
    for label, top, height in zip(labels, tops, heights, strict=False):
        pen.text((GAP, top + height / 2), label, fill="black", font=font, anchor="lm")
    return np.array(sheet)


def _starts(margin: int, lengths: Sequence[int]) -> list[int]:
    """Where each cell begins, followed by the length of the whole sheet."""
    return np.cumsum([margin + GAP, *(length + GAP for length in lengths)]).tolist()


def thumbnail(picture: Image | Mask, cell: int | None = CELL) -> Image:
    """The picture as a sheet shows it, for callers who cannot hold all their pictures at full size."""
    pixels: Image = picture.astype(np.uint8) * 255 if picture.dtype == bool else picture
    rows, columns = pixels.shape[:2]
    if cell is not None and max(rows, columns) > cell:
        scale = cell / max(rows, columns)
        size = (max(1, round(columns * scale)), max(1, round(rows * scale)))
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    return as_rgb(from_float(to_float(pixels), np.dtype(np.uint8)))
