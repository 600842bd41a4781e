"""What decides a mural data set, beside its pictures and the seed."""

from dataclasses import dataclass, field

from ...core.settings import check_ranges, ranged
from ...masks import KINDS, MaskSettings


@dataclass(frozen=True)
class MuralSettings:
    split: tuple[float, float, float] = ranged((93.0, 2.0, 5.0), 0)  # the paper's 465/10/25
    crop: int = ranged(256, 8)  # side of the training and validation crops; test pictures stay whole
    suites_per_crop: int = ranged(1, 1)  # a suite is one mask of each kind
    suites_per_test_picture: int = ranged(2, 1)
    masks: MaskSettings = field(default_factory=MaskSettings)

    def __post_init__(self) -> None:
        check_ranges(self)


PRESETS = {
    "dunhuang": MuralSettings(),
    "varied": MuralSettings(masks=MaskSettings(kinds=tuple(KINDS))),
}
