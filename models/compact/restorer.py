"""`undertext` and `mural`: a smooth fill of the whole image, corrected tile by tile."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from ...core.devices import pick_device
from ...core.pixels import Image, Mask, from_float, to_float
from ..precision import autocast, pick_dtype
from ..restorer import Restoration, Restorer
from ..table import Loading, bundled_weights
from ..tiler import SizeNeeds, predict_in_bands, store_colours
from ..weight_files import load_tensors, read_weights
from .corrector import Corrector, smooth_fill
from .darkness import reduced, resized, stroke_width
from .texture import follow_texture
from .unet import Shape

_WIDEST_HOLE, _USUAL_HOLE = 22.0, 16.0  # px, of the overtext's strokes with their halo
_SMALLEST_PAGE = 500


def load_network(network_class: Any, name: str, path: Path | None, device: torch.device) -> Any:
    path = path or bundled_weights(name)
    weights = read_weights(path, name)
    shape = weights.shape(Shape)
    with torch.random.fork_rng(devices=[]):  # building layers draws from the caller's global generator
        network = network_class(shape)
    load_tensors(network, weights.tensors, path)
    return network.to(device, memory_format=torch.channels_last).eval()


def size_needs(network: Any) -> SizeNeeds:
    multiple, on_cpu = network.unet.multiple, next(network.parameters()).is_cpu
    return SizeNeeds(multiple=multiple, minimum=multiple, tile=800, overlap=64, on_cpu=on_cpu)


def as_trained(device: torch.device) -> AbstractContextManager[Any]:
    """These networks learn in bfloat16, so it costs them nothing where the hardware has it."""
    return autocast(device, pick_dtype("fastest", device))


class CompactRestorer(Restorer):
    estimates_uncertainty = True

    def __init__(self, loading: Loading) -> None:
        self.loading, self.device = loading, pick_device(loading.device)
        self.network = load_network(Corrector, loading.name, loading.weights, self.device)

    def fill(self, image: Image, mask: Mask) -> Restoration:
        filled = smooth_fill(image, mask)
        restored, uncertainty = np.zeros_like(filled), np.zeros(mask.shape, np.float32)
        for rows, band in predict_in_bands(filled, mask, self._predict, size_needs(self.network), self.loading.tiling):
            store_colours(restored, rows, band)
            uncertainty[rows] = np.minimum(band[..., 3], 1) * mask[rows]
        return Restoration(restored, uncertainty)

    @torch.inference_mode()
    def _predict(self, tiles: NDArray[np.float32], holes: Mask, seeds: Sequence[int]) -> NDArray[np.float32]:
        filled, hole = (torch.from_numpy(array).to(self.device).float() for array in (tiles, holes))
        with as_trained(self.device):
            restored, log_error = self.network(filled, hole)
        return torch.cat([restored, log_error.exp()[..., None]], 3).cpu().numpy()


class MuralRestorer(CompactRestorer):
    def _predict(self, tiles: NDArray[np.float32], holes: Mask, seeds: Sequence[int]) -> NDArray[np.float32]:
        """The mean of two views, as a mural has no reading direction and their errors partly cancel."""
        turned = self._one_view(tiles.swapaxes(1, 2).copy(), holes.swapaxes(1, 2).copy())
        return np.mean([self._one_view(tiles, holes), turned.swapaxes(1, 2)], axis=0)

    def _one_view(self, tiles: NDArray[np.float32], holes: Mask) -> NDArray[np.float32]:
        return super()._predict(np.stack(list(map(follow_texture, tiles, holes))), holes, ())


class UndertextRestorer(CompactRestorer):
    def fill(self, image: Image, mask: Mask) -> Restoration:
        """A capture finer than any it learned from is restored at a reduced size, and the fill enlarged."""
        step = 1 + max(mask.shape) // 3000
        width = step * stroke_width(np.ascontiguousarray(mask[::step, ::step]))
        factor = min(width / _USUAL_HOLE, max(mask.shape) / _SMALLEST_PAGE)
        if factor < _WIDEST_HOLE / _USUAL_HOLE:
            return super().fill(image, mask)
        known = to_float(reduced((~mask).view(np.uint8) * np.uint8(255), factor))
        small = to_float(reduced(image, factor))
        small /= np.maximum(known, 0.5).reshape(known.shape + (1,) * (image.ndim - 2))
        if (hole := known < 0.5).all() or not hole.any():
            return super().fill(image, mask)
        small[hole] = 0
        restored = super().fill(np.minimum(small, 1), hole)
        restored.image[~hole] = small[~hole]
        assert restored.uncertainty is not None
        uncertainty = cv2.resize(cv2.dilate(restored.uncertainty, np.ones((3, 3), np.uint8)), mask.shape[::-1]) * mask
        enlarged = resized(from_float(restored.image, image.dtype), mask.shape)
        return Restoration(enlarged.clip(0, 1) if image.dtype.kind == "f" else enlarged, uncertainty)
