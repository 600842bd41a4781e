"""The per-pixel metrics on one full page, beside scikit-image and SciPy."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial

import cv2
import numpy as np
from scipy.ndimage import correlate1d
from skimage import color, data
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from ... import metrics
from ...metrics.colours import GREY_WEIGHTS, WHITE
from ...metrics.scielab import GAUSSIANS, XYZ_TO_OPPONENT, gaussian_taps
from .timing import Ratio, processor_seconds


def peer_ssim(truth: np.ndarray, output: np.ndarray) -> float:
    first, second = (image @ (np.array(GREY_WEIGHTS["601"]) / 255) for image in (truth, output))
    score = structural_similarity(first, second, data_range=1, gaussian_weights=True, use_sample_covariance=False)
    return float(np.asarray(score))


def peer_ciede2000(truth: np.ndarray, output: np.ndarray) -> float:
    return float(color.deltaE_ciede2000(color.rgb2lab(truth), color.rgb2lab(output)).mean())


def peer_scielab(truth: np.ndarray, output: np.ndarray) -> float:
    """The definition, plainly: separable filters in float64."""

    def blurred(plane: np.ndarray, width: float) -> np.ndarray:
        half = gaussian_taps(width, 23)
        half = half[half > 1e-9]
        taps = np.concatenate([half[:0:-1], half])
        return correlate1d(correlate1d(plane, taps, axis=0), taps, axis=1)

    def lab(image: np.ndarray) -> np.ndarray:
        opponent = np.tensordot(XYZ_TO_OPPONENT, color.rgb2xyz(image), (1, 2))
        planes = [
            sum(weight * blurred(plane, width) for width, weight in gaussians)
            for plane, gaussians in zip(opponent, GAUSSIANS, strict=True)
        ]
        xyz = np.tensordot(np.linalg.inv(XYZ_TO_OPPONENT) / WHITE, np.array(planes), 1)
        x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
        return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])

    return float(np.linalg.norm(lab(truth) - lab(output), axis=0).mean())


def noisy_page(width: int = 2800, height: int = 2100) -> tuple[np.ndarray, np.ndarray]:
    """A photograph and a copy that differs nearly everywhere."""
    truth = cv2.resize(data.astronaut(), (width, height), interpolation=cv2.INTER_CUBIC)
    noise = np.random.default_rng(0).integers(-12, 13, truth.shape, np.int16)
    return truth, (truth + noise).clip(0, 255).astype(np.uint8)


def _with_peak_megabytes(work: Callable[[], float]) -> tuple[float, float]:
    tracemalloc.start()
    value, peak = work(), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return value, peak / 1e6


def run() -> Iterator[Ratio]:
    pair = noisy_page()
    for job, ours, peer, theirs, target in (
        ("PSNR", metrics.psnr, "scikit-image", peak_signal_noise_ratio, 2),
        ("SSIM", metrics.ssim, "scikit-image", peer_ssim, 10),
        ("CIEDE2000", metrics.ciede2000, "scikit-image", peer_ciede2000, 40),
        ("S-CIELAB", metrics.scielab, "plain SciPy", peer_scielab, 15),
    ):
        our_work, their_work = partial(ours, *pair), partial(theirs, *pair)
        seconds = processor_seconds(our_work, 10), processor_seconds(their_work, 2)
        (value, memory), (expected, peer_memory) = _with_peak_megabytes(our_work), _with_peak_megabytes(their_work)
        remark = f"{memory:.1f} MB against {peer_memory:.0f} MB; values {abs(value - expected):.0e} apart"
        yield Ratio(f"{job}, 2800 x 2100", peer, *seconds, target, remark)
