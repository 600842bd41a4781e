"""The two papers' tables and figures, from data to report. docs/reproducing.md is the manual."""

from .dunhuang.recipe import dunhuang
from .run import Options, Reproduction
from .sgp.recipe import sgp

__all__ = ["Options", "Reproduction", "dunhuang", "sgp"]
