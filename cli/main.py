"""The `lacunar` program."""

import errno
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from ..core.console import note
from ..core.errors import LacunarError
from . import reproduce, weights
from .demo import demo
from .inpaint import inpaint
from .masks import masks
from .score import score
from .synth_murals import murals
from .synth_palimpsest import palimpsest
from .train import train

app = typer.Typer(
    help="Make damaged heritage images whose truth is known, restore them, and score any method's restorations.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
synth = typer.Typer(help="Make a data set.", no_args_is_help=True, rich_markup_mode=None)

app.add_typer(synth, name="synth")
app.add_typer(reproduce.app, name="reproduce")
app.add_typer(weights.app, name="weights")
synth.command()(palimpsest)
synth.command()(murals)
app.command()(demo)
app.command()(masks)
app.command()(train)
app.command()(inpaint)
app.command()(score)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"lacunar {version('lacunar')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        app(arguments, prog_name="lacunar")
    except LacunarError as error:
        note(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        note(f"Error: {cause}.{' Make room, and run the same command again to go on.' if full else ''}")
        sys.exit(2)
