import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lacunar.core import LacunarError
from lacunar.models.tiler import SizeNeeds, Tiling, fill_in_tiles

NEEDS = SizeNeeds(multiple=8, minimum=16, tile=32, overlap=8)
GREY, ALL = np.zeros((100, 130), np.float32), np.ones((100, 130), bool)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    shape=st.tuples(st.integers(1, 150), st.integers(1, 150)),
    tiling=st.builds(
        Tiling, st.sampled_from(["blend", "plain", "whole"]), st.integers(24, 70), st.integers(0, 12), st.integers(1, 5)
    ),
    density=st.sampled_from([0.001, 0.3]),
    pad_as_hole=st.booleans(),
)
def test_tiles_fit_the_network_and_put_every_hole_pixel_back(shape, tiling, density, pad_as_hole):
    rng = np.random.default_rng(0)
    image, mask = rng.integers(0, 256, (*shape, 3), np.uint8), rng.random(shape) < density

    def invert(tiles, holes, seeds):
        assert len(tiles) == len(seeds) <= tiling.batch
        assert all(side % 8 == 0 and side >= 16 for side in tiles.shape[1:3])
        assert holes.any((1, 2)).all()
        return 1 - tiles

    result = fill_in_tiles(image, mask, invert, SizeNeeds(8, 16, 32, 8, pad_as_hole=pad_as_hole), tiling)
    assert np.array_equal(result[mask], 255 - image[mask])


def one_colour_a_tile(tiles, holes, seeds):
    return np.stack([np.full(tiles.shape[1:], np.random.default_rng(seed).random(), np.float32) for seed in seeds])


def test_blending_leaves_no_seam_where_plain_tiles_do():
    def steepest(mode):
        result = fill_in_tiles(GREY, ALL, one_colour_a_tile, NEEDS, Tiling(mode, tile=64, overlap=32))
        return max(np.abs(np.diff(result, axis=axis)).max() for axis in (0, 1))

    assert steepest("blend") < 0.08 < 0.3 < steepest("plain")


def test_the_seed_decides_the_result_and_the_batch_does_not():
    def run(seed, batch):
        return fill_in_tiles(GREY, ALL, one_colour_a_tile, NEEDS, Tiling(batch=batch), seed)

    assert np.array_equal(run(1, 1), run(1, 7))
    assert not np.array_equal(run(1, 1), run(2, 1))


def test_a_network_that_gives_nan_stops():
    with pytest.raises(LacunarError, match="not numbers"):
        fill_in_tiles(GREY, ALL, lambda tiles, *_: tiles * np.nan, NEEDS)
