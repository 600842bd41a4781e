"""The pictures that a mural data set is made from: finding them, checking them and telling copies apart."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from ...core.challenge import PARTS, challenge_images, is_challenge
from ...core.console import note
from ...core.dataset import is_dataset
from ...core.errors import LacunarError, raise_if_any
from ...core.images import Header, read_header, read_image
from ...core.mask_files import known_hole
from ...core.pairing import name_images
from ...core.parallel import Workers, run_all
from ...core.pixels import Image, as_rgb, from_float, to_float
from ...core.profiles import is_srgb

THUMBNAIL = 24
ALIKE = 0.95  # correlation of two thumbnails' detail
PROBE = 256  # side of the piece that is encoded to foretell the data set's size


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    path: Path
    header: Header
    digest: str  # of the pixels and their profile, whatever the file's format
    detail: NDArray[np.float32]  # a thumbnail's edges, as a unit vector
    png_bytes_per_pixel: float


def find_pictures(folder: Path) -> dict[str, Path]:
    """The undamaged pictures by name: all of a folder's, or the truths of the challenge set."""
    if not folder.is_dir():
        raise LacunarError(f"{folder} is not a folder; name the folder that holds the pictures.")
    if is_dataset(folder):
        raise LacunarError(f"{folder} is a data set already; name the folder of pictures that it was made from.")
    if is_challenge(folder):
        return _challenge_truths(folder)
    found = name_images(folder)
    if mask := next((path for path in found.values() if known_hole(path) == "black"), None):
        raise LacunarError(
            f"{mask} is a mask of the Dunhuang challenge set, not a mural; "
            "name the folder that holds the set's train and test folders, or one of truths alone."
        )
    return found


def survey(pictures: dict[str, Path], least_side: int, workers: Workers | None) -> list[Source]:
    """Decode every picture once, report all bad ones together, and leave out the too small and the repeated."""
    results = run_all(_examine, list(pictures.items()), workers, "Checking pictures")
    raise_if_any([result for result in results if isinstance(result, str)])
    sources = [result for result in results if isinstance(result, Source)]
    small = [source.name for source in sources if min(source.header.shape) < least_side]
    if len(small) == len(sources):
        raise LacunarError(
            f"No picture is at least {least_side} x {least_side} ({sources[0].path} is {sources[0].header.size_text}); "
            "use larger ones, set a smaller `crop` with --config, or keep them whole with --split 0/0/100."
        )
    firsts: dict[str, Source] = {}
    copies = [
        f"{source.name} (= {first.name})"
        for source in sources
        if min(source.header.shape) >= least_side and (first := firsts.setdefault(source.digest, source)) is not source
    ]
    note_names(f"Left out as smaller than {least_side} x {least_side}", small)
    note_names("Left out as exact copies", copies)
    return list(firsts.values())


def look_alikes(sources: Sequence[Source]) -> list[list[Source]]:
    """Groups of the same picture at another size, compression or exposure. Most groups have one member."""
    details = np.stack([source.detail for source in sources])
    labels = np.arange(len(sources))
    for index, detail in enumerate(details):
        if (alike := labels[:index][details[:index] @ detail > ALIKE]).size:
            labels[np.isin(labels, alike)] = index
    groups: dict[int, list[Source]] = {}
    for label, source in zip(labels.tolist(), sources, strict=True):
        groups.setdefault(label, []).append(source)
    return list(groups.values())


def note_names(what: str, names: Sequence[str], most: int = 8) -> None:
    if names:
        more = f" and {len(names) - most} more" if len(names) > most else ""
        note(f"{what} ({len(names)}): {', '.join(names[:most])}{more}.")


def _challenge_truths(root: Path) -> dict[str, Path]:
    entries = [(part, image) for part in PARTS for image in challenge_images(root, part)]
    truths = {f"{part}/{image.name}": image.truth for part, image in entries if image.truth}
    if not truths:
        raise LacunarError(f"{root} is the Dunhuang challenge set without its truths; add train/train_GT or train_gt.")
    note(f"Reading the Dunhuang challenge set: {len(truths)} truths. Its own masks and split are not used.")
    note_names("Left out as having no truth", [f"{part}/{image.name}" for part, image in entries if not image.truth], 3)
    return truths


def _examine(picture: tuple[str, Path]) -> Source | str:
    name, path = picture
    try:
        header, pixels = read_header(path), read_image(path)
    except LacunarError as error:
        return str(error)
    try:
        profile = b"" if is_srgb(header.icc) else header.icc or b""
    except LacunarError as error:
        return f"{path}: {error}"
    digest = hashlib.sha256(f"{pixels.shape}{pixels.dtype}".encode() + profile)
    digest.update(pixels.data)
    return Source(name, path, header, digest.hexdigest(), _detail(pixels), _png_bytes_per_pixel(pixels))


def _detail(pixels: Image) -> NDArray[np.float32]:
    thumbnail = as_rgb(to_float(cv2.resize(pixels, (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA))).mean(axis=2)
    edges = np.asarray(cv2.Laplacian(thumbnail, cv2.CV_32F), np.float32)[1:-1, 1:-1].ravel()
    # The floor keeps featureless pictures from resembling each other through their rounding errors.
    return edges / np.float32(max(float(np.linalg.norm(edges)), THUMBNAIL / 100))


def _png_bytes_per_pixel(pixels: Image) -> float:
    top, left = (max(0, length - PROBE) // 2 for length in pixels.shape[:2])
    piece = pixels[top : top + PROBE, left : left + PROBE]
    encoded = cv2.imencode(".png", from_float(piece, np.uint16) if piece.dtype.kind == "f" else piece)[1]
    return encoded.size / (piece.shape[0] * piece.shape[1])
