"""The run's pages, generated or real, and the three of them that Tables 1 to 3 show."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from .... import synth
from ....core.dataset import (
    DATASET_FILES,
    SPLITS,
    Row,
    finish_dataset,
    has_sample,
    sample_path,
    split_sizes,
    write_sample,
)
from ....core.errors import raise_if_any
from ....core.files import atomic, files_hash
from ....core.images import check_files, read_image
from ....core.mask_files import Hole, read_mask
from ....core.output import claim_output, require_disk
from ....core.parallel import Workers, run_all
from ....synth.page_sets import BYTES_PER_PIXEL, GROUP
from .. import costs
from ..published import PUBLISHED
from ..run import Run, redoing
from .plans import Plan
from .real_set import ROLES, RealPage, RealSet

Size = tuple[int, int]
PAPER_PAGES = PUBLISHED["sgp"]["pages"]


@dataclass(frozen=True)
class Pages:
    folder: Path  # a data set
    sizes: Mapping[str, Mapping[str, Size]]  # width and height, by split and name
    is_real: bool

    @property
    def shown(self) -> list[str]:
        """The paper's three, if they are all test pages."""
        test = self.sizes["test"]
        return PAPER_PAGES if all(name in test for name in PAPER_PAGES) else list(test)[: len(PAPER_PAGES)]

    @property
    def shown_folder(self) -> Path:
        """It holds `image`, `mask` and `truth` for those alone."""
        return self.folder.with_name("three-pages")

    def path(self, name: str, part: str) -> Path:
        return sample_path(self.folder, "test", name, part)


def add_pages(run: Run, plan: Plan, real: RealSet | None) -> Pages:
    folder, options = run.out / "data", run.options
    if real is None:
        names = (f"{number:04d}" for number in range(sum(plan.pages)))
        sizes = {s: dict.fromkeys(islice(names, n), plan.size) for s, n in zip(SPLITS, plan.pages, strict=True)}
        settings = replace(synth.PRESETS["sgp"], size=plan.size)
        write = partial(synth.write_palimpsests, folder, sum(plan.pages), settings, split=plan.pages, seed=options.seed)
    else:
        chosen = _chosen(real, plan)
        sizes = _sizes(chosen, plan)
        write = partial(_copy_real_pages, folder, chosen, sizes, real.hole)
    pages = Pages(folder, sizes, real is not None)
    title = f"{'Copy' if real else 'Generate'} {'/'.join(str(len(own)) for own in sizes.values())} pages"
    seconds = costs.PALIMPSEST * costs.megapixels(size for own in sizes.values() for size in own.values())
    run.add(title, seconds, lambda: run.keeping(partial(write, workers=options.workers)))
    run.add(title, 0, lambda: redoing(partial(_set_three_apart, pages)))
    return pages


def _chosen(real: RealSet, plan: Plan) -> dict[str, list[RealPage]]:
    """Split 80/10/10 in the order of their numbers, which puts the paper's three among the test pages."""
    remaining, chosen = iter(real.pages), {}
    for (split, count), most in zip(split_sizes(len(real.pages), (80, 10, 10)).items(), plan.pages, strict=True):
        chosen[split] = sorted(sorted(islice(remaining, count), key=lambda page: page.name not in PAPER_PAGES)[:most])
    return chosen


def _sizes(chosen: Mapping[str, Sequence[RealPage]], plan: Plan) -> dict[str, dict[str, Size]]:
    pages = [page for own in chosen.values() for page in own]
    headers = check_files(path for page in pages for path in page[1:])
    raise_if_any(
        [
            f"{path} is {headers[path].size_text}, but {page.image} is {headers[page.image].size_text}; replace one."
            for page in pages
            for path in (page.mask, page.truth)
            if headers[path].shape != headers[page.image].shape
        ]
    )

    def size(split: str, page: RealPage) -> Size:
        height, width = headers[page.image].shape
        return (width, height) if split == "test" else (min(width, plan.size[0]), min(height, plan.size[1]))

    return {split: {page.name: size(split, page) for page in own} for split, own in chosen.items()}


def _copy_real_pages(
    folder: Path,
    chosen: Mapping[str, Sequence[RealPage]],
    sizes: Mapping[str, Mapping[str, Size]],
    hole: Hole,
    *,
    workers: Workers,
    overwrite: bool,
) -> None:
    items = [(split, page, sizes[split][page.name]) for split, own in chosen.items() for page in own]
    sources = files_hash(path for _, page, _ in items for path in page[1:])
    fingerprint = {"command": "reproduce sgp --data", "pages": sizes, "files": sources}
    with claim_output(folder, fingerprint, makes=DATASET_FILES, overwrite=overwrite):
        missing = [size for split, page, size in items if not has_sample(folder, split, page.name)]
        require_disk(folder, 1e6 * costs.megapixels(missing) * BYTES_PER_PIXEL)
        rows = run_all(partial(_copy_page, folder, hole), items, workers, "Copying pages")
        finish_dataset(folder, rows, kind="sgp", seed=0, sources=sources)


def _copy_page(folder: Path, hole: Hole, item: tuple[str, RealPage, Size]) -> Row:
    split, page, (width, height) = item
    mask = read_mask(page.mask, hole)
    top, left = (mask.shape[0] - height) // 2, (mask.shape[1] - width) // 2
    middle = slice(top, top + height), slice(left, left + width)
    if not has_sample(folder, split, page.name):
        image, truth = read_image(page.image)[middle], read_image(page.truth)[middle]
        write_sample(folder, split, page.name, image=image, mask=mask[middle], truth=truth)
    return Row(page.name, split, GROUP, page.name, float(mask[middle].mean()))


def _set_three_apart(pages: Pages, *, overwrite: bool) -> None:
    copies = {f"{part}/{name}.png": pages.path(name, part) for name in pages.shown for part in ROLES}
    fingerprint = {"command": "reproduce sgp", "pages": pages.shown, "files": files_hash(copies.values())}
    with claim_output(pages.shown_folder, fingerprint, makes=list(copies), overwrite=overwrite):
        for name, source in copies.items():
            with atomic(pages.shown_folder / name) as copy:
                shutil.copyfile(source, copy)
