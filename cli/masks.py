"""`lacunar masks`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Option

from .options import Config, Jobs, Out, Overwrite, Scheduler, Seed

if TYPE_CHECKING:
    from ..masks import MaskSettings

Kinds = Annotated[
    str | None,
    Option(
        metavar="LIST",
        help="Of rw, rw-sk, rw-mat, rw-dil (these four by default), craquelure, flaking, scratches, strokes, boxes.",
    ),
]
Coverage = Annotated[
    str | None,
    Option(metavar="LO:HI", help="Share in the hole: 0.1:0.3 or 10:30%. For the rw kinds it is that of their walk."),
]


def masks(
    out: Out,
    count: Annotated[int, Option("-n", metavar="N", help="Masks of each kind.")] = 100,
    size: Annotated[str, Option(metavar="WIDTHxHEIGHT", help="Size in pixels.")] = "256x256",
    kinds: Kinds = None,
    coverage: Coverage = None,
    seed: Seed = 0,
    config: Config = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Write damage masks as OUT/KIND/NAME.png, white in the hole."""
    from ..core.parallel import Workers
    from ..core.settings import configured, parse_size
    from ..masks import MaskSettings, write_masks

    width, height = parse_size(size)
    settings = with_options(configured(MaskSettings(), config), kinds, coverage)
    workers = Workers(jobs, scheduler)
    print_coverages(write_masks(out, count, (height, width), settings, seed=seed, workers=workers, overwrite=overwrite))


def with_options(settings: "MaskSettings", kinds: str | None, coverage: str | None) -> "MaskSettings":
    from dataclasses import replace

    from ..masks.coverage import parse_coverage

    if kinds is not None:
        settings = replace(settings, kinds=tuple(kind.strip() for kind in kinds.split(",")))
    return settings if coverage is None else replace(settings, coverage=parse_coverage(coverage))


def print_coverages(coverages: Mapping[str, Sequence[float]]) -> None:
    print(f"{'kind':<12}{'masks':>7}{'mean %':>9}{'least %':>9}{'most %':>9}")
    for kind, shares in coverages.items():
        figures = (sum(shares) / len(shares), min(shares), max(shares))
        print(f"{kind:<12}{len(shares):>7}" + "".join(f"{100 * share:>9.2f}" for share in figures))
