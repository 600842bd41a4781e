"""What every per-pixel metric promises, on images of several tiles."""

import math
import tracemalloc

import numpy as np
import pytest
from scipy.ndimage import correlate1d
from skimage import color
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from lacunar import metrics
from lacunar.core.errors import LacunarError
from lacunar.core.headers import vips
from lacunar.core.profiles import linear_srgb
from lacunar.metrics import Pair, Truth, parse_metric
from lacunar.metrics.colours import RGB_TO_XYZ, WHITE
from lacunar.metrics.scielab import GAUSSIANS, XYZ_TO_OPPONENT, gaussian_taps
from lacunar.metrics.ssim import PRESETS

PERFECT = {"psnr": math.inf, "psnr:edgeconnect": math.inf, "ciede2000": 0, "scielab": 0, "scielab:60": 0}
PERFECT |= {f"ssim:{preset}": 1 for preset in PRESETS}


def random_pair(shape=(371, 613, 3), seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, 256, shape, np.uint8)
    return truth, (truth + rng.normal(0, 30, shape)).clip(0, 255).astype(np.uint8)


def values(spec, truth, output, mask=None):
    return parse_metric(spec).score(Pair(Truth(truth, mask), output)).values


def lab(xyz):
    relative = xyz / WHITE.T
    x, y, z = np.moveaxis(np.where(relative > 0.008856, np.cbrt(relative), 7.787 * relative + 16 / 116), -1, 0)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=-1)


