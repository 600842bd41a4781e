"""What each budget makes, trains and scores."""

from dataclasses import dataclass, field

from ....core.settings import check_ranges, one_of, ranged
from ....metrics.cnn import LAYERS
from ....synth.murals import MuralSettings
from ..training import Training

COLOUR_GAN, EDGECONNECT = GANS = ("colour-gan", "edgeconnect")
SSIM = "ssim:dunhuang"
METRICS = {
    "psnr": "PSNR",
    "psnr:edgeconnect": "PSNR, grey",
    SSIM: "SSIM",
    "ciede2000": "CIEDE2000",
    "scielab": "S-CIELAB",
}
CNN_METRICS = {"cnn-selfsim": "Self-similarity", "cnn-psnr": "CNN PSNR", "cnn-ssim": "CNN SSIM"}


@dataclass(frozen=True)
class Plan:
    """The defaults are the paper's."""

    murals: MuralSettings = field(default_factory=MuralSettings)
    # Fewer pictures are used if their test images would have more megapixels than this; 0 is no limit.
    test_megapixels: float = ranged(0.0, 0)
    colour_gan: Training = field(default_factory=Training)
    edgeconnect: Training = field(default_factory=Training)
    backbone: str = one_of("alexnet", ("alexnet", "vgg16"))  # of the CNN metrics

    def __post_init__(self) -> None:
        check_ranges(self)

    def cnn_metric(self, metric: str, layer: str = "pooled") -> str:
        return f"{metric}:{self.backbone}:{layer}"

    @property
    def cnn_metrics(self) -> list[str]:
        return [self.cnn_metric(metric, layer) for metric in CNN_METRICS for layer in ("pooled", *LAYERS)]


# float32 on every CPU: the two GANs differ by so little that the number format should not be another variable.
_NARROW = {"precision": "auto"}
_TINY = {**_NARROW, "width": 1 / 16, "blocks": 1, "steps": 8, "validation_patches": 4, "perceptual": 0, "style": 0}

PLANS = {
    "smoke": Plan(
        murals=MuralSettings(suites_per_test_picture=1),
        test_megapixels=0.1,
        colour_gan=Training("colour-gan-narrow", {**_TINY, "prior_patches": 8}),
        edgeconnect=Training("edgeconnect-narrow", _TINY),
    ),
    "cpu": Plan(
        test_megapixels=100,
        colour_gan=Training("colour-gan-narrow", _NARROW),
        edgeconnect=Training("edgeconnect-narrow", _NARROW),
    ),
    "paper": Plan(),
}
