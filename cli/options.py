"""Options that mean the same in every command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Out = Annotated[Path, Argument(metavar="OUT", help="Folder to write. The same command again resumes.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Config = Annotated[Path | None, Option(metavar="FILE.toml", help="Settings to change.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Cores to use; all by default.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Device = Annotated[str, Option(help="Where networks run: auto, cpu, cuda or cuda:N.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Start afresh, replacing earlier results.")]
HoleColour = Annotated[str | None, Option("--hole", metavar="white|black", help="The hole's colour in loose masks.")]
