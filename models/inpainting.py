"""Restore a data set, a folder or a file on disk."""

import glob
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ..core.console import note
from ..core.errors import LacunarError, raise_if_any
from ..core.files import file_hash, files_hash
from ..core.images import inspect_files, read_header, read_image, write_image
from ..core.mask_files import REVIEW, Hole, is_found_mask, read_mask
from ..core.output import claim_output
from ..core.parallel import Workers, run_all
from ..core.pixels import Image, Mask
from ..core.samples import Sample, SampleSet, open_samples
from ..core.settings import as_dict
from .restorer import Restorer
from .review import Review, overlay, uncertainty_picture
from .table import MODELS, Loading, bundled_weights, find_overtext, load, weights_path
from .tiler import Tiling

AUTO = "auto"


@dataclass(frozen=True)
class Inpainted:
    model: str
    files: tuple[Path, ...]
    review: Path | None


@dataclass(frozen=True)
class _Page:
    name: str
    image: Path
    mask: Path


@dataclass(frozen=True)
class _Job:
    """What a worker needs to restore one page."""

    loading: Loading
    weights_hash: str | None
    out: Path
    review: Review
    hole: Hole
    finds_masks: bool
    shows_additions: bool

    def __call__(self, page: _Page) -> None:
        image = read_image(page.image)
        mask = self._mask(page, image)
        mask_hash = file_hash(page.mask) if self.finds_masks else ""
        restored = _restorer(self.loading, self.weights_hash).restore(image, mask)
        del image
        if self.shows_additions:
            write_image(self.review.path("overlay", page.name), overlay(restored.image, mask))
            if restored.uncertainty is not None:
                write_image(self.review.path("uncertainty", page.name), uncertainty_picture(restored.uncertainty))
        write_image(self.result(page), restored.image, like=read_header(page.image))
        if self.finds_masks:
            self.review.mark_used(page.name, mask_hash)

    def result(self, page: _Page) -> Path:
        return self.out / f"{page.name}.png"

    def is_done(self, page: _Page) -> bool:
        if not self.result(page).exists():
            return False
        if self.shows_additions and not self.review.path("overlay", page.name).exists():
            return False
        if self.finds_masks:
            return page.mask.exists() and self.review.stamp(page.name).get("used") == file_hash(page.mask)
        return True

    def _mask(self, page: _Page, image: Image) -> Mask:
        if page.mask.exists():
            return read_mask(page.mask, self.hole)
        mask = find_overtext(image, device=self.loading.device)
        self.review.save_found_mask(page.name, mask, file_hash(page.image))
        return mask


def inpaint(
    source: Path | str,
    out: Path | str,
    *,
    model: str | None = None,
    weights: Path | str | None = None,
    mask: Path | str | None = None,
    hole: str | None = None,
    device: str = "auto",
    seed: int = 0,
    tiling: Tiling | None = None,
    review: bool = True,
    workers: Workers | None = None,
    overwrite: bool = False,
) -> Inpainted:
    """Write `out/NAME.png` for each image, and what a reviewer needs to `out-review/`.

    With `mask="auto"` the found masks are saved there too. Correct one and call again: its page alone is redone.
    """
    finds_masks, out = mask == AUTO, Path(out).resolve()
    if finds_masks and hole:
        raise LacunarError("Found masks always have white holes; leave out --hole.")
    samples = open_samples(source, mask=None if finds_masks else mask, hole=hole)
    beside = Review.beside(out)
    pages = [_page(sample, beside if finds_masks else None) for sample in samples.samples]
    hole_colour = "white" if finds_masks else samples.hole
    _check_pages(pages, hole_colour, beside if finds_masks else None)

    weights = None if weights is None else weights_path(weights).absolute()
    name = model or _usual_model(samples, mask, weights)
    loading = Loading(name, weights, device, seed, tiling or Tiling())
    job = _Job(loading, _weights_hash(name, weights), out, beside, hole_colour, finds_masks, review)
    _restorer(loading, job.weights_hash)  # bad weights stop the run before it writes anything
    workers = workers or Workers()
    if finds_masks or MODELS[name].network:
        workers = workers.on(device)

    fingerprint = {
        "model": name,
        "weights": job.weights_hash,
        "seed": seed,
        "tiling": as_dict(loading.tiling),
        "images": files_hash(page.image for page in pages),
        "masks": AUTO if finds_masks else [hole_colour, files_hash(page.mask for page in pages)],
    }
    inputs = [*samples.inputs, *([weights] if weights else [])]
    names = [f"{glob.escape(page.name)}.png" for page in pages]
    with ExitStack() as claims:
        restored = {"command": "inpaint", **fingerprint}
        claims.enter_context(claim_output(out, restored, makes=names, overwrite=overwrite, inputs=inputs))
        if review or finds_masks:
            # Saved masks may be this run's input, as it then writes none.
            inputs = [path for path in inputs if not path.resolve().is_relative_to(beside.folder / "mask")]
            makes = [f"{part}/{name}" for part in ("overlay", "uncertainty") for name in names]
            reviewed = {"command": REVIEW, **fingerprint}
            claims.enter_context(claim_output(beside.folder, reviewed, makes=makes, overwrite=overwrite, inputs=inputs))
        if finds_masks:
            _settle_saved_masks(pages, beside, overwrite)
        run_all(job, [page for page in pages if not job.is_done(page)], workers, f"Restoring with {name}")
    return Inpainted(name, tuple(map(job.result, pages)), beside.folder if review or finds_masks else None)


