"""Plain text that fits the terminal."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from ..tables import Table, notes_said_once, opens_section, printed_rows
from .blocks import runs_that_fit

GAP = 2
WIDEST_NOTE = 120


def as_text(tables: Sequence[Table], width: int | None = None) -> str:
    """Columns that do not fit in `width` go on in a block below; no number is ever cut."""
    width = width or shutil.get_terminal_size((WIDEST_NOTE, 24)).columns
    parts = []
    for table, notes in zip(tables, notes_said_once(tables), strict=True):
        parts += [textwrap.fill(table.title, width), *_blocks(table, width)]
        if table is tables[-1] and any(other.best() for other in tables):
            notes = [*notes, "* marks the best value."]
        if notes:
            parts.append("\n".join(textwrap.fill(n, min(width, WIDEST_NOTE), subsequent_indent="  ") for n in notes))
    return "\n\n".join(parts) + "\n"


def _blocks(table: Table, width: int) -> Iterator[str]:
    """Each cell of the grid is a list of lines; the first row is the heading."""
    named = len(table.labels)
    label_room = max(width // 2 // max(named, 1), 8)
    grid = [[[title] for title in table.labels] + [[column.heading] for column in table.columns]]
    for row, cells in zip(table.rows, printed_rows(table), strict=True):
        labels = [chop_cells(" ".join(label.split()), label_room) for label in row.labels]
        grid.append(labels + [["*" * cell.best + cell.lines[0], *cell.details] for cell in cells])
    widths = [max(cell_len(line) for cell in column for line in cell) for column in zip(*grid, strict=True)]
    room = width + GAP - sum(widths[:named]) - GAP * named
    for block in runs_that_fit([own + GAP for own in widths[named:]], room):
        shown = [*range(named), *(named + index for index in block)]
        rule = "─" * (sum(widths[c] + GAP for c in shown) - GAP)
        lines = []
        for r, cells in enumerate(grid):
            if r == 1 or (r and opens_section(table, r - 1)):
                lines.append(rule)
            for texts in zip_longest(*(cells[c] for c in shown), fillvalue=""):
                padded = (_padded(text, widths[c], left=c < named) for c, text in zip(shown, texts, strict=True))
                lines.append((" " * GAP).join(padded).rstrip())
        yield "\n".join(line for line in lines if line)


def _padded(text: str, width: int, *, left: bool) -> str:
    space = " " * (width - cell_len(text))
    return text + space if left else space + text
