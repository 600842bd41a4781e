"""Mural data sets, by the protocol of Ciortan, George and Hardeberg (2021)."""

from .settings import PRESETS, MuralSettings
from .write import preview_murals, write_murals

__all__ = ["PRESETS", "MuralSettings", "preview_murals", "write_murals"]
