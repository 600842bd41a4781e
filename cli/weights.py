"""`lacunar weights`: the pretrained files that metrics and models use."""

from typing import Annotated

import typer

app = typer.Typer(help="List or download pretrained weights.", no_args_is_help=True, rich_markup_mode=None)


@app.command("list")
def list_weights() -> None:
    """Show each file's use, licence and source, and whether it is here."""
    from ..core.weights import WEIGHTS, weights_folder

    folder = weights_folder()
    print(f"Folder: {folder} (LACUNAR_WEIGHTS changes it)")
    for name, entry in WEIGHTS.items():
        print(f"\n{name}: {'present' if (folder / entry.file).is_file() else 'not downloaded'}")
        print(f"  used by   {entry.used_by}\n  licence   {entry.licence}\n  source    {entry.url}")
        print(f"  save as   {entry.file}\n  checksum  {entry.checksum or 'none recorded'}")


@app.command("fetch")
def fetch_weights(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="As `lacunar weights list` shows them.")],
) -> None:
    """Download weights ahead of their use, or check those already here, and print their paths."""
    from ..core.settings import lookup
    from ..core.weights import WEIGHTS, fetch

    for name in names:
        lookup(WEIGHTS, name, "weights")
    for name in names:
        print(fetch(name))
