"""Scoring runs, their statistics, tables and reports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .formats import render
    from .records import read_scores
    from .report import Figure, write_report
    from .scores import Scores
    from .scoring import score
    from .tables import Cell, Column, Row, Table

__all__ = ["Cell", "Column", "Figure", "Row", "Scores", "Table", "read_scores", "render", "score", "write_report"]


def __getattr__(name: str) -> Any:
    """Names load on first use, since the speed benchmarks must set their thread limits before NumPy loads."""
    if name in __all__:
        for home in ("tables", "formats", "records", "scores", "report", "scoring"):
            if hasattr(module := import_module(f".{home}", __name__), name):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
