"""A series of masks on disk, as `OUT/KIND/NAME.png`."""

from functools import partial
from pathlib import Path

from ..core.errors import LacunarError
from ..core.images import write_image
from ..core.mask_files import read_mask
from ..core.output import claim_output, require_disk
from ..core.parallel import Workers, run_all
from ..core.settings import as_dict
from .coverage import Shape, hole_pixels
from .series import MaskSettings, numbered

BYTES_PER_PIXEL = 0.06  # of a PNG, for the busiest kinds


def write_masks(
    out: Path | str,
    count: int = 100,
    shape: Shape = (256, 256),
    settings: MaskSettings | None = None,
    *,
    seed: int = 0,
    workers: Workers | None = None,
    overwrite: bool = False,
) -> dict[str, list[float]]:
    """Write `count` masks of each kind and return their coverages. Files of an earlier, equal run are kept."""
    out, settings = Path(out).absolute(), settings or MaskSettings()
    if count < 1:
        raise LacunarError(f"The number of masks is {count}, but must be at least 1.")
    hole_pixels(shape, 0)
    # The count is no part of the fingerprint: a larger one extends the series.
    fingerprint = {"command": "masks", "shape": shape, "seed": seed, **as_dict(settings)}
    with claim_output(out, fingerprint, makes=[f"{kind}/*.png" for kind in settings.kinds], overwrite=overwrite):
        left = sum(not _path(out, kind, index).exists() for kind in settings.kinds for index in range(count))
        require_disk(out, left * BYTES_PER_PIXEL * shape[0] * shape[1])
        suites = run_all(partial(_write_suite, out, shape, settings, seed), range(count), workers, "Masks")
    return {kind: [coverages[kind] for coverages in suites] for kind in settings.kinds}


def _path(out: Path, kind: str, index: int) -> Path:
    return out / kind / f"{index:04d}.png"


def _write_suite(out: Path, shape: Shape, settings: MaskSettings, seed: int, index: int) -> dict[str, float]:
    paths = {kind: _path(out, kind, index) for kind in settings.kinds}
    if all(path.exists() for path in paths.values()):
        return {kind: float(read_mask(path).mean()) for kind, path in paths.items()}
    masks = numbered(shape, index, settings, seed)
    for kind, path in paths.items():
        if not path.exists():
            write_image(path, masks[kind])
    return {kind: float(mask.mean()) for kind, mask in masks.items()}
