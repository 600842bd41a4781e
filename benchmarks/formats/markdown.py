"""GitHub-flavoured Markdown."""

import html
import re
from collections.abc import Iterable, Sequence

from ..tables import PrintedCell, Table, notes_said_once, printed_rows


def as_markdown(tables: Sequence[Table]) -> str:
    parts = []
    for table, notes in zip(tables, notes_said_once(tables), strict=True):
        lines = [
            _line(map(_escaped, [*table.labels, *(column.heading for column in table.columns)])),
            _line([":--"] * len(table.labels) + ["--:"] * len(table.columns)),
        ]
        for row, cells in zip(table.rows, printed_rows(table), strict=True):
            lines.append(_line([*map(_escaped, row.labels), *map(_cell, cells)]))
        parts += [f"**{_escaped(table.title)}**", "\n".join(lines), "\n".join(f"- {_escaped(note)}" for note in notes)]
    return "\n\n".join(part for part in parts if part) + "\n"


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(cell: PrintedCell) -> str:
    main = f"**{_escaped(cell.main)}**" if cell.best else _escaped(cell.main)
    return " ".join([main + cell.spread, *map(_escaped, cell.details)])


def _escaped(text: str) -> str:
    # Brackets alone are harmless, and every interval has them; only "](" makes a link.
    return re.sub(r"[\\`*_|~$]|(?<=\])\(", r"\\\g<0>", html.escape(" ".join(text.split()), quote=False))
