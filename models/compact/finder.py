"""Find the overtext and blots of a palimpsest."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ...core.devices import pick_device
from ...core.pixels import Image, Mask, check_image
from ..tiler import predict_in_bands
from .darkness import Planes, blackness, darkness, ink_hue, ink_level, pen_width, reduced
from .restorer import as_trained, load_network, size_needs
from .unet import Shape, UNet, to_cells, to_pixels

FINDER = "overtext"
_WIDEST_PEN, _USUAL_PEN = 15.0, 11.0  # px; a page written wider is reduced to the usual
_POSSIBLE, _CERTAIN = -0.7, 5.0  # logits
_BOLD = 0.8  # of the boldest ink


class Segmenter(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.unet = UNet(4 * 3, 4, shape)

    def forward(self, evidence: Tensor) -> Tensor:
        """N x H x W x 3 to the N x H x W logits of overtext."""
        cells = to_cells(evidence).flatten(3).permute(0, 3, 1, 2)
        return 4 * to_pixels(self.unet(cells).permute(0, 2, 3, 1).float())[..., 0]


def evidence(dark: Planes) -> Planes:
    """Turn darkness, in place, into what the network sees: -1 is the ground, and 1 the boldest ink."""
    dark *= 2 / ink_level(dark)
    dark -= 1
    return np.clip(dark, -3, 3, out=dark)


def _drop_unanchored(logits: Planes, anchors: Mask) -> None:
    """A hairline and the undertext may be equally faint, but only the hairline hangs on a bold stroke."""
    count, labels = cv2.connectedComponents((logits > _POSSIBLE).view(np.uint8))
    strokes, loose = np.asarray(labels, np.int32), np.arange(count) > 0
    loose[strokes[anchors]] = False
    logits[loose[strokes]] = -_CERTAIN


class OvertextFinder:
    def __init__(self, weights: Path | None = None, device: str = "auto") -> None:
        self.device = pick_device(device)
        self.network = load_network(Segmenter, FINDER, weights, self.device)

    def __call__(self, image: Image) -> Mask:
        check_image(image)
        pen = pen_width(image)
        dark = darkness(reduced(image, pen / _USUAL_PEN if pen > _WIDEST_PEN else 1))
        # The network knows black and brown overtext, so ink of any colour is shown to it as black.
        seen = evidence(np.asarray(cv2.transform(dark, np.diag(1 / ink_hue(dark)), dark), np.float32))
        logits = np.empty(seen.shape[:2], np.float32)
        for rows, band in predict_in_bands(seen, np.ones(logits.shape, bool), self._predict, size_needs(self.network)):
            logits[rows] = band[..., 0]
        _drop_unanchored(logits, (blackness(seen) > 2 * _BOLD - 1) | (logits > _CERTAIN))
        return cv2.resize(logits, image.shape[1::-1]) > _POSSIBLE

    @torch.inference_mode()
    def _predict(self, tiles: NDArray[np.float32], holes: Mask, seeds: Sequence[int]) -> NDArray[np.float32]:
        with as_trained(self.device):
            return self.network(torch.from_numpy(tiles).to(self.device))[..., None].cpu().numpy()
