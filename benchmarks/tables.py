"""A table of results, independent of the format that it is printed in."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase


@dataclass(frozen=True)
class Cell:
    """A measured `value`, or `text`, or the reason that it is `absent`. A `published` figure is shown beneath."""

    value: float | None = None
    sd: float | None = None
    interval: tuple[float, float] | None = None
    count: int | None = None
    p: float | None = None
    text: str = ""
    absent: str = ""
    remark: str = ""
    published: str = ""


@dataclass(frozen=True)
class Column:
    """`higher_is_better` gives the column an arrow, and has its best value marked."""

    title: str
    higher_is_better: bool | None = None
    digits: int = 2
    settings: str = ""

    @property
    def heading(self) -> str:
        return self.title + {True: " ↑", False: " ↓", None: ""}[self.higher_is_better]


@dataclass(frozen=True)
class Row:
    """Rows compete for best with the others of their `section`, and a rule parts one section from the next."""

    labels: Sequence[str]
    cells: Sequence[Cell]
    section: str = ""


@dataclass(frozen=True)
class Table:
    """`labels` are the titles of the columns that name a row, such as ("Group", "Method")."""

    title: str
    labels: Sequence[str]
    columns: Sequence[Column]
    rows: Sequence[Row]
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        for row in self.rows:
            if (len(row.labels), len(row.cells)) != (len(self.labels), len(self.columns)):
                raise ValueError(f"Row {row.labels} does not have the labels and columns of table {self.title!r}.")

    def best(self) -> set[tuple[int, int]]:
        """Row and column of each best value. Values that print alike tie, and a value with no rival is not best."""
        contests: dict[tuple[str, int], dict[int, float]] = {}
        for r, row in enumerate(self.rows):
            for c, (column, cell) in enumerate(zip(self.columns, row.cells, strict=True)):
                if column.higher_is_better is not None and cell.value is not None:
                    merit = round(cell.value, column.digits) * (1 if column.higher_is_better else -1)
                    contests.setdefault((row.section, c), {})[r] = merit
        return {
            (r, c)
            for (_, c), merits in contests.items()
            for r, merit in merits.items()
            if len(merits) > 1 and merit == max(merits.values())
        }

    def footnotes(self) -> dict[str, str]:
        """The mark of each distinct reason for an absent cell."""
        reasons = dict.fromkeys(cell.absent for row in self.rows for cell in row.cells if cell.absent)
        return {reason: f"({ascii_lowercase[i % 26] * (i // 26 + 1)})" for i, reason in enumerate(reasons)}

    def all_notes(self) -> list[str]:
        """What a reader needs under the table: why cells are absent, each column's settings, and the notes."""
        absences = [f"{mark} {reason}" for reason, mark in self.footnotes().items()]
        settings = ", ".join(f"{column.title} ({column.settings})" for column in self.columns if column.settings)
        return [*absences, *([f"Settings: {settings}."] if settings else []), *self.notes]


@dataclass(frozen=True)
class PrintedCell:
    """A cell in words: `main` is bold if `best`, `spread` follows it, and `details` go beneath."""

    main: str
    spread: str
    details: list[str]
    best: bool

    @property
    def lines(self) -> list[str]:
        return [self.main + self.spread, *self.details]


def printed_rows(table: Table) -> list[list[PrintedCell]]:
    """The wording of every cell, shared by the formats that people read."""
    best, marks = table.best(), table.footnotes()
    return [
        [_printed(cell, table.columns[c].digits, marks, (r, c) in best) for c, cell in enumerate(row.cells)]
        for r, row in enumerate(table.rows)
    ]


def opens_section(table: Table, index: int) -> bool:
    return index > 0 and table.rows[index].section != table.rows[index - 1].section


def notes_said_once(tables: Sequence[Table]) -> list[list[str]]:
    """Each table's notes, less those that the next table repeats."""
    notes = [table.all_notes() for table in tables]
    return [[note for note in own if note not in after] for own, after in zip(notes, [*notes[1:], []], strict=False)]


def _printed(cell: Cell, digits: int, marks: dict[str, str], best: bool) -> PrintedCell:
    if cell.absent:
        main = f"– {marks[cell.absent]}"
    else:
        main = cell.text or ("–" if cell.value is None else _number(cell.value, digits))
    spread = "" if cell.sd is None else f" ± {_number(cell.sd, digits)}"
    details = [
        f"[{', '.join(_number(end, digits) for end in cell.interval)}]" if cell.interval else "",
        "" if cell.p is None else "p < 0.001" if cell.p < 0.001 else f"p = {cell.p:.3f}",
        cell.remark,
        f"published {cell.published}" if cell.published else "",
    ]
    return PrintedCell(main, spread, [line for line in details if line], best)


def _number(value: float, digits: int) -> str:
    return f"{value:z.{digits}f}" if math.isfinite(value) else str(value).replace("inf", "∞")
