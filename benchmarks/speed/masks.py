"""The paper's four masks, beside a walk in a Python loop and scikit-image's morphology."""

import random
from collections.abc import Iterator

import numpy as np
from skimage import morphology

from ... import masks
from ...core.pixels import Mask
from .timing import Ratio, processor_seconds

COVERAGE = 0.2842  # the paper's mean
SEEDS = range(3)  # the steps that a walk needs vary from seed to seed
MOVES = ((1, 0), (-1, 0), (0, 1), (0, -1))


def run() -> Iterator[Ratio]:
    for shape in ((256, 256), (768, 1024), (2100, 2800)):
        seeds = SEEDS if shape[0] < 2000 else SEEDS[:1]
        ours = processor_seconds(lambda shape=shape, seeds=seeds: [masks.suite(shape, s, COVERAGE) for s in seeds])
        theirs = processor_seconds(lambda shape=shape, seeds=seeds: [_plain_suite(shape, s) for s in seeds], 1)
        job = f"four masks, {shape[1]} x {shape[0]}"
        yield Ratio(job, "Python walk, scikit-image", ours / len(seeds), theirs / len(seeds), 10)


def _plain_suite(shape: tuple[int, int], seed: int) -> list[Mask]:
    rows, columns = shape
    chance, walk = random.Random(seed), np.zeros(shape, bool)
    row, column, missing = chance.randrange(rows), chance.randrange(columns), round(COVERAGE * walk.size)
    while missing:
        if not walk[row, column]:
            walk[row, column] = True
            missing -= 1
        down, right = chance.choice(MOVES)
        row, column = min(max(row + down, 0), rows - 1), min(max(column + right, 0), columns - 1)
    thinned = [morphology.skeletonize(walk), morphology.medial_axis(walk, rng=seed)]
    return [np.asarray(mask) for mask in (walk, *thinned, morphology.dilation(walk, np.ones((1, 2), bool)))]
