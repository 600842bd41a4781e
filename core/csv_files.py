"""CSV in which users' text stays text when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from .files import read_text

# Text that already starts with apostrophes gets one more, so that reading undoes writing exactly.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Strings that a spreadsheet would run get a leading apostrophe; pass numbers as numbers."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def read_csv(path: Path) -> list[dict[str, str]]:
    """Rows by column name. A short row lacks its last keys."""
    rows = [
        [cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell for cell in row]
        for row in csv.reader(io.StringIO(read_text(path)))
        if any(row)
    ]
    return [dict(zip(rows[0], row, strict=False)) for row in rows[1:]]
