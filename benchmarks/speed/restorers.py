"""A whole page: the bundled restorer beside MAT, and the biharmonic fill beside scikit-image's."""

import math
from collections.abc import Iterator

import numpy as np
from skimage.restoration import inpaint_biharmonic

from ... import models, synth
from ...models.mat.generator import Generator
from . import parity
from .networks import CPU, restorer_of
from .timing import Ratio, processor_seconds

MAT_TILE = 512


def run() -> Iterator[Ratio]:
    page = synth.palimpsest(seed=1)
    tensors = {f"generator.{name}": value for name, value in parity.mat_network(Generator, 512).state_dict().items()}
    mat, undertext = restorer_of("mat", {"patch": 512, "width": 1}, tensors, CPU), models.load("undertext")
    # Every tile costs MAT the same, so one is timed. Plain tiling is its quickest.
    corner = np.s_[MAT_TILE : 2 * MAT_TILE, MAT_TILE : 2 * MAT_TILE]
    tiles = math.prod(math.ceil(side / MAT_TILE) for side in page.mask.shape)
    theirs = tiles * processor_seconds(lambda: mat(page.image[corner], page.mask[corner]))
    ours = processor_seconds(lambda: undertext(page.image, models.find_overtext(page.image)))
    yield Ratio("Find and restore a page", "our MAT", ours, theirs, 30, f"MAT: {tiles} times one tile, in float32")

    biharmonic = models.load("biharmonic")
    ours = processor_seconds(lambda: biharmonic(page.image, page.mask))
    theirs = processor_seconds(lambda: inpaint_biharmonic(page.image, page.mask, channel_axis=-1), repeats=1)
    yield Ratio("Biharmonic fill of a page", "scikit-image", ours, theirs, 2)
