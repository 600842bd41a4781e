"""FID, KID and their kin, over a set of images or over the patches of one page."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..core.files import atomic
from ..core.pixels import Image, check_image
from ..core.weights import WEIGHTS, cache_folder, fetch
from .distances import frechet_distance, kernel_distance
from .metric import Metric, Score
from .pair import Pair, Truth

PATCH, STRIDE = 512, 100


def fid(
    truths: Iterable[Image], outputs: Iterable[Image], *, resize: str = "pytorch-fid", device: str = "auto"
) -> float:
    """The FID between two sets of images. For the palimpsest paper's score, pass the `page_patches` of two pages."""
    return Fid.parse("fid", [resize]).between(truths, outputs, device)


def fd_imagenet(
    truths: Iterable[Image], outputs: Iterable[Image], *, resize: str = "pytorch-fid", device: str = "auto"
) -> float:
    """FID's distance on torchvision's ImageNet Inception. It is another quantity: never compare it with a FID."""
    return FdImagenet.parse("fd-imagenet", [resize]).between(truths, outputs, device)


def kid(
    truths: Iterable[Image], outputs: Iterable[Image], *, resize: str = "pytorch-fid", device: str = "auto"
) -> float:
    """The KID between two sets of images."""
    return Kid.parse("kid", [resize]).between(truths, outputs, device)


def page_patches(page: Image) -> list[Image]:
    """Views of 512 x 512 at stride 100 from the top left: 368 of a 2800 x 2100 page."""
    tops, lefts = (range(0, length - PATCH + 1, STRIDE) for length in page.shape[:2])
    return [page[top : top + PATCH, left : left + PATCH] for top in tops for left in lefts]


@dataclass(frozen=True)
class Fid(Metric):
    over: str = "set"
    resize: str = "pytorch-fid"

    decimals: ClassVar[int] = 2
    uses_network: ClassVar[bool] = True
    network: ClassVar[str] = "fid-inception"
    choices: ClassVar[Mapping[str, Collection[str]]] = {
        "over": ("set", "page"),
        "resize": ("pytorch-fid", "torch-fidelity", "clean"),
    }

    @property
    def settings(self) -> str:
        patches = "" if self.per_set else f";patch={PATCH};stride={STRIDE}"
        return f"network={self.network};{super().settings}{patches}"

    @property
    def per_set(self) -> bool:
        return self.over == "set"

    @property
    def min_side(self) -> int:
        """A page needs several patches to have a covariance."""
        return 1 if self.per_set else PATCH + STRIDE

    def prepare(self) -> None:
        fetch(self.network)

    def score(self, pair: Pair) -> Score:
        self.check_size(pair)
        truth_rows, output_rows = self._rows(pair)
        return Score({"image": self.compare(truth_rows, output_rows)}, {"patches per page": len(truth_rows)})

    def features(self, pair: Pair) -> tuple[np.ndarray, np.ndarray]:
        truth_rows, output_rows = self._rows(pair)
        return truth_rows[0], output_rows[0]

    def compare(self, truth_rows: np.ndarray, output_rows: np.ndarray) -> float:
        return frechet_distance(truth_rows, output_rows)

    def between(self, truths: Iterable[Image], outputs: Iterable[Image], device: str) -> float:
        """The distance between two sets that need not be paired."""
        extractor = _Extractor(self.network, self.resize, self.over)
        first, second = ([extractor.rows(image, device)[0] for image in images] for images in (truths, outputs))
        return self.compare(np.array(first), np.array(second))

    def _rows(self, pair: Pair) -> tuple[np.ndarray, np.ndarray]:
        extractor = _Extractor(self.network, self.resize, self.over)
        return pair.truth.shared(_truth_rows, extractor), pair.shared(_output_rows, extractor)


class FdImagenet(Fid):
    network = "imagenet-inception"


class Kid(Fid):
    decimals = 5

    def compare(self, truth_rows: np.ndarray, output_rows: np.ndarray) -> float:
        return kernel_distance(truth_rows, output_rows)


@dataclass(frozen=True)
class _Extractor:
    """The settings that decide the features, which FID and KID have in common."""

    network: str
    resize: str
    over: str

    def rows(self, image: Image, device: str) -> np.ndarray:
        from .inception import inception_features

        check_image(image)
        images = page_patches(image) if self.over == "page" else [image]
        return inception_features(images, self.network, self.resize, device)


def _truth_rows(truth: Truth, extractor: _Extractor) -> np.ndarray:
    image = np.ascontiguousarray(truth.image)
    recipe = (WEIGHTS[extractor.network].checksum, extractor, PATCH, STRIDE, image.shape, image.dtype.str)
    digest = hashlib.sha256(repr(recipe).encode())
    digest.update(image.data)
    path = cache_folder() / "features" / f"{digest.hexdigest()}.npy"
    with suppress(OSError, ValueError, EOFError):  # absent or damaged
        return np.load(path)
    rows = extractor.rows(image, truth.device)
    with suppress(OSError), atomic(path) as partial:  # a full or read-only cache only costs time
        np.save(partial, rows)
    return rows


def _output_rows(pair: Pair, extractor: _Extractor) -> np.ndarray:
    if pair.output.dtype == pair.truth.image.dtype and np.array_equal(pair.output, pair.truth.image):
        return pair.truth.shared(_truth_rows, extractor)
    return extractor.rows(pair.output, pair.truth.device)
