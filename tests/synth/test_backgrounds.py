import cv2
import numpy as np
import pytest

from lacunar import synth
from lacunar.core.images import find_images, write_image
from lacunar.core.settings import updated
from lacunar.synth.steps.blank_parts import find_skin
from lacunar.synth.steps.tiles import skins_for_a_leaf, stitched
from lacunar.synth.steps.window import Window

GROUND = (190, 170, 120)


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("LACUNAR_CACHE", str(tmp_path_factory.mktemp("cache")))


def paper(shape, seed=0):
    grain = cv2.GaussianBlur(np.random.default_rng(seed).normal(0, 0.05, shape), (0, 0), 0.9)
    return (np.array(GROUND) * (1 + grain[..., None])).astype(np.uint8)


def texture(path, shape=(700, 900)):
    rng = np.random.default_rng(0)
    return stitched(Window(0j, 0j, shape), skins_for_a_leaf(path, rng), rng).mean(axis=2)


def darkest_mark(factors):
    return 1 - cv2.GaussianBlur(factors, (0, 0), 2).min()


@pytest.mark.parametrize("ink", [0.2, 0.9])
def test_neither_writing_nor_backdrop_is_carried_over(tmp_path, ink):
    page = paper((900, 800))
    for y in range(200, 720, 36):
        cv2.putText(
            page, "in principio erat uerbum et", (170, y), cv2.FONT_HERSHEY_SIMPLEX, 1.1, ink * np.array(GROUND), 3
        )
    page[:, :60], page[-50:] = 15, 255
    write_image(tmp_path / "page.png", page)
    assert find_skin(tmp_path / "page.png").colour == pytest.approx(GROUND, abs=2)
    assert darkest_mark(texture(tmp_path)) < darkest_mark(paper((700, 900)).mean(axis=2) / np.mean(GROUND)) + 0.01


def test_stitching_leaves_no_seam_and_no_period(tmp_path):
    for index in range(12):
        write_image(tmp_path / f"{index}.png", (paper((110, 130), index) * (0.8 + index / 40)).astype(np.uint8))
    detail = texture(tmp_path) - 1
    for axis in (0, 1):
        # A cut would raise the steps across it, and a plain cross-fade would lower them.
        steps = np.abs(np.diff(detail, axis=axis)).mean(axis=1 - axis)
        assert np.abs(steps / steps.mean() - 1).max() < 0.2
    correlation = np.fft.irfft2(np.abs(np.fft.rfft2(detail)) ** 2)
    assert np.abs(correlation[10:-10]).max() < 0.05 * correlation[0, 0]


def test_a_page_takes_the_tiles_colour(tmp_path):
    write_image(tmp_path / "blank.png", paper((300, 300))[..., 0].astype(np.uint16) * 257)
    look = {"tiles": str(tmp_path), "stains": 0, "edges": 0, "show_through": 0}
    page = synth.palimpsest(0, (600, 500), updated(synth.PRESETS["natural"], {"background": look}))
    assert np.median(page.truth[~page.ink], axis=0) == pytest.approx([190] * 3, rel=0.08)


def test_pictures_with_no_blank_part_are_all_named(lacunar, tmp_path):
    hatched = paper((200, 200))
    hatched[np.arange(200) % 20 < 5] = 30
    write_image(tmp_path / "tiles" / "hatched.png", hatched)
    write_image(tmp_path / "tiles" / "tiny.png", paper((8, 8)))
    run = lacunar("synth", "palimpsest", tmp_path / "out", "--backgrounds", tmp_path / "tiles")
    assert run.exit_code == 2
    assert "hatched.png has no blank part" in run.stderr and "tiny.png has no blank part" in run.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("folder", ["blank-pages", "parchment"])
def test_real_pages_give_a_ground_without_writing(real_data, folder):
    """The parchment's ink is some 50 % darker than its ground, and the show-through on the blank pages some 15 %."""
    for path in find_images(real_data / folder):
        factors = texture(path)
        assert darkest_mark(factors) < 0.08, path
        assert factors.std() > 0.004
