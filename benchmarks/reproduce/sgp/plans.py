"""What each budget makes, trains and scores."""

from dataclasses import dataclass, field

from ....core.errors import LacunarError
from ....core.settings import check_ranges, ranged
from ..training import Training

SSIM, FID, FD = "ssim:palimpsest", "fid:page", "fd-imagenet:page"
PRETRAINED = ("celeba-hq", "ffhq", "places365", "places365-fulldata")
# What the paper states of its fine-tuning, beyond MAT's own settings.
PAPER_FINE_TUNING = {"rate": 1e-4}


@dataclass(frozen=True)
class Plan:
    """The defaults are the paper's."""

    pages: tuple[int, int, int] = ranged((800, 100, 100), 1)  # train, validation, test
    size: tuple[int, int] = ranged((2800, 2100), 128, 12_000)  # of the real set, only the test pages stay larger
    # Fine-tune a MAT that is pretrained here on pages of other hands, and not a published one.
    stand_in: bool = False
    pretraining: Training = field(default_factory=Training)
    fine_tuning: Training = field(default_factory=Training)
    epochs: int = ranged(10, 1, 999)
    tested_epoch: int = ranged(4, 1)

    def __post_init__(self) -> None:
        check_ranges(self)
        if self.tested_epoch > self.epochs:
            raise LacunarError(f"tested_epoch is {self.tested_epoch}, but must be at most epochs, {self.epochs}.")


# The L1 loss throughout, so that the epochs differ only in how long the network has learnt.
_NARROW = {"precision": "fastest", "warm_up": 1.0}
_TINY = {**_NARROW, "width": 1 / 64, "batch": 2, "validation_patches": 2}

PLANS = {
    "smoke": Plan(
        pages=(1, 1, 3),
        size=(256, 192),
        stand_in=True,
        pretraining=Training("mat-narrow", {**_TINY, "steps": 4}),
        fine_tuning=Training("mat-narrow", _TINY),
        epochs=4,
    ),
    "cpu": Plan(
        pages=(3, 1, 8),
        size=(1024, 832),
        stand_in=True,
        pretraining=Training("mat-narrow", {**_NARROW, "steps": 600}),
        fine_tuning=Training("mat-narrow", {**_NARROW, "rate": 0.005, "schedule": "constant"}),
        epochs=6,
    ),
    "paper": Plan(),
}