@lru_cache(maxsize=1)
def _restorer(loading: Loading, weights_hash: str | None) -> Restorer:
    """Loaded once a process. The hash is part of the key, as training may have replaced the file."""
    return load(loading.name, loading.weights, device=loading.device, seed=loading.seed, tiling=loading.tiling)


def _page(sample: Sample, found_in: Review | None) -> _Page:
    mask = found_in.path("mask", sample.name) if found_in else sample.mask
    if sample.image is None:
        raise LacunarError(f"The damaged image for {sample.mask} is missing; add it.")
    if mask is None:
        raise LacunarError(
            f"{sample.image} has no mask; pass --mask with a file or folder, or --mask auto to find overtext."
        )
    return _Page(sample.name, sample.image, mask)


def _check_pages(pages: list[_Page], hole: Hole, found_in: Review | None) -> None:
    headers, problems = inspect_files(page.image for page in pages)
    shapes: dict[Path, tuple[int, ...] | None] = {}
    for page in pages:
        if found_in and not found_in.is_corrected(page.name):
            continue
        if page.mask not in shapes:
            try:
                mask = read_mask(page.mask, hole)
            except LacunarError as error:
                shapes[page.mask] = None
                problems.append(str(error))
                continue
            shapes[page.mask] = mask.shape
            if mask.all():
                problems.append(f"{page.mask} covers everything, so nothing is left to restore from; check --hole.")
        if (header := headers.get(page.image)) is None:
            continue
        if (shape := shapes[page.mask]) and shape != header.shape:
            turned = " once turned by its EXIF tag" if header.orientation > 4 else ""
            problems.append(
                f"{page.mask} is {shape[1]} x {shape[0]} but {page.image} is {header.size_text}{turned}; "
                "draw the mask at the image's size."
            )
        elif found_in and found_in.stamp(page.name).get("image") not in (None, file_hash(page.image)):
            problems.append(f"{page.mask} was corrected for another version of {page.image}; move it away.")
    raise_if_any(problems)


def _settle_saved_masks(pages: list[_Page], review: Review, afresh: bool) -> None:
    corrected = {page for page in pages if review.is_corrected(page.name)}
    for page in set(pages) - corrected:
        if afresh or review.stamp(page.name).get("image") != file_hash(page.image):
            page.mask.unlink(missing_ok=True)
    if corrected:
        note(f"Using your corrections to {len(corrected)} of the masks in {review.folder / 'mask'}.")


def _usual_model(samples: SampleSet, mask: Path | str | None, weights: Path | None) -> str:
    if weights is not None:
        from .weight_files import model_of

        return model_of(weights)
    overtext = mask == AUTO or (mask is not None and is_found_mask(Path(mask).absolute()))
    return "undertext" if overtext or samples.kind == "palimpsest" else "mural"


def _weights_hash(name: str, weights: Path | None) -> str | None:
    if weights is None:
        return file_hash(bundled_weights(name)) if bundled_weights(name).is_file() else None
    if not weights.exists():
        raise LacunarError(f"{weights} does not exist; give the path of a weight file.")
    return files_hash(sorted(filter(Path.is_file, weights.iterdir())) if weights.is_dir() else [weights])
