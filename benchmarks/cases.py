"""One truth with every method's output, and how their pixels are got."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import LacunarError
from ..core.images import read_header, read_image
from ..core.mask_files import Hole, read_mask
from ..core.pixels import Image, Mask
from ..core.profiles import is_srgb
from ..models import load


@dataclass(frozen=True)
class Case:
    """`outputs` holds, for each method, its file or the name of the classical fill that makes it."""

    name: str
    group: str
    source: str
    truth: Path
    outputs: Mapping[str, Path | str]
    damaged: Path | None = None
    mask: Path | None = None
    hole: Hole = "white"
    ink: Path | None = None
    letters: Path | None = None

    @property
    def pictures(self) -> list[Path]:
        found = [self.truth, self.damaged, *self.outputs.values()]
        return list(dict.fromkeys(path for path in found if isinstance(path, Path)))

    @property
    def masks(self) -> list[Path]:
        return [path for path in (self.mask, self.ink) if path]

    @property
    def files(self) -> list[Path]:
        return [*self.pictures, *self.masks, *filter(None, [self.letters])]

    def read_mask(self) -> Mask | None:
        return read_mask(self.mask, self.hole) if self.mask else None

    def read_profile(self) -> bytes | None:
        """The profile in which the truth and its outputs are all read, or None for sRGB."""
        icc = read_header(self.truth).icc
        return None if is_srgb(icc) else icc

    def read_output(self, method: str, truth: Image, mask: Mask | None) -> Image:
        output = self.outputs[method]
        if isinstance(output, Path):
            return read_image(output)
        assert mask is not None
        if mask.all():
            raise LacunarError(f"{self.mask} covers everything, so no fill can be made; leave out --baselines.")
        return load(output)(read_image(self.damaged) if self.damaged else truth, mask)
