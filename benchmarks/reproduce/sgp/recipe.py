"""From pages to Tables 1 to 4 and Figures 2 to 5."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ....core.errors import LacunarError, raise_if_any
from ....core.images import check_files
from ....core.samples import open_samples
from ....models.inpainting import AUTO
from ...lineup import UNRESTORED
from .. import costs
from ..run import Options, Reproduction, Run
from ..steps import add_restoring, add_scoring, yardsticks
from .figures import RealPages, sgp_figures
from .mats import add_mats, published_mats
from .pages import Size, add_pages
from .plans import FD, FID, PLANS, SSIM
from .real_set import open_real_set
from .tables import ALL_PAGES, sgp_tables

TEXT_METRICS = ("ink-recovered", "ink-invented", "ink-f1")


def sgp(
    out: Path | str,
    *,
    data: Sequence[Path] = (),
    weights: Mapping[str, Path] | None = None,
    real: Path | None = None,
    mask: Path | str | None = None,
    hole: str | None = None,
    options: Options | None = None,
) -> Reproduction:
    """Reproduce the palimpsest paper in `out`. The same call again redoes only what has changed.

    `data` is the real SGP set's three folders, or the one that holds them; without it the pages are generated.
    `weights` are the published MATs by name. `real` pages, with their `mask` and `hole`, are restored for Figure 5.
    """
    run = Run("sgp", out, options or Options())
    plan, weights = run.plan(PLANS), weights or {}
    photographs, photograph_sizes, inputs = _photographs(real, mask, hole)
    pages = add_pages(run, plan, open_real_set(data) if data else None)
    mats = add_mats(run, plan, pages, published_mats(run, weights))
    test, ours = pages.sizes["test"], yardsticks("undertext")
    shown = [test[name] for name in pages.shown]

    on_all = [*ours, mats.start, mats.tested]
    restored = add_restoring(run, f"{len(test)} test pages", on_all, pages.folder, costs.megapixels(test.values()))
    others = [method for method in (*mats.pretrained, *mats.epochs) if method not in on_all]
    images, masks, truths = (pages.shown_folder / part for part in ("image", "mask", "truth"))
    three = add_restoring(run, f"{len(shown)} of them", others, images, costs.megapixels(shown), mask=masks)
    if real is not None:
        megapixels, best = costs.megapixels(photograph_sizes), [mats.tested, ours[-1]]
        folders = add_restoring(run, "the real pages", best, real, megapixels, "real", mask=mask, hole=hole)
        photographs = photographs._replace(restored=folders)

    metrics = ["psnr", SSIM, *TEXT_METRICS, *["letter-error"] * (not pages.is_real)]
    seconds = costs.megapixels(test.values()) * (len(restored) + 1) * len(metrics) * costs.PIXEL_METRIC
    add_scoring(run, "Score pixels and text", ALL_PAGES, pages.folder, restored, metrics, seconds)
    for name, folder in three.items():
        add_scoring(run, "Score pixels and text", name, truths, {name: folder}, [SSIM], 0)
    # One run for each method, so that a change to one does not repeat this slow work for the others.
    if distance := _distance(run, list(test.values())):
        title, split = f"Score {distance}", pages.folder / "test"
        for name, folder in {UNRESTORED: split / "image", **restored, **three}.items():
            truth, sizes = (truths, shown) if name in three else (split / "truth", test.values())
            seconds = costs.patches(sizes) * costs.INCEPTION_PATCH * (2 if name == UNRESTORED else 1)
            add_scoring(run, title, f"{name}-distance", truth, {name: folder}, [distance], seconds, on_device=True)

    def publish() -> None:
        figures = sgp_figures(plan, run.options.seed, pages, mats, restored | three, photographs)
        run.publish(sgp_tables(run.results, pages, mats, ours, distance), figures, run.results.scores[ALL_PAGES])

    seconds = costs.megapixels(test.values()) * (len(restored) + 1) * costs.REPORT
    run.add("Draw the figures and write the report", seconds, publish)
    return run.go([*data, *weights.values(), *inputs])


def _distance(run: Run, sizes: Sequence[Size]) -> str | None:
    """FID; or else its kin on another Inception, which gets columns of its own."""
    networks = {FID: "fid-inception", FD: "imagenet-inception"}
    return next((metric for metric, network in networks.items() if run.can_score(metric, network, sizes)), None)


def _photographs(
    real: Path | None, mask: Path | str | None, hole: str | None
) -> tuple[RealPages, list[Size], Sequence[Path]]:
    """Checked now, since they are restored only after the training."""
    if (real is None) != (mask is None) or (hole and mask in (None, AUTO)):
        raise LacunarError(
            "--real needs --mask (a file, a folder or auto), and --hole needs masks; pass them together."
        )
    if real is None:
        return RealPages({}, {}), [], ()
    found = open_samples(real, mask=None if mask == AUTO else mask, hole=hole)
    images = {sample.name: sample.image for sample in found.samples if sample.image}
    headers = check_files([*images.values(), *(sample.mask for sample in found.samples if sample.mask)])
    raise_if_any(
        [
            f"{sample.mask} is not the size of {sample.image}; draw the mask at the image's size."
            for sample in found.samples
            if sample.mask and sample.image and headers[sample.mask].shape != headers[sample.image].shape
        ]
    )
    return RealPages(images, {}), [headers[path].shape for path in images.values()], found.inputs
