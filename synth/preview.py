"""A contact sheet written ahead of its data set, in the folder that the data set may then take."""

from collections.abc import Iterable
from pathlib import Path

from ..core.errors import LacunarError
from ..core.images import write_image
from ..core.output import claim_output, read_record
from ..core.pixels import Image

SHEET = "contact-sheet.png"


def write_preview(out: Path, sheet: Image, *, overwrite: bool = False, inputs: Iterable[Path] = ()) -> Path:
    """Replace any earlier preview, but never another run's results: a look at new settings must cost nothing."""
    if read_record(out) and not _holds_preview(out):
        raise LacunarError(f"{out} holds the results of another run; choose another folder for the preview.")
    with claim_output(out, {"command": "preview"}, makes=[SHEET], overwrite=overwrite, inputs=inputs):
        write_image(out / SHEET, sheet)
    return out / SHEET


def clear_preview(out: Path) -> None:
    """Call before claiming `out` for a data set."""
    if _holds_preview(out):
        (out / SHEET).unlink(missing_ok=True)


def _holds_preview(out: Path) -> bool:
    return read_record(out).get("makes") == [SHEET]
