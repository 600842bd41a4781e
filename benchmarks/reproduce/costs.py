"""Core-seconds for each megapixel, fitted to runs of the cpu budgets on one core of an AMD EPYC (Zen 5) in float32."""

from collections.abc import Iterable
from typing import Any

from ...metrics.fid import PATCH, STRIDE

PALIMPSEST = 0.25
MURAL = 0.15
REPORT = 0.25  # for each method
PIXEL_METRIC = 0.02
CNN_METRICS = 1.5  # all three, at every layer
INCEPTION_PATCH = 0.08  # for each patch
VGG_LOSSES = 25.0
# Not measured.
CORES_IN_A_GPU = 200

_RESTORING = {"flat": 0.15, "telea": 0.7, "navier-stokes": 0.5, "biharmonic": 0.6, "undertext": 2.5, "mural": 6.0}
# A part that does not depend on the network's width, and one that goes with its square.
_NETWORKS = {"mat": (1.5, 25.0), "edgeconnect": (0.5, 30.0), "colour-gan": (0.6, 30.0)}
# A training step against a restoration of as many pixels. Only one of the two edge-guided generators learns at a time.
_LEARNING = {"mat": 3.0, "edgeconnect": 2.0, "colour-gan": 2.0}


def restoring(model: str, width: float = 1.0) -> float:
    if model not in _NETWORKS:
        return _RESTORING[model]
    fixed, squared = _NETWORKS[model]
    return fixed + squared * width**2


def training(model: str, settings: Any) -> float:
    """After the warm-up a discriminator doubles the work, and VGG adds its own."""
    network = _LEARNING[model] * restoring(model, settings.width)
    return network + (1 - settings.warm_up) * (network + VGG_LOSSES)


def patches(sizes: Iterable[tuple[int, int]], side: int = PATCH, stride: int = STRIDE) -> int:
    """How many patches a grid cuts from images of these sizes; by default those of a page's FID."""
    return sum(max(0, (a - side) // stride + 1) * max(0, (b - side) // stride + 1) for a, b in sizes)


def megapixels(sizes: Iterable[tuple[int, int]]) -> float:
    return sum(a * b for a, b in sizes) / 1e6


def duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"
