"""Synthetic damage: palimpsest pages and mural data sets."""

from .murals import MuralSettings, write_murals

__all__ = ["MuralSettings", "write_murals"]
