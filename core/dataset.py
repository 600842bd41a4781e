"""A data set on disk, format 1."""

import csv
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, fields
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from .csv_files import csv_text, read_csv
from .errors import LacunarError
from .files import read_text, write_text
from .images import Header, write_image
from .output import read_record
from .pixels import Image, Mask

FORMAT = 1
Split = Literal["train", "val", "test"]
SPLITS: tuple[Split, ...] = ("train", "val", "test")
PARTS = {"image": ".png", "mask": ".png", "truth": ".png", "ink": ".png", "letters": ".json"}
# The manifest is removed first and written last, so that it marks a finished data set.
DATASET_FILES = (
    "dataset.json",
    "samples.csv",
    *(f"{split}/{part}/*{suffix}" for split in SPLITS for part, suffix in PARTS.items()),
)


@dataclass(frozen=True)
class Letter:
    char: str
    form: str  # tells a character's joining forms apart
    line: int
    box: tuple[int, int, int, int]  # x0, y0, x1, y1, ends excluded
    hidden: float  # share of its ink under the mask


@dataclass(frozen=True)
class Row:
    name: str
    split: str
    group: str
    source: str
    coverage: float  # share of the pixels in the hole, 0-1


@dataclass(frozen=True)
class Dataset:
    root: Path
    manifest: Mapping[str, Any]
    rows: tuple[Row, ...]

    @property
    def kind(self) -> str:
        """`palimpsest` or `murals`."""
        return self.manifest["kind"]

    def split(self, split: str) -> list[Row]:
        return [row for row in self.rows if row.split == split]

    def path(self, row: Row, part: str) -> Path:
        return sample_path(self.root, row.split, row.name, part)


def parse_split(text: str) -> tuple[float, float, float]:
    """Train, validation and test shares from `80/10/10`."""
    match = re.fullmatch("/".join([r"\s*(\d+(?:\.\d*)?|\.\d+)\s*"] * 3), text)
    if not match or not any(map(float, match.groups())):
        raise LacunarError(f"--split {text!r} must be three shares, TRAIN/VAL/TEST, such as 80/10/10.")
    return float(match[1]), float(match[2]), float(match[3])


def split_sizes(count: int, shares: Sequence[float]) -> dict[Split, int]:
    """Round by largest remainder, with at least one in each split whose share is not 0."""
    if len(shares) != len(SPLITS) or min(shares) < 0 or not any(shares):
        raise LacunarError(f"The split {shares} must be three shares, none negative, such as (80, 10, 10).")
    wanted = [index for index, share in enumerate(shares) if share > 0]
    if count < len(wanted):
        raise LacunarError(f"{count} cannot fill {len(wanted)} splits; use more, or a split such as --split 0/0/100.")
    exact = [count * share / sum(shares) for share in shares]
    sizes = [math.floor(size) for size in exact]
    for index in sorted(wanted, key=lambda index: sizes[index] - exact[index])[: count - sum(sizes)]:
        sizes[index] += 1
    for index in wanted:
        if sizes[index] == 0:
            sizes[sizes.index(max(sizes))] -= 1
            sizes[index] = 1
    return dict(zip(SPLITS, sizes, strict=True))


def sample_path(root: Path, split: str, name: str, part: str) -> Path:
    return root / split / part / f"{name}{PARTS[part]}"


def has_sample(root: Path, split: str, name: str, parts: Iterable[str] = ("image", "mask", "truth")) -> bool:
    return all(sample_path(root, split, name, part).exists() for part in parts)


def write_sample(
    root: Path,
    split: str,
    name: str,
    *,
    image: Image,
    mask: Mask,
    truth: Image,
    ink: Mask | None = None,
    letters: Sequence[Letter] | None = None,
    like: Header | None = None,
) -> None:
    """Write those of a sample's files that an earlier run has not."""
    for part, pixels in (("image", image), ("mask", mask), ("truth", truth), ("ink", ink)):
        if pixels is not None and not (path := sample_path(root, split, name, part)).exists():
            write_image(path, pixels, like if part in ("image", "truth") else None)
    if letters is not None and not (path := sample_path(root, split, name, "letters")).exists():
        write_text(path, json.dumps([asdict(letter) for letter in letters], ensure_ascii=False))


def finish_dataset(root: Path, rows: Iterable[Row], *, kind: str, seed: int, **facts: Any) -> None:
    """`facts` are the settings and the hashes of the fonts and tiles used."""
    header, rows = [field.name for field in fields(Row)], list(rows)
    write_text(
        root / "samples.csv", csv_text([header, *((*astuple(row)[:-1], round(row.coverage, 6)) for row in rows)])
    )
    manifest = {
        "format": FORMAT,
        "version": version("lacunar"),
        "kind": kind,
        "samples": len(rows),
        "seed": seed,
        **facts,
    }
    write_text(root / "dataset.json", json.dumps(manifest, indent=2, ensure_ascii=False) + "\n")


def is_dataset(path: Path) -> bool:
    return (path / "dataset.json").is_file()


def refuse_unfinished(path: Path) -> None:
    """Stop if the path is, or is a folder of, a data set that is still being made."""
    path = path.absolute()
    for folder in (path, *path.parents[:2]):
        if "dataset.json" in read_record(folder).get("makes", ()) and not is_dataset(folder):
            raise LacunarError(f"{folder} is an unfinished data set; run its `lacunar synth` command again.")


def open_dataset(root: Path) -> Dataset:
    root = Path(root).absolute()
    refuse_unfinished(root)
    if not is_dataset(root):
        raise LacunarError(f"{root} is not a data set (it has no dataset.json); make one with `lacunar synth`.")
    manifest = _read_json(root / "dataset.json")
    if not isinstance(manifest, dict) or not isinstance(manifest.get("kind"), str) or "format" not in manifest:
        raise _damaged(root / "dataset.json")
    if manifest["format"] != FORMAT:
        raise LacunarError(
            f"{root} has format {manifest['format']!r}, and this release reads {FORMAT}; upgrade Lacunar."
        )
    table = root / "samples.csv"
    try:
        rows = tuple(Row(r["name"], r["split"], r["group"], r["source"], float(r["coverage"])) for r in read_csv(table))
    except LacunarError:
        raise
    except (KeyError, ValueError, csv.Error):
        raise _damaged(table) from None
    plain = all(row.split in SPLITS and re.fullmatch(r"[^/\\\0]+", row.name) for row in rows)
    if not rows or not plain or not len({row.name for row in rows}) == len(rows) == manifest.get("samples"):
        raise _damaged(table)
    return Dataset(root, manifest, rows)


def read_letters(path: Path) -> list[Letter]:
    entries = _read_json(path)
    try:
        letters = []
        for entry in entries:
            x0, y0, x1, y1 = map(int, entry["box"])
            form, box = str(entry["form"]), (x0, y0, x1, y1)
            letters.append(Letter(str(entry["char"]), form, int(entry["line"]), box, float(entry["hidden"])))
    except (KeyError, TypeError, ValueError, OverflowError):
        raise _damaged(path) from None
    return letters


def _read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise _damaged(path) from None


def _damaged(path: Path) -> LacunarError:
    return LacunarError(f"{path} is damaged or not in Lacunar's format; copy it again, or make the data set anew.")
