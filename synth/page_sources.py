"""The files that palimpsest settings refer to: fonts, letter images, texts and background tiles."""

from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from ..core.dataset import open_dataset
from ..core.errors import LacunarError, raise_if_any
from ..core.files import file_hash, files_hash
from ..core.images import find_images
from ..core.settings import updated
from .presets import ANY_SCRIPT
from .scripts.table import FONTS, SCRIPTS, lexicon, script_path
from .settings import Settings, Writing
from .steps.tiles import check_tiles

Layer = TypeVar("Layer", bound=Writing)


def check_sources(settings: Settings) -> None:
    """Stop now on any file that a page would stop on."""
    problems = []
    for writing in (settings.undertext, settings.overtext):
        if writing.script == ANY_SCRIPT and settings.variety == "wild":
            if writing.text or writing.alphabet:
                problems.append("A text or an alphabet needs its script; name one with --undertext or --overtext.")
            continue
        try:
            lexicon(writing.script, writing.alphabet, writing.text)
        except LacunarError as error:
            problems.append(str(error))
    raise_if_any(problems)
    if settings.background.tiles:
        check_tiles(Path(settings.background.tiles))


def with_absolute_paths(settings: Settings) -> Settings:
    """So that workers, and later runs from other folders, find the same files."""

    def absolute(path: str) -> str:
        return path and str(Path(path).absolute())

    def layer(writing: Layer) -> Layer:
        named = writing.script in (*SCRIPTS, ANY_SCRIPT)
        return replace(
            writing, script=writing.script if named else absolute(writing.script), text=absolute(writing.text)
        )

    background = replace(settings.background, tiles=absolute(settings.background.tiles))
    return replace(
        settings, background=background, undertext=layer(settings.undertext), overtext=layer(settings.overtext)
    )


def user_paths(settings: Settings) -> list[Path]:
    layers = settings.undertext, settings.overtext
    scripts = [writing.script for writing in layers if writing.script not in (*SCRIPTS, ANY_SCRIPT)]
    return [Path(name) for name in (*scripts, *(writing.text for writing in layers), settings.background.tiles) if name]


def source_hashes(settings: Settings) -> dict[str, str]:
    """SHA-256 of each bundled font used, by script, and of each of the user's files and folders, by path."""
    names = {settings.undertext.script, settings.overtext.script}
    hashes = {name: file_hash(path) for name in FONTS if names & {name, ANY_SCRIPT} and (path := script_path(name))}
    for path in user_paths(settings):
        hashes[str(path)] = files_hash(find_images(path)) if path.is_dir() else file_hash(path)
    return hashes


def settings_of(root: Path) -> Settings:
    """The settings that a palimpsest data set was made with."""
    dataset = open_dataset(root)
    if dataset.kind != "palimpsest":
        raise LacunarError(f"{root} holds {dataset.kind}; give a data set made by `lacunar synth palimpsest`.")
    return updated(Settings(), dataset.manifest.get("settings", {}))
