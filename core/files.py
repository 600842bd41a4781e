"""Whole-file reads, writes and hashes."""

import hashlib
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import LacunarError

PARTIAL_PREFIX = ".part-"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden path to write to; it takes the final name only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL_PREFIX}{secrets.token_hex(6)}{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def read_text(path: Path) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise LacunarError(f"{path} is not UTF-8 text; save it as UTF-8.") from None
    except OSError as error:
        raise LacunarError(f"{path} cannot be read: {error.strerror}.") from None


def file_hash(path: Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_hash(paths: Iterable[Path]) -> str:
    """One hash of the files' contents, in order."""
    return hashlib.sha256("".join(map(file_hash, paths)).encode()).hexdigest()
