import numpy as np
import pytest
from scipy import ndimage
from skimage import morphology

from lacunar import masks
from lacunar.core.errors import LacunarError


def examples():
    rng = np.random.default_rng(5)
    yield from (rng.random((90, 131)) < share for share in (0.1, 0.4, 0.6, 0.8, 0.97))
    yield from (masks.make(kind, (150, 200), 1, 0.45) for kind in ("rw", "flaking", "strokes", "boxes"))
    yield from (rng.random(shape) < 0.7 for shape in ((1, 40), (40, 1), (2, 9)))
    yield np.zeros((5, 5), bool)
    yield masks.random_walk((120, 160), 0.5, 2).T[::2]


def test_skeleton_has_the_pixels_of_scikit_image():
    for mask in [*examples(), np.ones((30, 47), bool), masks.random_walk((768, 1024), 0.5, 0)]:
        assert np.array_equal(masks.skeleton(mask), morphology.skeletonize(mask))


def test_skeleton_of_every_four_by_four_pattern():
    patterns = (np.arange(2**16)[:, None] >> np.arange(16) & 1).astype(bool).reshape(256, 256, 4, 4)
    sheet = np.pad(patterns, ((0, 0), (0, 0), (0, 1), (0, 1))).swapaxes(1, 2).reshape(1280, 1280)
    thin = masks.skeleton(sheet)
    assert np.array_equal(thin, morphology.skeletonize(sheet))
    assert np.count_nonzero(thin.reshape(256, 5, 256, 5).any(axis=(1, 3))) == 2**16 - 1


def test_medial_axis_has_the_pixels_of_scikit_image_for_the_same_seed():
    for seed, mask in enumerate(examples()):
        assert np.array_equal(masks.medial_axis(mask, seed), morphology.medial_axis(mask, rng=seed))


@pytest.mark.parametrize("footprint", [(1, 2), (3, 3), (4, 1)])
def test_dilation_is_a_maximum_filter(footprint):
    for mask in examples():
        assert np.array_equal(masks.dilate(mask, footprint), ndimage.maximum_filter(mask, footprint, mode="constant"))


@pytest.mark.parametrize("derive", [masks.skeleton, masks.medial_axis, masks.dilate])
def test_input_is_checked_and_left_alone(derive):
    mask = masks.random_walk((40, 40), 0.5, 0)
    before = mask.copy()
    derive(mask)
    assert np.array_equal(mask, before)
    with pytest.raises(LacunarError, match="boolean"):
        derive(mask.astype(np.uint8) * 255)
