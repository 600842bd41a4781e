"""Pair files by name, never by order."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .errors import LacunarError, raise_if_any
from .images import find_images

_SEPARATORS = "_-."
Affixes = tuple[str, str]


@dataclass(frozen=True)
class Pairing:
    files: dict[str, Path]  # by the name asked for
    missing: list[str]
    extra: int  # images that belong to no name


def name_key(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold())


def image_name(path: Path, folder: Path) -> str:
    """The path within the folder, without its extension."""
    return path.relative_to(folder).with_suffix("").as_posix()


def name_images(folder: Path) -> dict[str, Path]:
    """A folder's images by name."""
    by_key = defaultdict(list)
    for path in find_images(folder):
        by_key[name_key(image_name(path, folder))].append(path)
    if not by_key:
        raise LacunarError(f"{folder} holds no images.")
    raise_if_any([_twins(paths) for paths in by_key.values()])
    return {image_name(paths[0], folder): paths[0] for paths in by_key.values()}


def pair_by_name(
    names: Sequence[str], folder: Path, *, pattern: str | None = None, usual_suffix: str | None = None
) -> Pairing:
    """Find each name's file, allowing one prefix and one suffix common to all.

    `pattern`, such as `{name}_out`, fixes them. `usual_suffix` settles a doubt, as `_mask` does for masks.
    """
    wanted = {name_key(name): name for name in names}
    paths = find_images(folder)
    fixed = _parse_pattern(pattern) if pattern else None
    options: dict[Affixes, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path in paths:
        parent, slash, stem = name_key(image_name(path, folder)).rpartition("/")
        for prefix, suffix in [fixed] if fixed else _affixes(stem):
            key = parent + slash + stem[len(prefix) : len(stem) - len(suffix)]
            if key in wanted and stem.startswith(prefix) and stem.endswith(suffix):
                options[prefix, suffix][wanted[key]].append(path)
    chosen = _choose(options, len(wanted), folder, usual_suffix)
    raise_if_any([_twins(twins) for twins in chosen.values()])
    files = {name: chosen[name][0] for name in names if name in chosen}
    return Pairing(files, [name for name in names if name not in files], len(paths) - len(files))


def _twins(paths: Sequence[Path]) -> str | None:
    return f"{paths[0]} and {paths[1].name} have the same name; keep one of them." if len(paths) > 1 else None


def _parse_pattern(pattern: str) -> Affixes:
    if pattern.count("{name}") != 1:
        raise LacunarError(f"The pattern {pattern!r} must hold {{name}} once, as in '{{name}}_out'.")
    prefix, suffix = pattern.split("{name}")
    return name_key(prefix), name_key(suffix)


def _affixes(stem: str) -> Iterator[Affixes]:
    cuts = [index for index, char in enumerate(stem) if char in _SEPARATORS]
    for start in (0, *(cut + 1 for cut in cuts)):
        for end in (len(stem), *cuts):
            if start < end:
                yield stem[:start], stem[end:]


def _choose(
    options: dict[Affixes, dict[str, list[Path]]], count: int, folder: Path, usual_suffix: str | None
) -> dict[str, list[Path]]:
    if not options:
        return {}
    if usual_suffix and len(usual := options.get(("", usual_suffix), {})) == count:
        return usual
    best = max(options, key=lambda affixes: (len(options[affixes]), affixes == ("", "")))
    most = len(options[best])
    taken = {path for paths in options[best].values() for path in paths}
    for affixes, found in options.items():
        # Unless the plain names are complete, a sizeable rival may be the real outputs with some missing.
        sizeable = 2 * len(found) >= most and not (best == ("", "") and most == count)
        apart = any(path not in taken for paths in found.values() for path in paths)
        if affixes != best and (len(found) == most or (sizeable and apart)):
            first, second = (f"'{prefix}{{name}}{suffix}'" for prefix, suffix in sorted((best, affixes), reverse=True))
            remedy = "keep one set in it" if usual_suffix else f"choose with --output-names {first} or {second}"
            raise LacunarError(f"The files in {folder} pair both as {first} and as {second}; {remedy}.")
    return options[best]
