"""Every metric by name. A new one is a subclass of `Metric` and a line here."""

from collections.abc import Iterable

from ..core.errors import LacunarError
from ..core.settings import lookup
from .ciede2000 import Ciede2000
from .cnn import CnnPsnr, CnnSelfSimilarity, CnnSsim
from .fid import FdImagenet, Fid, Kid
from .lpips import Lpips
from .metric import Metric
from .psnr import Psnr
from .scielab import Scielab
from .ssim import Ssim
from .text import InkF1, InkInvented, InkRecovered, LetterError

METRICS: dict[str, type[Metric]] = {
    "psnr": Psnr,
    "ssim": Ssim,
    "ciede2000": Ciede2000,
    "scielab": Scielab,
    "fid": Fid,
    "fd-imagenet": FdImagenet,
    "kid": Kid,
    "lpips": Lpips,
    "cnn-selfsim": CnnSelfSimilarity,
    "cnn-psnr": CnnPsnr,
    "cnn-ssim": CnnSsim,
    "ink-recovered": InkRecovered,
    "ink-invented": InkInvented,
    "ink-f1": InkF1,
    "letter-error": LetterError,
}
DEFAULT_METRICS = "psnr,ssim,ciede2000,scielab"


def parse_metric(spec: str) -> Metric:
    """A name and its settings after colons: `ssim:matlab`, `scielab:40`, `cnn-ssim:vgg16:conv3`."""
    name, *words = spec.lower().split(":")
    return lookup(METRICS, name, "metric").parse(spec, words)


def parse_metrics(specs: str | Iterable[str]) -> list[Metric]:
    """The metrics of a list, or of a text with commas, each once."""
    typed = [spec.strip() for spec in (specs.split(",") if isinstance(specs, str) else specs)]
    if not any(typed):
        raise LacunarError(f"No metric is named. Choose from: {', '.join(METRICS)}.")
    return [parse_metric(spec) for spec in dict.fromkeys(typed) if spec]
