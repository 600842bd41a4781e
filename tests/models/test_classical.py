import cv2
import numpy as np
import pytest
from skimage import data
from skimage.restoration import inpaint_biharmonic

from lacunar import masks, models
from lacunar.core import LacunarError
from lacunar.core.pixels import from_float, to_float

PICTURE = np.ascontiguousarray(data.astronaut()[40:171, 130:290])
SHAPE = PICTURE.shape[:2]
WALK = masks.random_walk(SHAPE, coverage=0.3, rng=0)
WITHOUT_DOWNLOADS = (*models.CLASSICAL, "undertext", "mural")


def box(*window):
    mask = np.zeros(SHAPE, bool)
    mask[window] = True
    return mask


HOLES = {
    "walk": WALK,
    "cracks": masks.make("rw-sk", SHAPE, 1),
    "wide": box(slice(15, 115), slice(20, 140)),
    "corner": box(slice(70, None), slice(90, None)),
    "first row": box(slice(0, 1)),
    "pixel": box(5, 5),
}


@pytest.mark.parametrize("hole", HOLES)
def test_biharmonic_equals_scikit_images(hole):
    picture = PICTURE / 255
    expected = inpaint_biharmonic(picture, HOLES[hole], channel_axis=-1)
    assert np.abs(models.load("biharmonic")(picture, HOLES[hole]) - expected).max() < 0.2 / 255


@pytest.mark.parametrize(("name", "method"), [("telea", cv2.INPAINT_TELEA), ("navier-stokes", cv2.INPAINT_NS)])
def test_opencvs_fills_agree_at_every_depth(name, method):
    mask = WALK & box(slice(5, -5), slice(5, -5))
    plain = cv2.inpaint(models.load("flat")(PICTURE, mask), mask.astype(np.uint8), 3, method)
    assert np.array_equal(models.load(name)(PICTURE, mask), plain)
    deep = models.load(name)(PICTURE * np.uint16(257), mask)
    assert np.abs(deep / 257 - plain)[mask].mean() < 2.5


def test_flat_is_the_median_known_colour():
    filled = models.load("flat")(PICTURE, WALK)
    assert (filled[WALK] == np.round(np.median(PICTURE[~WALK], axis=0))).all()


@pytest.mark.parametrize("name", WITHOUT_DOWNLOADS)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32, np.float64])
@pytest.mark.parametrize("grey", [False, True])
def test_the_hole_is_never_seen_and_the_rest_comes_back_exactly(name, dtype, grey):
    image = from_float(to_float(PICTURE[..., 1] if grey else PICTURE), dtype)
    other, before = image.copy(), image.copy()
    other[WALK] = image[::-1][WALK]
    restorer = models.load(name)
    result = restorer(image, WALK)
    assert (result.dtype, result.shape) == (image.dtype, image.shape)
    assert np.array_equal(result[~WALK], image[~WALK])
    assert np.array_equal(result, restorer(other, WALK))
    assert np.array_equal(image, before)


@pytest.mark.parametrize("name", ["flat", "biharmonic", "undertext"])
@pytest.mark.parametrize("shape", [(1, 2), (2, 1), (1, 40), (3, 3), (67, 2), (90, 90)])
def test_one_known_pixel_fills_any_shape(name, shape):
    mask = np.ones(shape, bool)
    mask[0, 0] = False
    assert np.abs(models.load(name)(np.full(shape, 200, np.uint8), mask) - 200.0).max() <= (
        6 if name == "undertext" else 0
    )


def test_empty_full_and_wrong_masks():
    flat = models.load("flat")
    assert np.array_equal(flat(PICTURE, np.zeros(SHAPE, bool)), PICTURE)
    for mask, message in [(np.ones(SHAPE, bool), "everything"), (WALK * 255, "boolean"), (WALK.T, "shape")]:
        with pytest.raises(LacunarError, match=message):
            flat(PICTURE, mask)
    with pytest.raises(LacunarError, match="nearest is 'telea'"):
        models.load("teela")
