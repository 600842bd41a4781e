"""Image files, data set folders, parallel runs, weight files and errors."""

from .errors import LacunarError

__all__ = ["LacunarError"]
