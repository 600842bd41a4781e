"""Output folders: one run at a time, resumed only with the same settings, and never over other work."""

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from .errors import LacunarError
from .files import PARTIAL_PREFIX, read_text, write_text

BOOKKEEPING = ".lacunar"
RECORD = f"{BOOKKEEPING}/run.json"
_PARTIALS = f"**/{PARTIAL_PREFIX}*"
_LITTER = {BOOKKEEPING, ".DS_Store", "Thumbs.db", "desktop.ini"}


class OtherWork(LacunarError):
    """The folder holds something that only `overwrite` may replace."""


@contextmanager
def claim_output(
    folder: Path,
    fingerprint: Mapping[str, Any],
    *,
    makes: Sequence[str],
    overwrite: bool = False,
    inputs: Iterable[Path] = (),
) -> Iterator[None]:
    """Hold the folder for one run. Inside, any file of `makes` that exists is this run's, and whole.

    `fingerprint` is all that decides the result, as JSON values: the command, its settings, its inputs' hashes.
    `makes` are glob patterns of the files that the run writes. `overwrite` starts afresh, and removes only
    these and the last run's. `inputs` are the files and folders that the run reads.
    """
    from filelock import FileLock, Timeout

    folder = Path(folder)
    _keep_apart(folder, inputs)
    if folder.exists() and not folder.is_dir():
        raise LacunarError(f"{folder} is a file; name a folder for the output.")
    foreign = folder.exists() and not (folder / RECORD).exists() and {p.name for p in folder.iterdir()} - _LITTER
    if foreign and not overwrite:
        raise OtherWork(f"{folder} holds other work; choose an empty folder, or pass --overwrite.")
    (folder / BOOKKEEPING).mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / BOOKKEEPING / "lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise LacunarError(f"Another run is writing {folder}; wait for it, or choose another folder.") from None
    try:
        wanted = json.loads(json.dumps({"version": version("lacunar"), **fingerprint}, default=str))
        last = read_record(folder)
        if overwrite or not _holds_results(folder, last):
            _remove(folder, [*last.get("makes", ()), *makes] if overwrite else last.get("makes", ()))
        elif last["fingerprint"] != wanted:
            raise OtherWork(
                f"{folder} holds a run with other settings or inputs ({_differences(last['fingerprint'], wanted)}); "
                "choose another folder, or pass --overwrite."
            )
        _remove(folder, [_PARTIALS])  # left by a killed run
        write_text(folder / RECORD, json.dumps({"fingerprint": wanted, "makes": list(makes)}))
        yield
        _remove(folder, [_PARTIALS])  # left by a lost worker
    finally:
        lock.release()


def read_record(folder: Path) -> dict[str, Any]:
    """The `fingerprint` and `makes` of the last run in a folder; empty if there was none."""
    path = folder / RECORD
    try:
        return json.loads(read_text(path)) if path.exists() else {}
    except json.JSONDecodeError:
        raise LacunarError(f"{path} is damaged; delete it, and run again with --overwrite.") from None


def command_of(folder: Path) -> str | None:
    """The command that last wrote this folder."""
    return read_record(folder).get("fingerprint", {}).get("command")


def require_disk(folder: Path, needed: float) -> None:
    """Stop at once if the bytes still to be written do not fit."""
    folder = Path(folder).absolute()
    free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
    if needed > free:
        raise LacunarError(
            f"{folder} needs about {bytes_text(needed)}, but only {bytes_text(free)} is free; "
            "make room, or ask for less."
        )


def bytes_text(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{max(count / 1e6, 1):.0f} MB"


def _holds_results(folder: Path, record: Mapping[str, Any]) -> bool:
    """A run that stopped before its first file binds nobody, so a mended command needs no --overwrite."""
    return bool(record) and any(path.is_file() and _is_result(path, folder) for path in folder.rglob("*"))


def _is_result(path: Path, folder: Path) -> bool:
    ours = path in (folder / RECORD, folder / BOOKKEEPING / "lock")
    return not (ours or path.name in _LITTER or path.name.startswith(PARTIAL_PREFIX))


def _keep_apart(folder: Path, inputs: Iterable[Path]) -> None:
    target = folder.resolve()
    for path in inputs:
        source = Path(path).resolve()
        if source.is_relative_to(target) or target.is_relative_to(source):
            raise LacunarError(f"The output {folder} overlaps the input {path}; choose a folder apart from it.")


def _remove(folder: Path, patterns: Iterable[str]) -> None:
    root = folder.resolve()
    for pattern in dict.fromkeys(patterns):
        literal = not set(pattern) & set("*?[")
        for path in [folder / pattern] if literal else list(folder.glob(pattern)):
            if path.is_file() and path.parent.resolve().is_relative_to(root):
                path.unlink()


def _differences(old: Any, new: Any, name: str = "") -> str:
    if isinstance(old, dict) and isinstance(new, dict):
        changed = [key for key in {**old, **new} if old.get(key) != new.get(key)]
        return "; ".join(_differences(old.get(key), new.get(key), key) for key in changed[:3])
    return f"{name} changed" if len(f"{old}{new}") > 60 else f"{name} was {old}, now {new}"
