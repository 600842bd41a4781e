"""lacunar score"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import Device, HoleColour, Jobs, Overwrite, Scheduler

METRICS_HELP = (
    "Comma-separated, with settings after colons (ssim:matlab, scielab:40, fid:page). By default psnr, ssim, "
    "ciede2000, scielab; also fid, fd-imagenet, kid, lpips, cnn-selfsim, cnn-psnr, cnn-ssim, ink-recovered, "
    "ink-invented, ink-f1, letter-error."
)


def score(
    truth: Annotated[Path, Argument(metavar="TRUTH", help="A data set (its test split), a folder or a file.")],
    outputs: Annotated[
        list[Path] | None, Argument(metavar="OUTPUT...", help="A folder or file for each method.")
    ] = None,
    mask: Annotated[Path | None, Option(metavar="PATH", help="A folder of masks, or one mask for all.")] = None,
    hole: HoleColour = None,
    metrics: Annotated[str | None, Option(metavar="LIST", help=METRICS_HELP)] = None,
    format: Annotated[str, Option(metavar="text|markdown|latex|csv|json", help="How to print the tables.")] = "text",
    by: Annotated[str, Option(metavar="group|coverage|none", help="What gets rows of its own.")] = "group",
    scores: Annotated[Path | None, Option(metavar="FILE.csv", help="Write every image's scores.")] = None,
    report: Annotated[Path | None, Option(metavar="DIR", help="Write a page with plots and a viewer.")] = None,
    baselines: Annotated[bool, Option("--baselines", help="Add the classical fills as methods.")] = False,
    allow_missing: Annotated[bool, Option("--allow-missing", help="Score the images that every method has.")] = False,
    output_names: Annotated[str | None, Option(metavar="PATTERN", help="Outputs' names, as in '{name}_out'.")] = None,
    seed: Annotated[int, Option(help="Seed of the bootstrap.")] = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Score restorations against their truth. Scores are over the whole image and inside the hole."""
    from .. import benchmarks
    from ..benchmarks.formats import FORMATS
    from ..core.console import note
    from ..core.parallel import Workers
    from ..core.settings import lookup
    from ..metrics.table import DEFAULT_METRICS

    render = lookup(FORMATS, format, "format")
    result = benchmarks.score(
        truth,
        outputs or (),
        mask=mask,
        hole=hole,
        metrics=DEFAULT_METRICS if metrics is None else metrics,
        baselines=baselines,
        allow_missing=allow_missing,
        output_names=output_names,
        seed=seed,
        workers=Workers(jobs, scheduler),
        device=device,
        scores_file=scores,
        report=report,
        by=by,
        overwrite=overwrite,
    )
    print(render(result.tables(by)), end="")
    if report:
        note(f"The report is {report / 'index.html'}")
