"""Damage masks: a shape and a random generator in, a boolean array out (True = hole)."""

from .folder import write_masks
from .kinds import KINDS, PAPER_KINDS, make, suite
from .morphology import dilate, medial_axis, skeleton
from .series import MaskSettings, numbered
from .walk import random_walk

__all__ = [
    "KINDS",
    "PAPER_KINDS",
    "MaskSettings",
    "dilate",
    "make",
    "medial_axis",
    "numbered",
    "random_walk",
    "skeleton",
    "suite",
    "write_masks",
]
