"""A static page of tables, plots and pictures, which opens from disk."""

from .writing import Figure, claim_report, fill_report, write_report

__all__ = ["Figure", "claim_report", "fill_report", "write_report"]
