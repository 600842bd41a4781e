"""Damaged images whose truth is known: synthetic palimpsests, and murals under masks.

The torch data sets are in `stream`, `disk_patches` and `random_crops`, so that this loads without torch.
"""

from .murals import MuralSettings, preview_murals, write_murals
from .page_sets import preview_palimpsests, write_palimpsests
from .pages import Page, palimpsest, palimpsest_patch, palimpsest_steps
from .presets import PRESETS
from .scripts.table import SCRIPTS
from .settings import Settings

__all__ = [
    "PRESETS",
    "SCRIPTS",
    "MuralSettings",
    "Page",
    "Settings",
    "palimpsest",
    "palimpsest_patch",
    "palimpsest_steps",
    "preview_murals",
    "preview_palimpsests",
    "write_murals",
    "write_palimpsests",
]
