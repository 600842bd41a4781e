"""The shipped weights do their job. The model cards' figures come from benchmarks/quality, on other images."""

import cv2
import numpy as np
import pytest
import torch
from skimage import data

from lacunar import masks, metrics, models, synth
from lacunar.benchmarks.quality import figures
from lacunar.core import LacunarError
from lacunar.core.images import find_images, read_image
from lacunar.core.parallel import limited_threads
from lacunar.models.compact.muon import orthogonal
from lacunar.models.compact.texture import follow_texture
from lacunar.models.table import bundled_weights


@pytest.fixture(scope="module")
def page():
    return synth.palimpsest(seed=11, size=(800, 640))


def gain(name, truth, mask):
    ours, smooth = (metrics.psnr(truth, models.load(model)(truth, mask), mask=mask) for model in (name, "biharmonic"))
    return ours - smooth


def enlarged(pixels, factor):
    if pixels.dtype == bool:
        return enlarged(pixels.astype(np.uint8) * 255, factor) > 127
    return cv2.resize(pixels, None, fx=factor, fy=factor, interpolation=cv2.INTER_CUBIC)


@pytest.mark.parametrize("name", ["undertext", "mural", "overtext"])
def test_weights_are_small(name):
    assert bundled_weights(name).stat().st_size <= 5_000_000


def test_undertext_restores_letters_and_knows_where_it_guesses(page):
    found = figures.on_synthetic_pages(models.load("undertext"), models.find_overtext, [page])
    assert found["gain, dB"] > 2.5
    assert found["ink-f1, restorer with found mask"] > found["ink-f1, restorer"] - 0.03 > found["ink-f1, biharmonic"]
    assert found["error, unsure tenth / sure half"] > 3


def test_undertext_keeps_its_gain_on_a_finer_capture(page):
    window = np.s_[120:520, 200:600]
    assert gain("undertext", enlarged(page.truth[window], 4), enlarged(page.mask[window], 4)) > 2


def test_undertext_transfers_to_real_handwriting(real_data):
    assert figures.on_handwriting(models.load("undertext"), real_data / "handwriting", final=False)["gain, dB"] > 2


@pytest.mark.parametrize("kind", masks.PAPER_KINDS)
def test_mural_beats_the_smooth_fill_on_a_photograph(kind):
    assert gain("mural", data.astronaut()[:256, 100:356], masks.make(kind, (256, 256), 0, 0.3)) > 0.3


def test_tiles_agree_with_the_whole_image(page):
    whole, tiled = (
        models.load("undertext", tiling=tiling)(page.image, page.mask)
        for tiling in (models.Tiling("whole"), models.Tiling(tile=400))
    )
    assert metrics.psnr(page.truth, tiled, mask=page.mask) > metrics.psnr(page.truth, whole, mask=page.mask) - 0.2


@pytest.mark.parametrize("preset", ["sinai", "natural"])
@pytest.mark.parametrize("factor", [0.5, 1, 3])
def test_overtext_is_found_in_any_palette_light_and_resolution(preset, factor):
    page = synth.palimpsest(seed=12, size=(640, 520), settings=preset)
    lit = (page.image * np.linspace(0.5, 1, 640)[:, None] * 257).astype(np.uint16)
    found = models.find_overtext(enlarged(lit, factor))
    assert found[enlarged(page.overtext, factor)].mean() > 0.95
    assert found[enlarged(page.ink & ~figures.thickened(page.mask, 3), factor)].mean() < 0.05


@pytest.mark.parametrize("shape", [(1, 1), (5, 300), (200, 200, 3)])
@pytest.mark.parametrize("level", [0, 180])
def test_a_blank_page_has_no_overtext(shape, level):
    assert not models.find_overtext(np.full(shape, level, np.uint8)).any()


def test_weights_for_another_model_are_refused():
    with pytest.raises(LacunarError, match="weights for mural"):
        models.load("undertext", bundled_weights("mural"))


def test_a_crack_across_stripes_follows_the_stripes():
    rows, columns = np.mgrid[:96, :96]
    stripes = 0.5 + 0.2 * np.sin(1.3 * columns + 0.4 * rows) + np.random.default_rng(0).normal(0, 0.003, rows.shape)
    truth, hole = np.repeat(stripes[..., None], 3, 2).astype(np.float32), np.zeros(rows.shape, bool)
    hole[10:86, 47:49] = True
    smooth = models.load("biharmonic")(truth, hole)
    bent = follow_texture(smooth, hole)
    assert np.array_equal(bent[~hole], truth[~hole])
    assert metrics.psnr(truth, bent, mask=hole) > metrics.psnr(truth, smooth, mask=hole) + 10


@pytest.mark.parametrize("shape", [(8, 40), (40, 8)])
def test_muons_step_is_near_the_polar_factor(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    assert torch.linalg.matrix_norm(orthogonal(matrix) - left @ right, 2) < 0.35


def test_a_backdrop_a_gutter_and_a_ruler_do_not_mislead_the_finder():
    page = synth.palimpsest(seed=13, size=(1100, 900), settings="natural")
    photograph = np.pad(page.image, [(60, 110), (90, 60), (0, 0)], constant_values=5)
    photograph[-45:], photograph[:, :25], photograph[:, 1215:] = 255, 200, 255
    found = models.find_overtext(photograph)[60:-110, 90:-60]
    assert found[page.overtext].mean() > 0.95
    assert found[page.ink & ~figures.thickened(page.mask, 3)].mean() < 0.05


def test_the_writing_on_a_real_leaf_is_found_and_its_margin_left(real_data):
    leaf = read_image(find_images(real_data / "parchment")[0])
    found, text = models.find_overtext(leaf), np.s_[150:2600, 250:1850]
    assert found[text][leaf[text].max(2) < 130].mean() > 0.95
    assert found[2700:3000, 300:2200].mean() < 0.03


def test_undertext_is_left_alone_where_the_overtext_fills_only_the_top_of_the_page():
    page = synth.palimpsest(seed=14, size=(1100, 1400), settings="natural")
    found = models.find_overtext(np.vstack([page.image[:380], page.truth[380:]]))
    assert found[400:][page.ink[400:]].mean() < 0.05


@pytest.mark.parametrize("name", ["biharmonic", "undertext", "mural"])
def test_the_pixels_do_not_depend_on_the_number_of_threads(page, name):
    restorer, results = models.load(name, tiling=models.Tiling(tile=400)), []
    for count in (1, 3):
        with limited_threads(count):
            results.append(restorer(page.image * np.uint16(257), models.find_overtext(page.image)))
            assert torch.get_num_threads() == count
    assert np.array_equal(*results)


def test_pale_blue_overtext_is_found_as_black_is():
    page = synth.palimpsest(seed=15, size=(640, 520), settings="natural")
    strength = np.clip(1 - page.image.mean(2) / page.truth.mean(2), 0, 1)[..., None]
    found = models.find_overtext((page.truth * (1 - strength * (0.75, 0.55, 0.25))).astype(np.uint8))
    assert found[page.overtext].mean() > 0.95
    assert found[page.ink & ~figures.thickened(page.mask, 3)].mean() < 0.05
