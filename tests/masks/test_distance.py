import numpy as np
from scipy import ndimage

from lacunar.masks.distance import squared_distance


def test_distances_are_exactly_scipys():
    rng = np.random.default_rng(0)
    for shape in [(1, 70), (70, 1), (2, 2), (90, 130), (20, 4000)]:
        for share in (0, 0.002, 0.1, 0.9):
            targets = rng.random(shape) < share
            targets.flat[rng.integers(targets.size)] = True
            assert np.array_equal(squared_distance(targets), np.rint(ndimage.distance_transform_edt(~targets) ** 2))
