"""Tables as text, Markdown, LaTeX, CSV and JSON."""

from collections.abc import Callable, Sequence

from ...core.settings import lookup
from ..tables import Table
from .data import as_csv, as_json
from .latex import as_latex
from .markdown import as_markdown
from .text import as_text

FORMATS: dict[str, Callable[[Sequence[Table]], str]] = {
    "text": as_text,
    "markdown": as_markdown,
    "latex": as_latex,
    "csv": as_csv,
    "json": as_json,
}


def render(tables: Sequence[Table], format: str = "text") -> str:
    """The tables as one document, ending in a newline."""
    return lookup(FORMATS, format, "format")(tables)
