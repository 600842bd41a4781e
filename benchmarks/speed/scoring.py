"""Whole scoring runs, files included, beside a loop over scikit-image and SciPy."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from skimage.io import imread
from skimage.metrics import peak_signal_noise_ratio

from ...core.images import write_image
from ...core.parallel import Workers
from ..scoring import score
from .metrics import noisy_page, peer_ciede2000, peer_scielab, peer_ssim
from .timing import Ratio, processor_seconds

PEERS = {"psnr": peak_signal_noise_ratio, "ssim": peer_ssim, "ciede2000": peer_ciede2000, "scielab": peer_scielab}


def _compare(job: str, count: int, size: tuple[int, int], target: float) -> Ratio:
    """The outputs differ from the truths nearly everywhere, which is the slowest case for us."""
    with tempfile.TemporaryDirectory() as temporary:
        truths, outputs = Path(temporary, "truth"), Path(temporary, "method")
        for folder, image in zip((truths, outputs), noisy_page(*size), strict=True):
            for index in range(count):
                write_image(folder / f"{index}.png", np.roll(image, (index, index // size[1]), (0, 1)))
        means: dict[str, list[float]] = {}

        def ours() -> None:
            scores = score(truths, outputs, workers=Workers(1))
            scores.render()
            means["ours"] = [scores.mean("method", metric) for metric in PEERS]

        def theirs() -> None:
            pairs = ((imread(path), imread(outputs / path.name)) for path in truths.iterdir())
            means["theirs"] = np.mean([[peer(*pair) for peer in PEERS.values()] for pair in pairs], axis=0).tolist()

        seconds = processor_seconds(ours), processor_seconds(theirs, 1)
    apart = np.abs(np.subtract(means["ours"], means["theirs"])).max()
    remark = f"ours also checks the files and makes intervals; means {apart:.0e} apart"
    return Ratio(job, "scikit-image and SciPy loop", *seconds, target, remark)


def run() -> Iterator[Ratio]:
    yield _compare("Score 3 pages of 2800 x 2100, four metrics", 3, (2800, 2100), 15)
    yield _compare("Score 2,000 images of 64 x 64, four metrics", 2000, (64, 64), 2)
