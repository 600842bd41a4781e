"""The one reader and writer of image files."""

import os
import re
import struct
import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

from .errors import LacunarError, raise_if_any
from .files import atomic
from .headers import Header, damaged, read_header, vips
from .pixels import Image, as_rgb, check_image, from_float, full_scale

__all__ = ["Header", "check_files", "decode", "find_images", "read_header", "read_image", "turned", "write_image"]

SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp", ".jp2", ".j2k", ".jpx", ".jpf"})
# Listed too, so that they stop a run by name and do not drop out of a mean unseen.
_UNREAD_SUFFIXES = frozenset({".gif", ".heic", ".avif", ".jxl", ".ppm", ".pgm", ".pbm", ".exr", ".jfif"})
_PNG_END = b"IEND\xaeB`\x82"
# Cameras pad their files, and bend the standard in their headers.
_HARMLESS_JPEG_WARNING = re.compile(r"\b\d{1,2} extraneous bytes|Invalid SOS parameters|unknown JFIF|Unknown Adobe")
_PNG_HEADER_BYTES = 33

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # pyright: ignore[reportAttributeAccessIssue]


def find_images(folder: Path) -> list[Path]:
    """Every image below the folder, sorted, without hidden files and systems' litter."""
    found = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in ("__MACOSX", "@eaDir")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    suffixes = SUFFIXES | _UNREAD_SUFFIXES
    return sorted((path for path in found if path.suffix.lower() in suffixes), key=Path.as_posix)


def turned(pixels: NDArray[Any], orientation: int) -> NDArray[Any]:
    """Stored pixels as an EXIF orientation says to show them."""
    if orientation > 4:
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return np.ascontiguousarray(pixels)


def decode(path: Path) -> tuple[Image, NDArray[Any] | None]:
    """The colours and the alpha channel, if there is one, as shown."""
    header = read_header(path)
    pixels = _DECODERS.get(header.format, _decode_plain)(path)
    alpha = None
    if pixels.ndim == 3 and pixels.shape[2] in (2, 4):
        alpha = turned(pixels[..., -1], header.orientation)
        pixels = pixels[..., 0] if pixels.shape[2] == 2 else pixels[..., :3]
    pixels = turned(pixels, header.orientation)
    if alpha is None and header.transparent_level is not None:
        alpha = (pixels != header.transparent_level) * np.uint8(255)
    return pixels, alpha


def read_image(path: Path) -> Image:
    image, alpha = decode(path)
    if alpha is not None and alpha.min() != full_scale(alpha.dtype):
        raise LacunarError(
            f"{path} has transparent pixels, which have no colour; flatten it or drop its alpha channel."
        )
    check_image(image, str(path))
    return image


def check_files(paths: Iterable[Path], read: Callable[[Path], object] = read_image) -> dict[Path, Header]:
    """Headers by path, after reporting every file that `read` would refuse."""
    headers, problems = inspect_files(paths, read)
    raise_if_any(problems)
    return headers


def inspect_files(
    paths: Iterable[Path], read: Callable[[Path], object] = read_image
) -> tuple[dict[Path, Header], list[str]]:
    """The good files' headers and the bad files' messages. Only files that may hide a fault are decoded."""
    headers, problems = {}, []
    for path in dict.fromkeys(paths):
        try:
            headers[path] = read_header(path)
        except LacunarError as error:
            problems.append(str(error))

    def try_reading(path: Path) -> None:
        try:
            if headers[path].format == "JPEG":
                _check_jpeg_data(path)
            else:
                read(path)
        except LacunarError as error:
            problems.append(str(error))
            del headers[path]

    doubtful = [path for path, header in headers.items() if header.alpha or not _is_whole_png(path)]
    with ThreadPoolExecutor(2) as pool:  # few, as each may hold a huge capture
        list(pool.map(try_reading, doubtful))
    return headers, sorted(problems)


def write_image(path: Path, image: Image, like: Header | None = None) -> None:
    """Write in the suffix's format. A PNG keeps the profile and resolution of `like`; floats become 16 bits."""
    options = []
    if image.dtype == np.bool_:
        image = image.astype(np.uint8) * np.uint8(255)
    elif image.dtype.kind == "f":
        image = from_float(image, np.uint16)
    suffix = path.suffix.lower()
    if suffix in (".jpg", ".jpeg"):
        options = [cv2.IMWRITE_JPEG_QUALITY, 90]
    if like and like.icc and like.icc[16:20] == b"RGB ":
        image = as_rgb(image)  # readers drop a colour profile from a grey PNG
    done, encoded = cv2.imencode(suffix, cv2.cvtColor(image, cv2.COLOR_RGB2BGR) if image.ndim == 3 else image, options)
    if not done:
        raise LacunarError(f"{path} cannot be encoded as {suffix}; use .png.")
    with atomic(path) as partial, partial.open("wb") as file:
        file.write(encoded[:_PNG_HEADER_BYTES].data)
        if like and suffix == ".png":
            file.write(_png_tags(like))
        file.write(encoded[_PNG_HEADER_BYTES:].data)


def _decode_plain(path: Path) -> NDArray[Any]:
    pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise damaged(path)
    if pixels.ndim == 3 and pixels.shape[2] >= 3:
        cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB if pixels.shape[2] == 3 else cv2.COLOR_BGRA2RGBA, dst=pixels)
    return pixels


def _decode_tiff(path: Path) -> NDArray[Any]:
    library = vips()
    try:
        image = library.Image.tiffload(os.fspath(path), access="sequential", fail_on="error")
        return image.numpy().reshape(image.height, image.width, *([image.bands] if image.bands > 1 else []))
    except library.Error:
        raise damaged(path) from None


def _check_jpeg_data(path: Path) -> None:
    """A JPEG has no checksum, and its decoder paints what is lost in grey with no more than a warning."""
    library = vips()
    try:
        library.Image.jpegload(os.fspath(path), shrink=8, access="sequential", fail_on="warning").avg()
    except library.Error as error:
        if not _HARMLESS_JPEG_WARNING.search(str(error)):
            raise damaged(path) from None


def _decode_jpeg(path: Path) -> NDArray[Any]:
    _check_jpeg_data(path)
    return _decode_plain(path)


def _decode_grey_jpeg2000(path: Path) -> NDArray[Any]:
    """OpenCV reads no JPEG 2000 of two channels."""
    try:
        with Jpeg2KImageFile(path) as file:
            return np.array(file)
    except OSError:
        raise damaged(path) from None


_DECODERS = {"TIFF": _decode_tiff, "JPEG": _decode_jpeg, "grey JPEG2000 with alpha": _decode_grey_jpeg2000}


def _is_whole_png(path: Path) -> bool:
    with Path(path).open("rb") as file:
        file.seek(-len(_PNG_END), os.SEEK_END)
        return file.read() == _PNG_END


def _png_tags(header: Header) -> bytes:
    """OpenCV, the quickest encoder, writes no resolution."""
    chunks = []
    if header.icc:
        chunks.append(b"iCCP" + b"ICC profile\0\0" + zlib.compress(header.icc))
    if header.dpi:
        across, down = (min(round(dpi / 0.0254), 2**31 - 1) for dpi in header.dpi)
        chunks.append(b"pHYs" + struct.pack(">IIB", *((down, across) if header.orientation > 4 else (across, down)), 1))
    return b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