def plain_scielab(first_xyz, second_xyz, rate=23):
    def blur(plane, width):
        half = gaussian_taps(width, rate)
        for axis in (0, 1):
            pad = min(len(half) - 1, plane.shape[axis] // 2)
            padded = np.pad(plane, [(pad * (axis == other),) * 2 for other in (0, 1)], "symmetric")
            filtered = correlate1d(padded, np.r_[half[:0:-1], half], axis, mode="constant")
            plane = filtered.take(range(pad, pad + plane.shape[axis]), axis)
        return plane

    def seen(xyz):
        planes = np.moveaxis(xyz @ XYZ_TO_OPPONENT.T, -1, 0)
        blurred = [sum(w * blur(p, h) for h, w in each) for p, each in zip(planes, GAUSSIANS, strict=True)]
        return lab(np.dstack(blurred) @ np.linalg.inv(XYZ_TO_OPPONENT).T)

    return np.linalg.norm(seen(first_xyz) - seen(second_xyz), axis=-1)


@pytest.mark.parametrize(
    ("preset", "edge", "options"),
    [("wang-rgb", 5, {"gaussian_weights": True, "use_sample_covariance": False}), ("skimage-rgb", 3, {})],
)
def test_ssim_map_is_scikit_images(preset, edge, options):
    truth, output = random_pair()
    _, expected = structural_similarity(truth, output, channel_axis=2, full=True, **options)
    found = metrics.ssim_map(truth, output, preset=preset)
    inner = np.s_[edge:-edge, edge:-edge]
    np.testing.assert_allclose(found[inner], expected.mean(axis=2)[inner], atol=1e-4)
    assert np.isfinite(found).sum() == found[inner].size


def test_ciede2000_map_is_scikit_images_across_the_gamut():
    truth, output = random_pair(seed=1)[0], random_pair(seed=2)[0]
    truth[:20], output[10:30] = 0, 255
    first, second = color.rgb2lab(truth), color.rgb2lab(output)
    errors = np.abs(metrics.ciede2000_map(truth, output) - color.deltaE_ciede2000(first, second))
    # The formula jumps at opposite hues, and rounding in a and b decides the side.
    one, other = (colours[..., 1] + 1j * colours[..., 2] for colours in (first, second))
    turn = one * other.conj()
    opposite = (turn.real < 0) & (np.abs(turn.imag) < 1e-4 * (np.abs(one) + np.abs(other)))
    assert opposite.mean() < 0.005
    assert errors[~opposite].max() < 1e-3
    assert np.median(errors) < 1e-5


@pytest.mark.parametrize(
    ("height", "width", "rate"),
    [(371, 613, 23), (177, 283, 23), (180, 290, 90), (1, 1, 23), (3, 700, 23), (400, 2, 40), (30, 40, 1)],
)
def test_scielab_map_has_no_seams_and_the_right_borders(height, width, rate):
    truth, output = random_pair((height, width, 3))
    expected = plain_scielab(color.rgb2xyz(truth), color.rgb2xyz(output), rate)
    np.testing.assert_allclose(metrics.scielab_map(truth, output, samples_per_degree=rate), expected, atol=1e-3)


def test_psnr_of_the_largest_errors_does_not_overflow():
    truth, output = (image.astype(np.uint16) * 257 for image in random_pair())
    assert metrics.psnr(truth, output) == pytest.approx(peak_signal_noise_ratio(truth, output), abs=1e-10)
    assert metrics.psnr(np.zeros_like(truth), np.full_like(truth, 65535)) == 0


@pytest.mark.parametrize("name", ["ssim", "ciede2000", "scielab"])
def test_means_are_those_of_the_map(name):
    truth, output = random_pair()
    mask = np.random.default_rng(3).random(truth.shape[:2]) < np.linspace(0, 0.6, truth.shape[1])
    whole = getattr(metrics, f"{name}_map")(truth, output).astype(float)
    assert values(name, truth, output, mask) == pytest.approx(
        {"image": np.nanmean(whole), "hole": np.nanmean(whole[mask])}, rel=1e-12
    )


@pytest.mark.parametrize("spec", PERFECT)
def test_the_same_pixels_score_perfectly(spec):
    image = random_pair((61, 83, 3))[0]
    grey, deep, mask = image[..., 0], image.astype(np.uint16) * 257, image[..., 1] > 99
    for truth, output in [
        (image, image),
        (image, deep),
        (deep, image),
        (image / 255,) * 2,
        (grey, np.dstack([grey] * 3)),
    ]:
        assert values(spec, truth, output, mask) == dict.fromkeys(["image", "hole"], PERFECT[spec])


@pytest.mark.parametrize("spec", ["psnr", "ssim", "ssim:lama", "ciede2000", "scielab"])
def test_type_layout_and_order_change_nothing(spec):
    truth, output = random_pair((61, 83, 3))
    expected = pytest.approx(values(spec, truth, output), rel=1e-5)
    assert values(spec, output, truth) == expected
    assert values(spec, truth, output.astype(np.uint16) * 257) == expected
    assert values(spec, truth / 255, output) == expected
    assert values(spec, np.asfortranarray(truth)[::-1], output[::-1]) == expected
    grey, other = truth[..., 0], output[..., 0]
    assert values(spec, grey, np.dstack([other] * 3)) == values(spec, grey, other)


def test_colour_differences_go_through_a_profile_unclipped():
    profile = vips().Image.profile_load("p3")
    truth, output = random_pair((190, 300, 3))
    linear = [linear_srgb(image, profile).astype(float) for image in (truth, output)]
    assert linear[0].min() < -0.1
    first, second = (light @ RGB_TO_XYZ.T for light in linear)
    found = metrics.ciede2000(truth, output, profile=profile)
    assert found == pytest.approx(color.deltaE_ciede2000(lab(first), lab(second)).mean(), abs=1e-4)
    assert abs(found - metrics.ciede2000(truth, output)) > 0.1
    assert metrics.scielab(truth, output, profile=profile) == pytest.approx(
        plain_scielab(first, second).mean(), abs=1e-4
    )
    assert parse_metric("ssim").score(Pair(Truth(truth, profile=profile), output)).values == values(
        "ssim", truth, output
    )


def test_a_hole_that_cannot_be_scored_is_absent_not_zero():
    truth, output = random_pair((30, 30, 3))
    mask = np.zeros((30, 30), bool)
    assert list(values("psnr", truth, output, mask)) == ["image"]
    mask[:5] = True
    assert list(values("ssim", truth, output, mask)) == ["image"]
    with pytest.raises(LacunarError, match="no hole"):
        metrics.ssim(truth, output, mask)


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        (np.zeros((20, 31, 3), np.uint8), {}, "31 x 20 and the truth is 30 x 20"),
        (np.full((20, 30, 3), 200.0), {}, "scale or clip"),
        (np.full((20, 30, 3), np.nan), {}, "NaN"),
        (np.zeros((20, 30), np.uint8), {"mask": np.ones((20, 30), np.uint8)}, "boolean"),
        (np.zeros((20, 30), np.uint8), {"preset": "edgeconnect"}, "at least 51 pixels"),
    ],
)
def test_bad_input_is_refused(output, options, message):
    with pytest.raises(LacunarError, match=message):
        metrics.ssim(np.zeros((20, 30, 3), np.uint8), output, **options)


@pytest.mark.parametrize("spec", ["psnr", "ssim", "ciede2000", "scielab"])
def test_a_full_page_needs_little_memory(spec):
    page = np.zeros((2100, 2800, 3), np.uint8)
    values(spec, page[:20], page[:20])  # compiles
    tracemalloc.start()
    values(spec, page, page)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
