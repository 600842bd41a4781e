"""The training settings of EdgeConnect, and where the colour-balanced GAN departs from them."""

from dataclasses import dataclass

from ...core.errors import LacunarError
from ...core.settings import one_of, ranged
from ..training.engine import SCHEDULES
from ..training.perceptual import BACKBONES
from ..training.recipe import FLIPS, TrainingSettings
from .pipeline import Design


@dataclass(frozen=True)
class EdgeConnectSettings(Design, TrainingSettings):
    steps: int = ranged(2_000_000, 0, 10**9)
    flips: str = one_of("horizontal", FLIPS)
    validate_every: int = ranged(2000, 1, 10**9)
    patience: int = ranged(10, 0, 10**6)
    # Shares of the run: edges; colours under the true edges; colours under the predicted edges.
    stages: tuple[float, float, float] = ranged((1.0, 1.0, 1.0), 0)
    rates: tuple[float, float, float] = ranged((1e-4, 1e-4, 1e-4), 0, 1)
    joint_trains_edges: bool = False
    mask_canny: bool = False  # find the known edges as at inference, rather than in the intact picture
    discriminator_rate: float = ranged(0.1, 0)  # relative to the generator's
    betas: tuple[float, float] = ranged((0.0, 0.9), 0, 0.9999)
    schedule: str = one_of("constant", SCHEDULES)  # within each stage
    warm_up: float = ranged(0.0, 0, 1)  # the share of each stage that has no discriminator and no VGG
    gan_loss: str = one_of("cross-entropy", ("cross-entropy", "least-squares", "hinge"))
    edge_adversarial: float = ranged(1.0, 0)
    feature_matching: float = ranged(10.0, 0)
    edge_cross_entropy: float = ranged(0.0, 0)
    l1: float = ranged(1.0, 0)
    adversarial: float = ranged(0.1, 0)
    perceptual: float = ranged(0.1, 0)
    style: float = ranged(250.0, 0)
    backbone: str = one_of("vgg19", BACKBONES)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.patch % 4:
            raise LacunarError(f"patch is {self.patch}, but must be a multiple of 4, such as {self.patch // 4 * 4}.")
        if not any(self.stages):
            raise LacunarError("Every share of `stages` is 0; give one above 0.")
        if self.warm_up and self.stages[0] and not self.edge_cross_entropy:
            raise LacunarError("Nothing would train the edges during `warm_up`; set `edge_cross_entropy` above 0.")


@dataclass(frozen=True)
class ColourGanSettings(EdgeConnectSettings):
    canny_sigma: float = ranged(1.1, 0.1, 20)
    batch: int = ranged(4, 1, 4096)
    flips: str = one_of("both", FLIPS)
    rates: tuple[float, float, float] = ranged((1e-4, 1e-4, 1e-5), 0, 1)
    l1: float = ranged(0.05, 0)
    l_ab: float = ranged(0.9, 0)
    prior_patches: int = ranged(2000, 1)
    prior_uniform: float = ranged(0.5, 0.001, 1)
    prior_smoothing: float = ranged(5.0, 0.01)
    prior_as_printed: bool = False
    bin_softness: float = ranged(8.0, 0.1)
    vgg_in_rgb: bool = False
