import shutil
from itertools import groupby

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from lacunar import synth
from lacunar.cli.synth_palimpsest import SCRIPT_HELP
from lacunar.core.errors import LacunarError
from lacunar.core.images import write_image
from lacunar.core.settings import updated
from lacunar.synth.scripts.table import FONT_FOLDER, FONTS, lexicon
from lacunar.synth.scripts.tracing import resampled, trace

UNWORN = {"scraping": 0, "fading": 0, "graininess": 0, "roughness": 0, "columns": 1}


def written(size=(900, 500), **undertext):
    undertext = {key: str(value) if key in ("script", "text") else value for key, value in undertext.items()}
    return synth.palimpsest(1, size, updated(synth.PRESETS["sgp"], {"undertext": UNWORN | undertext}))


def text_file(folder, text):
    (folder / "text.txt").write_bytes(text.encode())
    return folder / "text.txt"


def lines_of(page):
    return [list(line) for _, line in groupby(page.letters, key=lambda letter: letter.line)]


def cut(page, letter):
    x0, y0, x1, y1 = letter.box
    return page.ink[y0:y1, x0:x1]


def likeness(first, second):
    """Correlation of two shapes, each centred in the square that holds its ink."""
    squares = []
    for shape in (first, second):
        x, y, width, height = cv2.boundingRect(shape.astype(np.uint8))
        spare = [(max(width, height) - side) // 2 for side in (height, width)]
        padded = np.pad(shape[y : y + height, x : x + width], [(each, each) for each in spare])
        square = cv2.resize(padded.astype("f4"), (32, 32), interpolation=cv2.INTER_AREA)
        squares.append(cv2.GaussianBlur(square, (0, 0), 1.5).ravel())
    return np.corrcoef(squares)[0, 1]


def printed(font, char):
    canvas = Image.new("L", (240, 240))
    ImageDraw.Draw(canvas).text((60, 30), char, 255, ImageFont.truetype(font, 100))
    return np.array(canvas) > 127


@pytest.mark.parametrize("script", synth.SCRIPTS)
def test_every_script_writes_in_its_own_direction(script):
    page = written(script=script)
    assert script in SCRIPT_HELP
    assert np.mean([cut(page, letter).any() for letter in page.letters]) == 1
    steps = np.concatenate([np.diff([sum(letter.box[::2]) for letter in line]) for line in lines_of(page)])
    assert np.mean(steps < 0 if script in ("syriac", "arabic", "hebrew") else steps > 0) > 0.9


@pytest.mark.parametrize("script", ["albanian", "asomtavruli", "nuskhuri", "greek", "armenian", "coptic", "latin"])
def test_written_letters_resemble_their_own_printed_form(script):
    file, alphabet = FONTS[script]
    prints = {char: printed(FONT_FOLDER / file, char) for char in alphabet}
    own_weight = {"stroke": 100 * lexicon(script).usual_half_width, "outline": 1, "hairline": 1}
    page = written(script=script, slant=0, stretch=1, **own_weight, letter_space=0.5, pitch=130, size=(1200, 600))
    right = [
        max(prints, key=lambda char: likeness(cut(page, letter), prints[char])) == letter.char
        for letter in page.letters[:30]
    ]
    assert np.mean(right) >= 0.85


@pytest.mark.parametrize(("script", "word"), [("arabic", "ههه"), ("syriac", "ܡܡܡ"), ("cursive", "mmm")])
def test_joined_letters_touch_and_take_their_forms(tmp_path, script, word):
    page = written(script=script, text=text_file(tmp_path, word), pitch=130)
    areas = cv2.connectedComponentsWithStats(page.ink.view(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    assert (areas > 30).sum() == pytest.approx(len(page.letters) / 3, abs=1)
    assert len({letter.form for letter in page.letters}) == (1 if script == "cursive" else 3)


def test_lam_alef_is_shaped_and_vowels_stay_on_their_letters(tmp_path):
    plain = {glyph.form for glyph in lexicon("arabic", text=str(text_file(tmp_path, "لب با"))).glyphs}
    ligature = lexicon("arabic", text=str(text_file(tmp_path, "لا"))).glyphs
    assert "".join(glyph.char for glyph in ligature) == "لا"
    assert not plain & {glyph.form for glyph in ligature}
    page = written(script="hebrew", text=text_file(tmp_path, "\u05d1\u05b8\u05df"))
    assert {letter.char for letter in page.letters} == {"\u05d1\u05b8", "\u05df"}


def test_a_text_runs_on_in_order_whatever_its_line_ends(tmp_path):
    page = written(script="latin", text=text_file(tmp_path, "\ufeffin principio\r\nerat uerbum\r\n"), columns=2)
    assert "".join(letter.char for letter in page.letters) in "inprincipioeratuerbum" * 20
    assert len(page.letters) > 40


def test_right_to_left_text_begins_in_the_right_hand_column():
    page = written(script="hebrew", columns=2, size=(1400, 400))
    assert page.letters[0].box[0] > 1100 and page.letters[-1].box[0] < 700
    assert [letter.line for letter in page.letters] == sorted(letter.line for letter in page.letters)


@pytest.mark.parametrize(("script", "text"), [("latin", "abc ж"), ("cursive", "ж")])
def test_a_missing_letter_stops_with_its_code_point(tmp_path, script, text):
    with pytest.raises(LacunarError, match=r"U\+0436"):
        written(script=script, text=text_file(tmp_path, text))


@pytest.mark.parametrize("text", ["", " \n", "\u200d"])
def test_a_text_without_words_stops(tmp_path, text):
    with pytest.raises(LacunarError, match="has no words"):
        written(script="arabic", text=text_file(tmp_path, text))


def test_a_font_file_gives_its_main_script_and_is_read_again_when_it_changes(tmp_path):
    shutil.copy(FONT_FOLDER / "armenian.ttf", tmp_path / "hand.ttf")
    assert all("\u0531" <= letter.char <= "\u058a" for letter in written(script=tmp_path / "hand.ttf").letters)
    shutil.copy(FONT_FOLDER / "hebrew.ttf", tmp_path / "hand.ttf")
    assert all("\u05d0" <= letter.char <= "\u05f4" for letter in written(script=tmp_path / "hand.ttf").letters)
    (tmp_path / "hand.ttf").write_text("no font")
    with pytest.raises(LacunarError, match=r"hand\.ttf is not a font"):
        written(script=tmp_path / "hand.ttf")


def test_letter_images_keep_their_shapes_and_their_own_weight(tmp_path):
    rng = np.random.default_rng(0)
    shapes = {char: printed(FONT_FOLDER / "greek-coptic.ttf", char) for char in "ΑΒΦΩ"}
    shapes["Ω"] = cv2.dilate(shapes["Ω"].view(np.uint8), np.ones((9, 9), np.uint8)) > 0
    grounds = {"Α": ((200, 180, 140), (90, 60, 40)), "Β": ((20, 20, 20), (240, 240, 240))}
    for char, shape in shapes.items():
        ground, ink = grounds.get(char, ((205, 215, 215), (190, 80, 80)))
        photo = (np.where(shape[..., None], ink, ground) + rng.normal(0, 6, (240, 240, 3))).clip(0, 255)
        write_image(tmp_path / ("U+03A6" if char == "Φ" else char) / "1.png", photo.astype(np.uint8))
    page = written(script=tmp_path, slant=0, stretch=1, pitch=110)
    assert {letter.char for letter in page.letters} == set(shapes)
    for char, shape in shapes.items():
        cuts = [cut(page, letter) for letter in page.letters if letter.char == char]
        assert np.median([likeness(each, shape) for each in cuts]) > 0.85
        _, _, width, height = cv2.boundingRect(shape.view(np.uint8))
        assert np.median([each.mean() for each in cuts]) == pytest.approx(shape.sum() / width / height, rel=0.2)


def test_bad_letter_folders_stop(tmp_path):
    write_image(tmp_path / "loose.png", np.zeros((30, 30), np.uint8))
    with pytest.raises(LacunarError, match="subfolder for each letter"):
        written(script=tmp_path)
    for name in "ab":
        write_image(tmp_path / name / "blank.png", np.full((30, 30), 200, np.uint8))
    with pytest.raises(LacunarError, match=r"(?s)a.blank\.png shows no letter.*b.blank\.png"):
        written(script=tmp_path)


def test_tracing_follows_strokes_through_a_crossing_and_round_a_ring():
    ink = np.zeros((100, 200), np.uint8)
    ink[46:55, 10:90] = ink[10:90, 46:55] = 1
    cv2.circle(ink, (150, 50), 30, 1, 8)
    ring, *bars = sorted((resampled(stroke, 1) for stroke in trace(ink > 0, spur=1.6)), key=len, reverse=True)
    assert np.hypot(ring[:, 0] - 150.5, ring[:, 1] - 50.5) == pytest.approx(30, abs=1)
    assert len(ring) == pytest.approx(2 * np.pi * 30, rel=0.03)
    assert [len(bar) for bar in bars] == pytest.approx([73, 73], abs=3)
    assert np.median(bars[0][:, 2]) == pytest.approx(4.5, abs=0.5)
