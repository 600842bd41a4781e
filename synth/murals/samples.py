"""The pixels of a mural data set's samples."""

import cv2
import numpy as np

from ...core.pixels import Image, Mask, full_scale
from ...masks import numbered
from .plan import Job, Piece
from .settings import MuralSettings


def damaged(truth: Image, mask: Mask) -> Image:
    """A copy that is white in the hole."""
    return np.asarray(cv2.copyTo(np.full_like(truth, full_scale(truth.dtype)), mask.view(np.uint8), truth.copy()))


def cut(picture: Image, piece: Piece) -> Image:
    return picture[piece.top : piece.top + piece.shape[0], piece.left : piece.left + piece.shape[1]]


def masks_of(job: Job, piece: Piece, settings: MuralSettings, seed: int) -> dict[str, Mask]:
    return numbered(piece.shape, piece.index, settings.masks, seed, f"murals {job.split}")
