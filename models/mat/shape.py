"""The sizes of a MAT. The defaults are those of the published 512 px models."""

from dataclasses import dataclass

from ...core.errors import LacunarError
from ...core.settings import check_ranges, ranged

RESOLUTIONS = (128, 256, 512)
MOST_WIDTH = 2


@dataclass(frozen=True)
class Shape:
    patch: int = 512  # the side it is trained on; it runs on multiples of this
    width: float = ranged(1.0, 1 / 64, MOST_WIDTH)

    def __post_init__(self) -> None:
        check_ranges(self)
        if self.patch not in RESOLUTIONS:
            raise LacunarError(f"MAT works on patches of 128, 256 or 512 px, not {self.patch}. Change `patch`.")

    def scaled(self, channels: int) -> int:
        return 8 * max(1, round(channels * self.width / 8))

    def channels(self, side: int) -> int:
        """The width of the second stage and the discriminator where the feature map has this side."""
        return self.scaled(min(512, 32768 // side))

    @property
    def latent(self) -> int:
        return self.scaled(512)

    @property
    def heads(self) -> int:
        return max(1, round(6 * self.width))

    @property
    def token(self) -> int:
        """The width of the first stage."""
        return self.heads * 2 * max(2, round(90 * self.width / self.heads))

    def sides(self, smallest: int) -> list[int]:
        """The feature maps' sides, rising from `smallest` to the patch's."""
        return [2**power for power in range(smallest.bit_length() - 1, self.patch.bit_length())]

    @property
    def style_rows(self) -> int:
        return 2 * len(self.sides(16))
