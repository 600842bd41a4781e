"""Keys for caches of what was read from the user's files, which may change while a notebook or a worker lives."""

from pathlib import Path


def stamp(path: Path) -> tuple[int, ...]:
    """Changes when a file is saved again, or when a folder or its subfolders gain or lose one."""
    paths = [path, *path.glob("*/")] if path.is_dir() else [path] if path.exists() else []
    return tuple(value for each in map(Path.stat, paths) for value in (each.st_ino, each.st_mtime_ns, each.st_size))
