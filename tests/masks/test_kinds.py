import numpy as np
import pytest
from scipy import ndimage

from lacunar import masks
from lacunar.core.errors import LacunarError
from lacunar.core.parallel import limited_threads

BASES = ["rw", "craquelure", "flaking", "scratches", "strokes", "boxes"]
EIGHT = np.ones((3, 3))


@pytest.mark.parametrize("kind", BASES)
def test_coverage_is_met_to_the_pixel(kind):
    rng = np.random.default_rng(0)
    for coverage in (0.002, 0.03, 0.3, 0.6, 0.95):
        shape = tuple(rng.integers(30, 200, 2))
        mask = masks.make(kind, shape, rng, coverage)
        assert (mask.shape, mask.dtype) == (shape, bool)
        assert mask.sum() == round(coverage * mask.size)


@pytest.mark.parametrize("shape", [(1, 2), (2, 1), (2, 2), (3, 3), (8, 8), (1, 300), (300, 2)])
def test_no_mask_is_empty_or_full(shape):
    for seed, coverage in enumerate([0, 0.5, 0.999, None]):
        for kind, mask in masks.suite(shape, seed, coverage, kinds=list(masks.KINDS)).items():
            assert mask.shape == shape
            assert 0 < mask.sum() < mask.size, (kind, coverage)


def test_a_long_strip_is_covered_by_fresh_walkers():
    assert masks.random_walk((1, 50_000), 0.5, 0).sum() == 25_000


def test_a_walk_is_four_connected_with_a_piece_for_each_seed_at_most():
    assert {ndimage.label(masks.random_walk((200, 300), 0.3, seed))[1] for seed in range(10)} == {1}
    pieces = [ndimage.label(masks.random_walk((400, 400), 0.01, seed, seeds=5))[1] for seed in range(10)]
    assert max(pieces) == 5


def test_a_walk_has_no_favourite_direction():
    mean = np.mean([masks.random_walk((32, 32), 0.3, seed) for seed in range(1500)], axis=0)
    quarters = mean.reshape(2, 16, 2, 16).mean(axis=(1, 3))
    assert np.abs(quarters - 0.3).max() < 0.03


def test_a_suite_shares_one_walk():
    suite = masks.suite((128, 160), 3, 0.3)
    assert list(suite) == ["rw", "rw-sk", "rw-mat", "rw-dil"]
    assert np.array_equal(suite["rw-sk"], masks.skeleton(suite["rw"]))
    assert np.array_equal(suite["rw-dil"], masks.dilate(suite["rw"]))
    assert not (suite["rw-mat"] & ~suite["rw"]).any()


def test_a_mask_depends_on_its_seed_and_not_on_the_other_kinds():
    for kind, mask in masks.suite((64, 80), 7, kinds=list(masks.KINDS)[::-1]).items():
        assert np.array_equal(mask, masks.make(kind, (64, 80), 7))
        assert not np.array_equal(mask, masks.make(kind, (64, 80), 8))


def test_the_number_of_threads_changes_no_pixel():
    suites = []
    for threads in (1, 4):
        with limited_threads(threads):
            suites.append(masks.suite((600, 843), 0, kinds=list(masks.KINDS)))
    assert [kind for kind in masks.KINDS if not np.array_equal(suites[0][kind], suites[1][kind])] == []


@pytest.mark.parametrize("coverage", [0.01, 0.08, 0.2, 0.5])
def test_craquelure_is_one_net(coverage):
    for seed in range(5):
        assert ndimage.label(masks.make("craquelure", (200, 260), seed, coverage), EIGHT)[1] == 1


def widest_angle_at_joins(mask):
    """The median in degrees. A T gives 180 and a honeycomb 120, but thinning pulls a T's centre down its stem."""
    lines = masks.skeleton(mask)
    joins, count = ndimage.label(lines & (ndimage.convolve(lines.astype(int), EIGHT) >= 4), EIGHT)
    radius, widest = 6, []
    rim = np.abs(np.hypot(*np.mgrid[-radius : radius + 1, -radius : radius + 1]) - radius + 0.5) < 0.8
    for row, column in np.rint(ndimage.center_of_mass(lines, joins, range(1, count + 1))).astype(int):
        window = np.pad(lines, radius)[row : row + 2 * radius + 1, column : column + 2 * radius + 1] & rim
        arms, found = ndimage.label(window, EIGHT)
        if found == 3:
            angles = np.sort(np.arctan2(*(np.array(ndimage.center_of_mass(window, arms, [1, 2, 3])) - radius).T))
            widest.append(np.degrees(np.diff(angles, append=angles[0] + 2 * np.pi).max()))
    assert len(widest) > 50
    return np.median(widest)


def test_cracks_join_at_right_angles():
    y, x = np.mgrid[:512, :512]
    along, across = 0.9 * x + 0.436 * y, 0.9 * y - 0.436 * x
    bricks = widest_angle_at_joins((across % 30 < 1.3) | ((along + across // 30 * 25) % 50 < 1.3))
    cracks = widest_angle_at_joins(masks.make("craquelure", (512, 512), 0, 0.05))
    assert cracks == pytest.approx(bricks, abs=10)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: masks.make("crackelure", (9, 9)), "nearest is 'craquelure'"),
        (lambda: masks.make("rw", (9, 9), coverage=30), "0.3 is 30 %"),
        (lambda: masks.make("boxes", (9, 9), coverage=float("nan")), "Coverage"),
        (lambda: masks.make("flaking", (1, 1)), "two pixels"),
        (lambda: masks.random_walk((9, 9, 3)), "rows, columns"),
        (lambda: masks.random_walk((9, 9), seeds=0), "one seed"),
    ],
)
def test_bad_arguments_are_explained(call, message):
    with pytest.raises(LacunarError, match=message):
        call()
