"""The three CNN-enhanced metrics of the mural paper: a reconstruction, since their authors published no code."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..core.pixels import Image
from .deep import DeepMetric
from .metric import Score
from .pair import Pair, Truth
from .ssim import PRESETS, ssim_map

LAYERS = ("conv1", "conv2", "conv3", "conv4", "conv5")
_LEAST_CELL = 7
_MOST_DECIBELS = 100
_VALUES_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class CnnScores:
    pooled: float  # the geometric mean of the layers
    layers: tuple[float, ...]
    dead_maps: int  # left out for being all zero in both images


def cnn_selfsim(truth: Image, output: Image, *, backbone: str = "alexnet", device: str = "auto") -> CnnScores:
    """How alike the histograms of filter responses are over a pyramid of cells; 1 for identical images."""
    return CnnSelfSimilarity.parse("cnn-selfsim", [backbone]).scores(Pair(Truth(truth, device=device), output))


def cnn_psnr(truth: Image, output: Image, *, backbone: str = "alexnet", device: str = "auto") -> CnnScores:
    """The mean PSNR of the feature maps; infinite for identical images."""
    return CnnPsnr.parse("cnn-psnr", [backbone]).scores(Pair(Truth(truth, device=device), output))


def cnn_ssim(truth: Image, output: Image, *, backbone: str = "alexnet", device: str = "auto") -> CnnScores:
    """The mean SSIM of the feature maps; 1 for identical images."""
    return CnnSsim.parse("cnn-ssim", [backbone]).scores(Pair(Truth(truth, device=device), output))


@dataclass(frozen=True)
class _CnnMetric(DeepMetric):
    layer: str = "pooled"

    higher_is_better: ClassVar[bool] = True
    choices: ClassVar[Mapping[str, Collection[str]]] = {**DeepMetric.choices, "layer": ("pooled", *LAYERS)}
    identical: ClassVar[float] = 1.0

    @property
    def min_side(self) -> int:
        """It leaves the last layer as wide as SSIM's window."""
        return {"alexnet": 191, "vgg16": 176}[self.backbone]

    def score(self, pair: Pair) -> Score:
        scores = self.scores(pair)
        value = scores.pooled if self.layer == "pooled" else scores.layers[LAYERS.index(self.layer)]
        return Score({"image": value}, {"dead maps left out": scores.dead_maps} if self.layer == "pooled" else {})

    def scores(self, pair: Pair) -> CnnScores:
        self.check_size(pair)
        return pair.shared(_score_layers, type(self)("", self.backbone))

    def compare_layer(self, first: np.ndarray, second: np.ndarray, peaks: np.ndarray) -> float:
        """One layer's score from its two C x H x W stacks and each map's maximum over both."""
        raise NotImplementedError


def _score_layers(pair: Pair, metric: _CnnMetric) -> CnnScores:
    layers, dead = [], 0
    stacks = [(truth.cpu().numpy(), output.cpu().numpy()) for truth, output in metric.layers(pair)]
    identical = all(np.array_equal(first, second) for first, second in stacks)
    for first, second in stacks:
        peaks = np.maximum(first.max(axis=(1, 2)), second.max(axis=(1, 2)))
        dead += int(np.count_nonzero(peaks == 0))
        layers.append(metric.identical if identical else metric.compare_layer(first, second, peaks))
    return CnnScores(math.prod(layers) ** (1 / len(layers)), tuple(layers), dead)


class CnnSelfSimilarity(_CnnMetric):
    def compare_layer(self, first: np.ndarray, second: np.ndarray, peaks: np.ndarray) -> float:
        levels = max(1, (min(first.shape[1:]) // _LEAST_CELL).bit_length())
        histograms = np.stack([_cell_sums(maps, 2 ** (levels - 1)) for maps in (first, second)])  # 2, K, K, C
        similarities = np.empty(levels)
        for level in reversed(range(levels)):
            totals = histograms.sum(axis=-1, keepdims=True)
            shares = histograms / np.where(totals > 0, totals, 1)
            similarities[level] = np.where(totals.any(axis=(0, -1)), shares.min(axis=0).sum(axis=-1), 1).mean()
            # Edges at floor(j n / K) nest, so four cells make one of the level above.
            if level:
                histograms = histograms.reshape(2, 2 ** (level - 1), 2, 2 ** (level - 1), 2, -1).sum(axis=(2, 4))
        return float((1 - similarities.std()) * np.average(similarities, weights=1 / np.arange(1, levels + 1)))


def _cell_sums(maps: np.ndarray, cells: int) -> np.ndarray:
    tops, lefts = (np.arange(1, cells) * length // cells for length in maps.shape[1:])
    rows = np.stack([band.sum(axis=0, dtype=np.float64) for band in np.split(maps.transpose(1, 2, 0), tops)])
    return np.add.reduceat(rows, [0, *lefts], axis=1)


class CnnPsnr(_CnnMetric):
    decimals = 2
    identical = math.inf

    def compare_layer(self, first: np.ndarray, second: np.ndarray, peaks: np.ndarray) -> float:
        if not peaks.any():
            return _MOST_DECIBELS
        squares = sum(np.square(first[:, y] - second[:, y], dtype=np.float64).sum(1) for y in range(first.shape[1]))
        errors = np.compress(peaks > 0, squares) / first[0].size / np.square(peaks[peaks > 0], dtype=np.float64)
        return float(np.mean(-10 * np.log10(np.maximum(errors, 10 ** (-_MOST_DECIBELS / 10)))))


class CnnSsim(_CnnMetric):
    def compare_layer(self, first: np.ndarray, second: np.ndarray, peaks: np.ndarray) -> float:
        if not peaks.any():
            return 1.0
        live, (height, width), edge = np.flatnonzero(peaks), first.shape[1:], PRESETS["wang"].size // 2
        at_once, total = max(1, _VALUES_AT_ONCE // (height * width)), 0.0
        for chosen in np.split(live, range(at_once, len(live), at_once)):
            # The maps go through as one tall image, and the windows that straddle two are dropped.
            x, y = ((maps[chosen] / peaks[chosen, None, None]).reshape(-1, width) for maps in (first, second))
            windows = ssim_map(x, y).reshape(-1, height, width)[:, edge:-edge, edge:-edge]
            total += float(windows.mean(dtype=np.float64)) * len(chosen)
        return max(total / len(live), 0.0)
