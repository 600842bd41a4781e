"""What an image file says of itself, read without decoding its pixels."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import PIL.Image
from PIL import BmpImagePlugin, Jpeg2KImagePlugin, JpegImagePlugin, PngImagePlugin, WebPImagePlugin

from .errors import LacunarError
from .settings import MOST_PIXELS

_ORIENTATION_TAG = 0x0112
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# The plug-ins are called directly, as `Image.open` has a process-wide size limit below ours.
_PILLOW_READERS = {
    b"\x89PNG": PngImagePlugin.PngImageFile,
    b"\xff\xd8\xff": JpegImagePlugin.JpegImageFile,
    b"RIFF": WebPImagePlugin.WebPImageFile,
    b"BM": BmpImagePlugin.BmpImageFile,
    b"\0\0\0\x0cjP": Jpeg2KImagePlugin.Jpeg2KImageFile,
    b"\xff\x4f\xff\x51": Jpeg2KImagePlugin.Jpeg2KImageFile,
}


@dataclass(frozen=True)
class Header:
    format: str
    width: int  # as shown, that is after the EXIF turn
    height: int
    orientation: int = 1
    icc: bytes | None = None
    dpi: tuple[float, float] | None = None
    alpha: bool = False
    transparent_level: int | None = None  # in a grey PNG, which OpenCV reads as opaque

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def size_text(self) -> str:
        return f"{self.width} x {self.height}"


def vips() -> Any:
    """libvips, loaded on first use. Its cache is off: it would hold pixels, and serve files since changed."""
    import pyvips

    library: Any = pyvips
    library.cache_set_max(0)
    return library


def damaged(path: Path) -> LacunarError:
    return LacunarError(f"{path} is truncated or damaged; copy or save it again.")


def read_header(path: Path) -> Header:
    try:
        with Path(path).open("rb") as file:
            start = file.read(8)
    except OSError as error:
        raise LacunarError(f"{path} cannot be read: {error.strerror}.") from None
    if not start:
        raise LacunarError(f"{path} is empty; copy or save it again.")
    header = _tiff_header(path) if start.startswith(_TIFF_SIGNATURES) else _pillow_header(path, start)
    if header.width * header.height > MOST_PIXELS:
        raise LacunarError(f"{path} is {header.size_text}, more than 400 megapixels; cut it into parts.")
    return header


def _shown(kind: str, size: tuple[int, int], orientation: object, **facts: Any) -> Header:
    turn = orientation if isinstance(orientation, int) and 1 <= orientation <= 8 else 1
    width, height = size[::-1] if turn > 4 else size
    return Header(kind, width, height, turn, **facts)


def _not_rgb(path: Path, space: str) -> LacunarError:
    return LacunarError(f"{path} is in {space} colour, which has no single RGB reading; convert it to RGB.")


def _pillow_header(path: Path, start: bytes) -> Header:
    reader = next((reader for signature, reader in _PILLOW_READERS.items() if start.startswith(signature)), None)
    if reader is None:
        raise LacunarError(f"{path} is not a PNG, JPEG, TIFF, WebP, BMP or JPEG 2000 image; convert or remove it.")
    try:
        with reader(path) as file:
            # The base method, since PNG's own decodes the whole image in search of a late tag.
            orientation = PIL.Image.Image.getexif(file).get(_ORIENTATION_TAG)
            frames, alpha = getattr(file, "n_frames", 1), file.has_transparency_data
    except (OSError, SyntaxError, ValueError, EOFError):
        raise damaged(path) from None
    if file.mode == "CMYK":
        raise _not_rgb(path, "CMYK")
    if frames > 1:
        raise LacunarError(f"{path} is an animation of {frames} frames; save one image per file.")
    icc = _jpeg2000_profile(path) if file.format == "JPEG2000" else file.info.get("icc_profile")
    across, down = map(float, file.info.get("dpi", (0, 0)))
    dpi = (across, down) if across > 0 and down > 0 else None
    level = file.info.get("transparency") if file.mode in ("1", "L", "I;16") else None
    facts = {"icc": icc or None, "dpi": dpi, "alpha": alpha, "transparent_level": level}
    kind = "grey JPEG2000 with alpha" if (file.format, file.mode) == ("JPEG2000", "LA") else file.format or ""
    return _shown(kind, file.size, orientation, **facts)


def _jpeg2000_profile(path: Path) -> bytes | None:
    """Archives' masters carry a profile and odd depths, and Pillow reports neither."""
    with Path(path).open("rb") as file:
        boxes, _, codestream = file.read(1 << 21).partition(b"\xff\x4f\xff\x51")
    # Pillow, which decodes grey with alpha, would cut 16 bits to 8.
    if len(codestream) > 38 and (depth := codestream[38] + 1) not in ((8,) if codestream[37] == 2 else (8, 16)):
        raise LacunarError(f"{path} has {depth}-bit samples, which cannot be read exactly; save it as a 16-bit TIFF.")
    at = boxes.find(b"colr\x02")
    return boxes[at + 7 : at - 4 + int.from_bytes(boxes[at - 4 : at])] if at >= 4 else None


def _tiff_header(path: Path) -> Header:
    library = vips()
    try:
        first = library.Image.tiffload(os.fspath(path))
        count = first.get_n_pages()
        others = (library.Image.tiffload(os.fspath(path), page=page) for page in range(1, count))
        only_previews = all(_is_preview(other, first) for other in others)
    except library.Error:
        raise damaged(path) from None
    if not only_previews:
        raise LacunarError(f"{path} is a multi-page TIFF of {count} pages; save one image per file.")
    if first.bands > 4:
        raise LacunarError(f"{path} has {first.bands} bands; save one band, or three as RGB.")
    if first.interpretation in ("cmyk", "lab", "labq", "labs"):
        raise _not_rgb(path, "CMYK" if first.interpretation == "cmyk" else "Lab")
    tags = {name: first.get(name) for name in first.get_fields()}
    dpi = (first.xres * 25.4, first.yres * 25.4) if "resolution-unit" in tags else None
    facts = {"icc": tags.get("icc-profile-data"), "dpi": dpi, "alpha": first.bands in (2, 4)}
    return _shown("TIFF", (first.width, first.height), tags.get("orientation"), **facts)


def _is_preview(page: Any, first: Any) -> bool:
    """Scanners and pyramids store reduced copies as further pages."""
    same_shape = abs(page.height - first.height * page.width / first.width) <= 2
    return same_shape and page.width <= (first.width + 1) // 2
