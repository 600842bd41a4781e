"""The Frechet step beside torch-fidelity's, and one page's before-and-after distance beside the paper's route.

The page takes about six minutes. It runs on the ImageNet Inception, which costs the same as FID's.
"""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
import torch
import torchvision
from pytorch_fid import fid_score, inception  # pyright: ignore[reportMissingImports]
from torch_fidelity.metric_fid import fid_features_to_statistics, fid_statistics_to_metric

from ...core.images import read_image, write_image
from ...core.weights import fetch, weights_folder
from ...metrics import Pair, Truth, frechet_distance, page_patches, parse_metric
from ...metrics.backbones import load_frozen
from .metrics import noisy_page
from .timing import Ratio, processor_seconds


def _frechet_step() -> Ratio:
    rng = np.random.default_rng(0)
    first, second = (np.abs(rng.normal(mean, 1, (368, 2048))).astype(np.float32) for mean in (0, 0.3))

    def theirs() -> None:
        statistics = [fid_features_to_statistics(torch.from_numpy(rows)) for rows in (first, second)]
        fid_statistics_to_metric(*statistics, verbose=False)

    ours = processor_seconds(lambda: frechet_distance(first, second), 5)
    return Ratio("Frechet step, 368 x 2048", "torch-fidelity", ours, processor_seconds(theirs, 2), 50)


def _our_route(folder: Path) -> list[float]:
    with mock.patch.dict(os.environ, LACUNAR_WEIGHTS=str(weights_folder()), LACUNAR_CACHE=str(folder / "cold")):
        metric, truth = parse_metric("fd-imagenet:page"), Truth(read_image(folder / "truth.png"), device="cpu")
        pairs = (Pair(truth, read_image(folder / f"{name}.png")) for name in ("before", "after"))
        return [metric.score(pair).values["image"] for pair in pairs]


def _papers_route(folder: Path) -> list[float]:
    """Patches to disk, then pytorch-fid once for each comparison."""
    for name in ("truth", "before", "after"):
        for index, patch in enumerate(page_patches(read_image(folder / f"{name}.png"))):
            write_image(folder / name / f"{index}.png", patch)
    network = torchvision.models.Inception3(aux_logits=False, init_weights=False)
    load_frozen(network, fetch("imagenet-inception"))
    with mock.patch.object(inception, "fid_inception_v3", return_value=network):
        paths = ([str(folder / "truth"), str(folder / name)] for name in ("before", "after"))
        return [fid_score.calculate_fid_given_paths(both, 50, "cpu", 2048, num_workers=0) for both in paths]


def _page(width: int = 2800, height: int = 2100) -> Ratio:
    fetch("imagenet-inception")
    truth, before = noisy_page(width, height)
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for stem, page in (("truth", truth), ("before", before), ("after", cv2.blur(before, (3, 3)))):
            write_image(folder / f"{stem}.png", page)
        our_seconds = processor_seconds(lambda: ours.extend(_our_route(folder)), 1)
        their_seconds = processor_seconds(lambda: theirs.extend(_papers_route(folder)), 1)
    remark = "; ".join(f"{value:.4f} against {expected:.4f}" for value, expected in zip(ours, theirs, strict=True))
    return Ratio(f"FID before and after, {width} x {height}", "pytorch-fid", our_seconds, their_seconds, 2, remark)


def run() -> Iterator[Ratio]:
    yield _frechet_step()
    yield _page()
