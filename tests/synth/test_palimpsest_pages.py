import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lacunar import metrics, synth
from lacunar.core.errors import LacunarError
from lacunar.core.parallel import limited_threads
from lacunar.core.settings import updated

BLOCK = np.s_[250:-250, 280:-280]
NO_NOISE = {"specks": 0, "blots": 0, "holes": 0, "offset": 0}


def changed(preset="sgp", **changes):
    return updated(synth.PRESETS[preset], changes)


@pytest.fixture(scope="module")
def page():
    return synth.palimpsest(seed=7)


@pytest.mark.parametrize("preset", synth.PRESETS)
def test_image_is_the_truth_outside_the_mask_and_darker_on_the_overtext(preset):
    for index in range(6):
        page = synth.palimpsest(3, (501, 397), preset, index=index)
        assert page.image.shape == page.truth.shape == (397, 501, 3)
        assert page.image.dtype == np.uint8
        assert np.array_equal(page.image[~page.mask], page.truth[~page.mask])
        assert page.mask[page.overtext].all()
        assert page.image[page.overtext].mean() < 0.8 * page.truth[page.overtext].mean()


def test_nothing_of_the_overtext_or_the_noise_is_in_the_truth():
    other = changed(overtext={"halo": 5, "flecks": 0}, noise={"blots": 40, "holes": 9, "offset": 0.5})
    first, second = synth.palimpsest(1, (500, 400)), synth.palimpsest(1, (500, 400), other)
    assert np.array_equal(first.truth, second.truth)
    assert second.mask.mean() > first.mask.mean() + 0.05


def test_the_four_steps_each_add_something_and_end_in_the_page():
    page, steps = synth.palimpsest(1, (500, 400)), synth.palimpsest_steps(1, (500, 400))
    assert np.array_equal(steps[1], page.truth) and np.array_equal(steps[3], page.image)
    assert steps[0].mean() > steps[1].mean() > steps[2].mean() > steps[3].mean()


def test_mask_holds_the_whole_halo_and_blur():
    """Were the mask cut short, the pixels along its inner border would still differ from the truth."""
    page = synth.palimpsest(2, (600, 500), changed(noise=NO_NOISE, camera={"blur": 2.0}, overtext={"halo": 4}))
    border = page.mask & (cv2.erode(page.mask.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) == 0)
    assert np.abs(page.image.astype(int) - page.truth)[border].mean() < 3
    assert page.mask.sum() > 1.5 * page.overtext.sum()


@pytest.mark.parametrize("kind", NO_NOISE)
def test_each_kind_of_noise_adds_to_the_mask(kind):
    amount = {"specks": 2000, "blots": 50, "holes": 20, "offset": 0.6}[kind]
    clean = synth.palimpsest(4, (600, 500), changed(noise=NO_NOISE))
    noisy = synth.palimpsest(4, (600, 500), changed(noise=NO_NOISE | {kind: amount}))
    assert noisy.mask[clean.mask].all()
    assert noisy.mask.sum() > clean.mask.sum() + 1000
    assert np.array_equal(noisy.overtext, clean.overtext) == (kind == "offset")


@pytest.mark.parametrize("preset", ["sgp", "wild"])
def test_a_page_depends_on_seed_split_and_index_and_not_on_threads(preset):
    with limited_threads(1):
        first = synth.palimpsest(5, (900, 700), preset)
    with limited_threads(4):
        again = synth.palimpsest(5, (900, 700), preset)
    assert np.array_equal(first.image, again.image)
    assert first.letters == again.letters
    for other in ({"seed": 6}, {"seed": 5, "split": "val"}, {"seed": 5, "index": 1}):
        assert not np.array_equal(first.ink, synth.palimpsest(size=(900, 700), settings=preset, **other).ink)


def test_letters_box_their_ink_and_know_how_much_is_hidden(page):
    boxed, errors = np.zeros_like(page.ink), []
    for letter in page.letters:
        x0, y0, x1, y1 = letter.box
        assert 0 <= x0 < x1 <= 2800 and 0 <= y0 < y1 <= 2100
        boxed[y0:y1, x0:x1] = True
        if (ink := page.ink[y0:y1, x0:x1]).sum() > 100:
            errors.append(abs(page.mask[y0:y1, x0:x1][ink].mean() - letter.hidden))
    assert boxed[page.ink].mean() > 0.995
    assert np.mean(errors) < 0.01


def test_ink_is_where_the_truth_is_red(page):
    redness = page.truth[..., 0].astype(int) - page.truth[..., 1]
    usual = np.median(redness[page.ink])
    assert page.ink[redness > 0.8 * usual].mean() > 0.98
    assert page.ink[redness < 0.3 * usual].mean() < 0.002


def test_sgp_is_laid_out_as_the_papers_manuscripts(page):
    per_line = np.bincount([letter.line for letter in page.letters])
    assert 40 <= len(per_line) <= 46
    assert 14 <= np.median(per_line) <= 20
    assert all(0x10530 <= ord(letter.char) <= 0x10563 for letter in page.letters)
    # Lines that cross at a right angle: the undertext varies by row, the overtext by column.
    assert page.ink[BLOCK].mean(axis=1).std() > 2 * page.ink[BLOCK].mean(axis=0).std()
    assert page.overtext[BLOCK].mean(axis=0).std() > 2 * page.overtext[BLOCK].mean(axis=1).std()


def test_sgp_undertext_is_bright_red_and_can_be_read(page):
    red, green, blue = np.median(page.truth[page.ink], axis=0)
    assert red >= 205 and max(green, blue) <= 100
    scores = metrics.text_scores(page.truth, page.image, mask=page.mask, ink=page.ink, letters=page.letters)
    assert scores.reader_accuracy >= 0.9


