"""CSV and JSON: every figure at full precision, for other programs."""

import json
import math
from collections.abc import Iterator, Sequence
from typing import Any

from ...core.csv_files import csv_text
from ..tables import Table

FIGURES = ("value", "sd", "low", "high", "n", "p", "best")
CELL_FIELDS = ("column", *FIGURES, "text", "remark", "absent", "published", "settings")


def as_csv(tables: Sequence[Table]) -> str:
    """One line for each cell, and one for each note."""
    labels = dict.fromkeys(label.lower() for table in tables for label in table.labels)
    lines = []
    for table in tables:
        for names, cells in _rows(table):
            lines += [{"table": table.title, **names, **cell} for cell in cells]
        lines += [{"table": table.title, "note": note} for note in table.notes]
    fields = list(dict.fromkeys(["table", *labels, *CELL_FIELDS, "note"]))
    return csv_text([fields, *([line.get(field) for field in fields] for line in lines)])


def as_json(tables: Sequence[Table]) -> str:
    """Strict JSON: an infinite value is null, with "inf" as its text."""
    document = [
        {
            "title": table.title,
            "columns": [
                {"title": column.title, "higher_is_better": column.higher_is_better, "settings": column.settings}
                for column in table.columns
            ],
            "rows": [{**names, "cells": [_strict(cell) for cell in cells]} for names, cells in _rows(table)],
            "notes": list(table.notes),
        }
        for table in tables
    ]
    return json.dumps({"tables": document}, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def _rows(table: Table) -> Iterator[tuple[dict[str, str], list[dict[str, Any]]]]:
    best = table.best()
    for r, row in enumerate(table.rows):
        cells = []
        for c, (column, cell) in enumerate(zip(table.columns, row.cells, strict=True)):
            figures = (cell.value, cell.sd, *(cell.interval or (None, None)), cell.count, cell.p, (r, c) in best)
            words = (cell.text, cell.remark, cell.absent, cell.published, column.settings)
            cells.append(dict(zip(CELL_FIELDS, (column.title, *figures, *words), strict=True)))
        yield {title.lower(): label for title, label in zip(table.labels, row.labels, strict=True)}, cells


def _strict(cell: dict[str, Any]) -> dict[str, Any]:
    if cell["value"] is not None and not math.isfinite(cell["value"]):
        cell = {**cell, "value": None, "text": str(cell["value"])}
    return {field: value for field, value in cell.items() if value != "" and field != "settings"}
