"""Single scores, and the `--scores` file that lists them."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..core.csv_files import csv_text, read_csv
from ..core.errors import LacunarError
from ..core.files import write_text


class Record(NamedTuple):
    """One score. That of a whole set has no `image`, and has a `group` only if the set is that group."""

    method: str
    image: str
    group: str
    metric: str
    region: str
    value: float
    settings: str


HEADER = ",".join(Record._fields)


def check_scores_path(path: Path, *, overwrite: bool, inputs: Iterable[Path]) -> None:
    """Refuse what can be refused before the scores are known."""
    if path.exists() and not path.is_file():
        raise LacunarError(f"{path} is not a plain file; name one for the scores, such as scores.csv.")
    if not path.exists() or _is_scores_file(path):
        return
    if any(path.resolve().is_relative_to(source.resolve()) for source in inputs):
        raise LacunarError(f"{path} is among the inputs, which are never overwritten; name another file.")
    if not overwrite:
        raise LacunarError(f"{path} holds other work; name another file, or pass --overwrite.")


def write_scores(
    path: Path, records: Iterable[Record], *, overwrite: bool = False, inputs: Iterable[Path] = ()
) -> None:
    """The same scores may be written again, so that a command can be repeated."""
    check_scores_path(path, overwrite=overwrite, inputs=inputs)
    text = csv_text([Record._fields, *records])
    if path.exists() and not overwrite and path.read_bytes() != text.encode():
        raise LacunarError(f"{path} holds other scores; name another file, or pass --overwrite.")
    write_text(path.resolve(), text)


def read_scores(path: str | Path) -> list[Record]:
    """The records of a `--scores` file, exactly as they were scored: names such as 007 or NA stay text."""
    try:
        rows = read_csv(Path(path))
        return [Record._make(float(row[f]) if f == "value" else row[f] for f in Record._fields) for row in rows]
    except LacunarError:
        raise
    except (KeyError, ValueError, csv.Error):
        raise LacunarError(f"{path} is not a whole scores file with the columns {HEADER}; score again.") from None


def _is_scores_file(path: Path) -> bool:
    with path.open("rb") as file:
        return file.readline(len(HEADER) + 2).rstrip() == HEADER.encode()
