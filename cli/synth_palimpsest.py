"""`lacunar synth palimpsest`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from .options import Config, Jobs, Out, Overwrite, Scheduler, Seed

SCRIPT_HELP = (
    "A font file, a folder of letter images, or one of: albanian, asomtavruli, nuskhuri, greek, syriac, arabic, "
    "hebrew, armenian, coptic, latin, cursive, strokes."
)


def palimpsest(
    out: Out,
    count: Annotated[int, Option("-n", "--count", metavar="N", help="Pages to make.")] = 1000,
    size: Annotated[str | None, Option(metavar="WxH", help="Of the leaf, in pixels; 2800x2100 by default.")] = None,
    preset: Annotated[str, Option(help="sgp (the paper's set), sinai, natural or wild.")] = "sgp",
    split: Annotated[str, Option(metavar="TRAIN/VAL/TEST", help="Shares of the pages.")] = "80/10/10",
    undertext: Annotated[str | None, Option(metavar="SCRIPT", help=SCRIPT_HELP)] = None,
    overtext: Annotated[str | None, Option(metavar="SCRIPT", help="As for --undertext.")] = None,
    text: Annotated[Path | None, Option(metavar="FILE", help="The undertext's words; made up by default.")] = None,
    backgrounds: Annotated[
        Path | None, Option(metavar="DIR", help="Blank tiles or written pages to take the parchment from.")
    ] = None,
    seed: Seed = 0,
    config: Config = None,
    preview: Annotated[bool, Option("--preview", help="Write only the contact sheet.")] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Make palimpsest pages, each with its truth, mask, ink and letters."""
    from ..core.dataset import SPLITS, parse_split
    from ..core.parallel import Workers
    from ..core.settings import configured, parse_size, updated
    from ..synth.page_sets import preview_palimpsests, write_palimpsests
    from ..synth.presets import resolved

    def given(**values: object) -> dict[str, str]:
        return {name: str(value) for name, value in values.items() if value is not None}

    changes = {
        "undertext": given(script=undertext, text=text),
        "overtext": given(script=overtext),
        "background": given(tiles=backgrounds),
        **({"size": parse_size(size)} if size is not None else {}),
    }
    settings = updated(configured(resolved(preset), config), changes)
    shares, workers = parse_split(split), Workers(jobs, scheduler)
    if preview:
        print(preview_palimpsests(out, count, settings, split=shares, seed=seed, workers=workers, overwrite=overwrite))
        return
    dataset = write_palimpsests(out, count, settings, split=shares, seed=seed, workers=workers, overwrite=overwrite)
    print(f"{'split':<8}{'pages':>6}{'hidden':>9}")
    for name in SPLITS:
        if rows := dataset.split(name):
            print(f"{name:<8}{len(rows):>6}{sum(row.coverage for row in rows) / len(rows):>9.1%}")
