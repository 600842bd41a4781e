"""Frozen dataclasses as settings: ranges, presets and TOML overrides."""

import dataclasses
import difflib
import math
import re
import tomllib
import types
import typing
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar

from .errors import LacunarError
from .files import read_text

T = TypeVar("T")
MOST_PIXELS = 400_000_000


def ranged(default: T, low: float, high: float = math.inf) -> T:
    """A field whose number, or each number of whose tuple, lies in low..high."""
    return dataclasses.field(default=default, metadata={"range": (low, high)})


def one_of(default: T, names: Collection[str]) -> T:
    """A field whose name, or each name of whose tuple, is among these."""
    return dataclasses.field(default=default, metadata={"names": names})


def unknown(what: str, name: object, names: Collection[str]) -> LacunarError:
    nearest = difflib.get_close_matches(str(name).lower(), list(names), n=1, cutoff=0)
    hint = f" The nearest is {nearest[0]!r}." if nearest else ""
    return LacunarError(f"Unknown {what} {name!r}.{hint} Choose from: {', '.join(names)}.")


def lookup(table: Mapping[str, T], name: str, what: str) -> T:
    if name not in table:
        raise unknown(what, name, table)
    return table[name]


def check_ranges(settings: Any) -> None:
    """Call from `__post_init__`, so that the library checks what the command line checks."""
    for field in dataclasses.fields(settings):
        value = getattr(settings, field.name)
        for item in value if isinstance(value, tuple) else () if value is None else (value,):
            if "names" in field.metadata and item not in field.metadata["names"]:
                raise unknown(field.name, item, field.metadata["names"])
            if "range" in field.metadata:
                low, high = field.metadata["range"]
                if not low <= item <= high or math.isinf(item):
                    bounds = f"at least {low:g}" if math.isinf(high) else f"from {low:g} to {high:g}"
                    nearest = high if math.isfinite(high) and item > high else low
                    raise LacunarError(f"{field.name} is {item}, but must be {bounds}; the nearest is {nearest:g}.")


def as_dict(settings: Any) -> dict[str, Any]:
    """Plain JSON values, which `updated` turns back into the settings."""

    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items()}
        if isinstance(value, tuple | list):
            return [plain(item) for item in value]
        return str(value) if isinstance(value, Path) else value

    return plain(dataclasses.asdict(settings))


def updated(settings: T, changes: Mapping[str, Any], prefix: str = "") -> T:
    """A copy with these fields changed; a nested table changes the nested settings."""
    current: Any = settings
    hints = typing.get_type_hints(type(settings))
    names = [field.name for field in dataclasses.fields(current)]
    values = {}
    for key, value in changes.items():
        name = key.replace("-", "_")
        if name not in names:
            raise unknown("setting", prefix + key, _dotted_names(current, prefix))
        if dataclasses.is_dataclass(old := getattr(settings, name)) and isinstance(value, Mapping):
            values[name] = updated(old, value, f"{prefix}{name}.")
            continue
        try:
            values[name] = _converted(value, hints[name])
        except TypeError:
            example = as_dict(settings)[name]
            raise LacunarError(f"{prefix}{name} is {value!r}, but must be a value like {example!r}.") from None
    try:
        return dataclasses.replace(current, **values)
    except LacunarError as error:
        raise LacunarError(f"in [{prefix[:-1]}], {error}" if prefix else str(error)) from None


def configured(settings: T, path: Path | None) -> T:
    """The settings as changed by a TOML file."""
    if path is None:
        return settings
    text = read_text(path)
    try:
        return updated(settings, tomllib.loads(text))
    except (tomllib.TOMLDecodeError, LacunarError) as error:
        raise LacunarError(f"{path}: {error}") from None


def parse_size(text: str) -> tuple[int, int]:
    """Width and height from `2800x2100`."""
    match = re.fullmatch(r"\s*(\d+)\s*[xX×]\s*(\d+)\s*", text)
    if not match or not 0 < int(match[1]) * int(match[2]) <= MOST_PIXELS:
        raise LacunarError(f"Size {text!r} must be WIDTHxHEIGHT in pixels, such as 2800x2100, up to 400 megapixels.")
    return int(match[1]), int(match[2])


def _dotted_names(settings: Any, prefix: str) -> list[str]:
    names = []
    for field in dataclasses.fields(settings):
        value, name = getattr(settings, field.name), prefix + field.name
        names += _dotted_names(value, f"{name}.") if dataclasses.is_dataclass(value) else [name]
    return names


def _converted(value: Any, hint: Any) -> Any:
    """The value as the annotated type, or TypeError."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (types.UnionType, typing.Union):
        for option in arguments:
            try:
                return _converted(value, option)
            except TypeError:
                continue
    elif origin is tuple and isinstance(value, list | tuple):
        hints = arguments[:1] * len(value) if arguments[-1] is ... else arguments
        if len(hints) == len(value):
            return tuple(map(_converted, value, hints))
    elif origin is Literal:
        if value in arguments:
            return value
    elif isinstance(hint, type) and dataclasses.is_dataclass(hint) and isinstance(value, Mapping):
        return updated(hint(), value)
    elif type(value) is hint:
        return value
    elif (hint, type(value)) in ((float, int), (Path, str)) or (
        hint is int and isinstance(value, float) and value.is_integer()
    ):
        convert: Any = hint
        return convert(value)
    raise TypeError
