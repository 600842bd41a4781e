"""Write a palimpsest data set, or only its contact sheet."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..core.console import note
from ..core.dataset import (
    DATASET_FILES,
    PARTS,
    Dataset,
    Row,
    finish_dataset,
    has_sample,
    open_dataset,
    sample_path,
    split_sizes,
    write_sample,
)
from ..core.images import read_image, write_image
from ..core.mask_files import read_mask
from ..core.output import bytes_text, claim_output, require_disk
from ..core.parallel import Workers, run_all
from ..core.pixels import Image, Mask
from ..core.settings import as_dict
from .contact_sheet import contact_sheet, thumbnail
from .page_sources import check_sources, source_hashes, user_paths, with_absolute_paths
from .pages import palimpsest
from .presets import resolved
from .preview import SHEET, clear_preview, write_preview
from .settings import Settings

GROUP = "overtext"
BYTES_PER_PIXEL = 4.0
"""For all of a page's files. It errs upwards: the presets average 3.2 to 3.8."""
SHEET_PAGES = 3
DETAIL = 420


class Slot(NamedTuple):
    """A page's name, its split, and its place in that split."""

    name: str
    split: str
    place: int


def write_palimpsests(
    out: Path | str,
    count: int = 1000,
    settings: Settings | str = "sgp",
    *,
    split: Sequence[float] = (80, 10, 10),
    seed: int = 0,
    workers: Workers | None = None,
    overwrite: bool = False,
) -> Dataset:
    """Make a data set of `count` pages. The same call again resumes it."""
    out, settings, slots = Path(out).absolute(), _prepared(settings), _slots(count, split)
    facts: dict[str, Any] = {"seed": seed, "settings": as_dict(settings), "sources": source_hashes(settings)}
    fingerprint = {"command": "synth palimpsest", "pages": split_sizes(count, split), **facts}
    clear_preview(out)
    makes = [*DATASET_FILES, SHEET]
    with claim_output(out, fingerprint, makes=makes, overwrite=overwrite, inputs=user_paths(settings)):
        missing = sum(not has_sample(out, slot.split, slot.name, PARTS) for slot in slots)
        require_disk(out, _bytes_needed(missing, settings))
        if missing:
            note(f"Writing {missing} of {count} pages, about {bytes_text(_bytes_needed(missing, settings))}.")
        rows = run_all(partial(_write_page, out, settings, seed), slots, workers, "Palimpsests")
        if not (out / SHEET).exists():
            write_image(out / SHEET, _sheet([_read_row(out, slot) for slot in slots[:SHEET_PAGES]], slots))
        finish_dataset(out, rows, kind="palimpsest", **facts)
    return open_dataset(out)


def preview_palimpsests(
    out: Path | str,
    count: int = 1000,
    settings: Settings | str = "sgp",
    *,
    split: Sequence[float] = (80, 10, 10),
    seed: int = 0,
    workers: Workers | None = None,
    overwrite: bool = False,
) -> Path:
    """Write only the contact sheet that `write_palimpsests` would, and return its path."""
    settings, slots = _prepared(settings), _slots(count, split)
    rows = run_all(partial(_draw_row, settings, seed), slots[:SHEET_PAGES], workers, "Preview")
    path = write_preview(Path(out).absolute(), _sheet(rows, slots), overwrite=overwrite, inputs=user_paths(settings))
    note(f"The data set would hold {count} pages in about {bytes_text(_bytes_needed(count, settings))}.")
    return path


def _prepared(settings: Settings | str) -> Settings:
    check_sources(resolved(settings))
    return with_absolute_paths(resolved(settings))


def _slots(count: int, shares: Sequence[float]) -> list[Slot]:
    places = [(split, place) for split, size in split_sizes(count, shares).items() for place in range(size)]
    return [Slot(f"{number:04d}", *place) for number, place in enumerate(places)]


def _bytes_needed(pages: int, settings: Settings) -> float:
    return pages * settings.size[0] * settings.size[1] * BYTES_PER_PIXEL


def _write_page(out: Path, settings: Settings, seed: int, slot: Slot) -> Row:
    if has_sample(out, slot.split, slot.name, PARTS):
        mask = read_mask(sample_path(out, slot.split, slot.name, "mask"))
    else:
        page = palimpsest(seed, settings=settings, split=slot.split, index=slot.place)
        mask = page.mask
        write_sample(
            out,
            slot.split,
            slot.name,
            image=page.image,
            mask=mask,
            truth=page.truth,
            ink=page.ink,
            letters=page.letters,
        )
    return Row(slot.name, slot.split, GROUP, slot.name, np.count_nonzero(mask) / mask.size)


def _draw_row(settings: Settings, seed: int, slot: Slot) -> list[Image | Mask]:
    page = palimpsest(seed, settings=settings, split=slot.split, index=slot.place)
    return _row(page.image, page.truth, page.mask)


def _read_row(out: Path, slot: Slot) -> list[Image | Mask]:
    path = partial(sample_path, out, slot.split, slot.name)
    return _row(read_image(path("image")), read_image(path("truth")), read_mask(path("mask")))


def _row(image: Image, truth: Image, mask: Mask) -> list[Image | Mask]:
    """The whole page, and a detail at full size from a third of the way in, which misses the gutter."""
    top, left = (max(0, side - DETAIL) // 3 for side in mask.shape)
    details = [part[top : top + DETAIL, left : left + DETAIL].copy() for part in (image, truth, mask)]
    return [thumbnail(image, DETAIL * 4 // 3), *details]


def _sheet(rows: list[list[Image | Mask]], slots: Sequence[Slot]) -> Image:
    labels = [slot.name for slot in slots[: len(rows)]]
    return contact_sheet(rows, columns=["page", "image", "truth", "mask"], labels=labels, cell=None)
