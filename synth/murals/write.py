"""Write a mural data set, or only its contact sheet."""

import hashlib
import math
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ...core.console import note
from ...core.dataset import (
    DATASET_FILES,
    SPLITS,
    Dataset,
    Row,
    finish_dataset,
    has_sample,
    open_dataset,
    sample_path,
    write_sample,
)
from ...core.files import atomic
from ...core.images import read_image, write_image
from ...core.mask_files import read_mask
from ...core.output import bytes_text, claim_output, require_disk
from ...core.parallel import Workers, run_all
from ...core.pixels import Image
from ...core.settings import as_dict
from ...masks.folder import BYTES_PER_PIXEL
from ..contact_sheet import contact_sheet, thumbnail
from ..preview import SHEET, clear_preview, write_preview
from .plan import Job, Piece, plan
from .samples import cut, damaged, masks_of
from .settings import PRESETS, MuralSettings
from .sources import find_pictures, survey

SHEET_ROWS = {"train": 3, "val": 1, "test": 2}


def write_murals(
    images: Path | str,
    out: Path | str,
    settings: MuralSettings = PRESETS["dunhuang"],
    *,
    seed: int = 0,
    workers: Workers | None = None,
    overwrite: bool = False,
    most: int | None = None,
) -> Dataset:
    """Make a data set from a folder of pictures or the Dunhuang challenge set. The same call again resumes it.

    With `most`, only that many pictures are used, evenly spaced by name.
    """
    images, out = Path(images).absolute(), Path(out).absolute()
    jobs = _jobs(images, settings, seed, workers, most)
    sources = {job.source.name: job.source.digest for job in jobs}
    facts: dict[str, Any] = {"seed": seed, "settings": as_dict(settings)}
    fingerprint = {"command": "synth murals", **facts, "pictures": hashlib.sha256(repr(sources).encode()).hexdigest()}
    clear_preview(out)
    with claim_output(out, fingerprint, makes=[*DATASET_FILES, SHEET], overwrite=overwrite, inputs=[images]):
        needed = _bytes_needed(jobs, out, settings)
        require_disk(out, needed)
        if needed:
            note(f"Writing about {bytes_text(needed)} from {len(jobs)} pictures.")
        rows = run_all(partial(_write_picture, out, settings, seed), jobs, workers, "Murals")
        write_image(out / SHEET, _sheet(jobs, settings, seed))
        finish_dataset(out, (row for found in rows for row in found), kind="murals", **facts, sources=sources)
    return open_dataset(out)


def preview_murals(
    images: Path | str,
    out: Path | str,
    settings: MuralSettings = PRESETS["dunhuang"],
    *,
    seed: int = 0,
    workers: Workers | None = None,
    overwrite: bool = False,
) -> Path:
    """Write only the contact sheet that `write_murals` would, and return its path."""
    images, out = Path(images).absolute(), Path(out).absolute()
    jobs = _jobs(images, settings, seed, workers)
    path = write_preview(out, _sheet(jobs, settings, seed), overwrite=overwrite, inputs=[images])
    count = sum(len(job.pieces) for job in jobs) * len(settings.masks.kinds)
    note(f"The data set would hold {count} samples in about {bytes_text(_bytes_needed(jobs, out, settings))}.")
    return path


def _jobs(
    images: Path, settings: MuralSettings, seed: int, workers: Workers | None, most: int | None = None
) -> list[Job]:
    least_side = settings.crop if any(settings.split[:2]) else 2
    pictures = list(find_pictures(images).items())
    if most is not None and most < len(pictures):
        pictures = [pictures[index * len(pictures) // most] for index in range(most)]
    return plan(survey(dict(pictures), least_side, workers), settings, seed)


def _is_written(out: Path, job: Job, piece: Piece, settings: MuralSettings) -> bool:
    return all(has_sample(out, job.split, piece.name(kind)) for kind in settings.masks.kinds)


def _bytes_needed(jobs: Sequence[Job], out: Path, settings: MuralSettings) -> float:
    """For the samples not yet written. It errs upwards, as holes make the damaged images smaller than their truths."""
    return len(settings.masks.kinds) * sum(
        math.prod(piece.shape) * (2 * job.source.png_bytes_per_pixel + BYTES_PER_PIXEL)
        for job in jobs
        for piece in job.pieces
        if not _is_written(out, job, piece, settings)
    )


def _write_picture(out: Path, settings: MuralSettings, seed: int, job: Job) -> list[Row]:
    picture, rows = None, []
    for piece in job.pieces:
        paths = {kind: partial(sample_path, out, job.split, piece.name(kind)) for kind in settings.masks.kinds}
        if _is_written(out, job, piece, settings):
            masks = {kind: read_mask(path("mask")) for kind, path in paths.items()}
        else:
            picture = read_image(job.source.path) if picture is None else picture
            truth, masks = cut(picture, piece), masks_of(job, piece, settings, seed)
            encoded = paths[settings.masks.kinds[0]]("truth")
            for kind, mask in masks.items():
                # Encoding is most of the work, and every kind has the same truth.
                if encoded.exists() and not paths[kind]("truth").exists():
                    with atomic(paths[kind]("truth")) as partial_file:
                        shutil.copyfile(encoded, partial_file)
                image = damaged(truth, mask)
                write_sample(
                    out, job.split, piece.name(kind), image=image, mask=mask, truth=truth, like=job.source.header
                )
        rows += [Row(piece.name(kind), job.split, kind, job.source.name, float(m.mean())) for kind, m in masks.items()]
    return rows


def _sheet(jobs: Sequence[Job], settings: MuralSettings, seed: int) -> Image:
    shown = [job for split in SPLITS for job in [job for job in jobs if job.split == split][: SHEET_ROWS[split]]]
    rows = []
    for job in shown:
        piece = job.pieces[len(job.pieces) // 2]
        truth, masks = cut(read_image(job.source.path), piece), masks_of(job, piece, settings, seed)
        rows.append([thumbnail(truth), *(thumbnail(damaged(truth, mask)) for mask in masks.values())])
    labels = [f"{job.split}\n{job.source.name[-16:]}" for job in shown]
    return contact_sheet(rows, columns=["truth", *settings.masks.kinds], labels=labels)