def test_sgp_is_calibrated_to_the_papers_ssim():
    pages = (synth.palimpsest(0, index=index) for index in range(8))
    scores = [metrics.ssim(page.truth, page.image, preset="palimpsest") for page in pages]
    assert np.mean(scores) == pytest.approx(0.695, abs=0.03)


def test_sinai_has_the_measured_colours_and_cover():
    pages = [synth.palimpsest(0, settings="sinai", index=index) for index in range(3)]
    for page in pages:
        image, ink, mask, overtext = (part[BLOCK] for part in (page.image, page.ink, page.mask, page.overtext))
        for where, low, high in (
            (ink & ~mask, (157, 46, 47), (193, 98, 101)),
            (overtext, (9, 12, 12), (47, 45, 45)),
            (~ink & ~mask, (188, 199, 199), (217, 229, 228)),
        ):
            colour = np.median(image[where], axis=0)
            assert (low <= colour).all() and (colour <= high).all(), colour
        assert 0.06 <= ink.mean() <= 0.16
        assert np.abs(image[..., 1].astype(int) - image[..., 2]).mean() < 1.5
    assert np.mean([page.overtext[BLOCK].mean() for page in pages]) == pytest.approx(0.25, abs=0.04)


def test_no_two_letters_are_alike():
    plain = {"alphabet": "Ο", "script": "greek", "scraping": 0, "fading": 0, "roughness": 0, "graininess": 0}
    page = synth.palimpsest(1, (1000, 700), changed(undertext=plain))
    cuts = [page.ink[y0:y1, x0:x1] for x0, y0, x1, y1 in (letter.box for letter in page.letters)]
    assert len({cut.tobytes() for cut in cuts}) == len(cuts) > 30
    assert np.std([cut.shape[0] for cut in cuts]) > 1


def test_a_broad_nib_makes_thick_and_thin():
    steady = dict.fromkeys(["scraping", "fading", "roughness", "graininess", "pressure", "outline", "slant"], 0)
    steady |= {"alphabet": "Ο", "script": "greek", "stroke": 12, "hairline": 0.25, "nib_angle": 0, "unsteadiness": 0}
    page = synth.palimpsest(1, (700, 500), changed(variety="none", undertext=steady))
    cuts = [page.ink[y0:y1, x0:x1] for x0, y0, x1, y1 in (letter.box for letter in page.letters)]
    assert np.median([cut[len(cut) // 2].sum() / 2 for cut in cuts]) == pytest.approx(12, abs=1)
    assert np.median([cut[:, cut.shape[1] // 2].sum() / 2 for cut in cuts]) == pytest.approx(3, abs=1)


def test_a_smaller_leaf_keeps_the_letters_size(page):
    heights = [
        np.median([letter.box[3] - letter.box[1] for letter in each.letters])
        for each in (page, synth.palimpsest(7, (700, 500)))
    ]
    assert heights[0] == pytest.approx(heights[1], rel=0.1)


def test_wild_draws_widely_but_holds_what_the_user_set():
    drawn = [synth.palimpsest_patch("wild", index=index, size=16).settings for index in range(300)]
    assert {each.undertext.script for each in drawn} == set(synth.SCRIPTS)
    strokes = [each.undertext.stroke for each in drawn]
    assert min(strokes) < 2 and max(strokes) > 13
    assert 0.2 < np.mean([len(set(each.background.colour)) == 1 for each in drawn]) < 0.5
    assert np.mean([sum(each.undertext.colour) > sum(each.overtext.colour) for each in drawn]) > 0.85

    held = changed("wild", undertext={"script": "greek", "height": 33}, camera={"noise": 0})
    drawn = [synth.palimpsest_patch(held, index=index, size=16).settings for index in range(20)]
    assert {(each.undertext.script, each.undertext.height, each.camera.noise) for each in drawn} == {("greek", 33, 0)}
    assert len({each.undertext.stroke for each in drawn}) > 10


def anywhere_in_range(part):
    def values(field):
        low, high = field.metadata["range"]
        return st.integers(low, high) if field.type is int else st.sampled_from([low, high]) | st.floats(low, high)

    numbers = [field for field in part.__dataclass_fields__.values() if field.type in (int, float)]
    return st.fixed_dictionaries({}, optional={field.name: values(field) for field in numbers})


SGP = synth.PRESETS["sgp"]
PARTS = ("background", "undertext", "overtext", "noise", "camera")


@settings(max_examples=120, deadline=None, derandomize=True, database=None)
@given(
    st.fixed_dictionaries({name: anywhere_in_range(getattr(SGP, name)) for name in PARTS}),
    st.sampled_from(["sgp", "wild"]),
    st.sampled_from(synth.SCRIPTS),
    st.tuples(st.integers(64, 200), st.integers(64, 200)),
)
@pytest.mark.filterwarnings("error")
def test_any_settings_in_range_give_a_sound_page(changes, preset, script, size):
    changes["undertext"]["script"] = script
    page = synth.palimpsest(0, size, changed(preset, **changes))
    assert np.array_equal(page.image[~page.mask], page.truth[~page.mask])
    assert page.ink.shape == page.mask.shape == size[::-1]
    assert all(0 <= letter.hidden <= 1 for letter in page.letters)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"settings": "sinay"}, "nearest is 'sinai'"),
        ({"size": (10, 500)}, "size is 10"),
        ({"split": "validation"}, "Unknown split"),
        ({"settings": changed(undertext={"script": "syrac"})}, "nearest is 'syriac'"),
    ],
)
def test_bad_arguments_stop(arguments, message):
    with pytest.raises(LacunarError, match=message):
        synth.palimpsest(**{"size": (100, 100)} | arguments)
