import cv2
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from lacunar import synth
from lacunar.core.dataset import Letter
from lacunar.core.errors import LacunarError
from lacunar.metrics import Pair, TextScores, Truth, parse_metric, text_scores
from lacunar.metrics.ink import fit_ink_model, wide_blur

CHARS = "AEHOSXZK"


def write(text, ground=(210, 190, 150), colour=(150, 110, 70)):
    """An unevenly lit page with six lines of `text`, a hole over line 2, the ink and the letters."""
    ink, boxes = np.zeros((300, 340), np.uint8), []
    for line, chars in enumerate(text):
        for column, char in enumerate(chars):
            x, y = 12 + 40 * column, 8 + 48 * line
            cv2.putText(ink, char, (x + 4, y + 30), cv2.FONT_HERSHEY_SIMPLEX, 1.1, 255, 3)
            boxes.append((char, line, (x, y, x + 34, y + 36)))
    ink, mask = ink > 127, np.zeros(ink.shape, bool)
    mask[100:144] = True
    page = np.where(ink[..., None], colour, ground) + np.linspace(-30, 30, 340)[:, None]
    page += np.random.default_rng(0).normal(0, 3, page.shape)
    letters = [Letter(char, "", line, box, float(line == 2)) for char, line, box in boxes]
    return page.clip(0, 255).astype(np.uint8), mask, ink, letters


def with_line_2(line, **palette):
    return write([CHARS, CHARS[::-1], line, CHARS, CHARS[::-1], CHARS], **palette)


@pytest.mark.parametrize("shape", [(300, 411), (40, 7)])
def test_the_wide_blur_is_a_gaussian(shape):
    plane = np.random.default_rng(0).random(shape, np.float32) * np.linspace(0, 2, shape[1], dtype=np.float32)
    np.testing.assert_allclose(wide_blur(plane), gaussian_filter(plane.astype(float), 32, truncate=6), atol=2e-6)


def test_inkness_follows_the_definition():
    page, _, ink, _ = with_line_2(CHARS)
    ground = gaussian_filter(page * 1.0 * ~ink[..., None], (32, 32, 0)) / gaussian_filter(1.0 * ~ink, 32)[..., None]
    f = gaussian_filter(page * 1.0, (1, 1, 0)) - ground
    m1, m0 = f[ink].mean(axis=0), f[~ink].mean(axis=0)
    w = np.linalg.solve(np.cov(f[ink].T) + np.cov(f[~ink].T) + np.eye(3), m1 - m0)
    np.testing.assert_allclose(fit_ink_model(page, ink).inkness(page), (f - m0) @ w / ((m1 - m0) @ w), atol=1e-3)


@pytest.mark.parametrize("palette", [{}, {"ground": (40, 50, 90), "colour": (200, 60, 60)}])
@pytest.mark.parametrize("labelled", [True, False])
def test_truth_blank_and_swapped_letter(palette, labelled):
    page, mask, ink, letters = with_line_2(CHARS, **palette)

    def scores(line):
        return text_scores(page, with_line_2(line, **palette)[0], mask, ink=ink if labelled else None, letters=letters)

    assert scores(CHARS) == TextScores(1, 0, 1, 0, 1)
    blank = scores("")
    assert (blank.ink_recovered, blank.ink_invented, blank.ink_f1) == (0, 0, 0)
    assert blank.letter_error > 0.5
    swapped = scores(CHARS.replace("O", "X"))
    assert swapped.letter_error == 1 / 8
    assert 0.8 < swapped.ink_f1 < 1
    assert swapped.ink_invented > 0


def test_depth_and_grey_do_not_matter():
    page, mask, ink, letters = with_line_2(CHARS)
    grey, output = page[..., 1], with_line_2("AEHX")[0][..., 1]
    expected = text_scores(grey, output, mask, ink=ink, letters=letters)
    assert 0.3 < expected.ink_recovered < 0.6
    assert (
        text_scores(grey, np.dstack([output] * 3).astype(np.uint16) * 257, mask, ink=ink, letters=letters) == expected
    )


def test_scores_of_nothing_are_absent():
    page, mask, ink, letters = with_line_2("")
    assert text_scores(page, page, mask & False, ink=ink, letters=letters) == TextScores()
    assert text_scores(page * 0, page, mask) == TextScores()
    pair = Pair(Truth(page, mask, ink, letters), with_line_2(CHARS)[0])
    assert parse_metric("ink-invented").score(pair).values == {"hole": 1}
    assert parse_metric("ink-recovered").score(pair).values == {}
    score = parse_metric("letter-error").score(pair)
    assert (score.values, score.facts) == ({}, {"reader accuracy on the truth": 1})
    with pytest.raises(LacunarError, match="give a mask"):
        parse_metric("ink-f1").score(Pair(Truth(page), page))


def test_solid_ink_wider_than_the_blur_stays_ink():
    ink = np.zeros((900, 1200), bool)
    ink[:, :500] = True
    page = np.where(ink, 60, 200).astype(np.uint8)
    assert np.array_equal(fit_ink_model(page, ink).inkness(page) > 0.5, ink)


def test_an_sgp_page_ranks_flat_fill_telea_and_truth():
    page = synth.palimpsest(seed=1, size=(1400, 1050))

    def scores(output):
        return text_scores(page.truth, output, page.mask, ink=page.ink, letters=page.letters)

    def through_the_hole(image):
        return scores(np.where(page.mask[..., None], image, page.image))

    truth = scores(page.truth)
    assert (truth.ink_f1, truth.letter_error) == (1, 0)
    assert truth.reader_accuracy >= 0.9
    flat = through_the_hole(np.median(page.image[~page.mask], axis=0).astype(np.uint8))
    telea = scores(cv2.inpaint(page.image, page.mask.astype(np.uint8), 3, cv2.INPAINT_TELEA))
    assert flat.ink_recovered < 0.05
    assert flat.ink_f1 + 0.3 < telea.ink_f1 < 0.9
    assert flat.letter_error > telea.letter_error

    victim = max(page.letters, key=lambda letter: letter.hidden)
    donor = next(letter for letter in page.letters if letter.char != victim.char)
    (x0, y0, x1, y1), (left, top, right, bottom) = victim.box, donor.box
    swapped = page.truth.copy()
    swapped[y0:y1, x0:x1] = cv2.resize(page.truth[top:bottom, left:right], (x1 - x0, y1 - y0))
    assert through_the_hole(swapped).letter_error > 0
