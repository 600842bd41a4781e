"""The score command on the masks that users bring."""

import json

import numpy as np
import pytest
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio


def assert_hole_found(study, *flags):
    truth, output, hole = study.pixels()
    value = study.values("--mask", study.mask, *flags, region="hole")["a", "psnr"]
    assert value == pytest.approx(peak_signal_noise_ratio(truth[hole], output[hole]))


@pytest.mark.parametrize(
    ("suffix", "encode"),
    [
        ("png", lambda hole: hole.astype(np.uint8) * 255),
        ("png", lambda hole: hole.astype(np.uint8)),
        ("png", lambda hole: hole),
        ("tif", lambda hole: hole),
        ("png", lambda hole: hole.astype(np.uint16) * 65535),
        ("png", lambda hole: hole.astype(np.uint16) * 255),
        ("png", lambda hole: np.dstack([hole.astype(np.uint8) * 255] * 3)),
        ("png", lambda hole: Image.fromarray(hole).convert("RGBA")),
        ("jpg", lambda hole: hole.astype(np.uint8) * 255),
    ],
)
def test_every_encoding_gives_the_same_hole(study, suffix, encode):
    (study.add("a").mask / "a.png").unlink()
    study.save(study.mask / f"a.{suffix}", encode(study.pixels()[2]))
    assert_hole_found(study)


def test_black_holes_ask_for_a_flag(study):
    study.add("a").save(study.mask / "a.png", ~study.pixels()[2])
    study.stops("--mask", study.mask, saying=["--hole white", "--hole black"])
    assert_hole_found(study, "--hole", "black")


@pytest.mark.parametrize("count", [1, 20])
def test_little_white_is_still_doubted_when_the_outputs_err_under_black(study, count, cache):
    for seed in range(count):
        truth, _, white = study.pixels(seed)
        study.save(study.truth / f"{seed}.png", truth)
        study.save(study.out / f"{seed}.png", truth + np.uint8(9) * ~white[..., None])
        study.save(study.mask / f"{seed}.png", white)
    study.stops("--mask", study.mask, saying=["--hole white", "--hole black"])
    (journal,) = cache.rglob("*.jsonl")
    assert journal.read_text().count("\n") == min(count, 12)
    assert "No output is changed outside" in study.printed("--mask", study.mask, "--hole", "black")
    assert "out 100.0 %" in study.printed("--mask", study.mask, "--hole", "white")


def test_the_challenge_set_needs_no_flag(study):
    truth, _, hole = study.pixels()
    study.truth = study.root / "challenge"
    with Image.open(study.save(study.truth / "test/test_GT/501.jpg", truth)) as saved:
        truth = np.array(saved)
    study.save(study.truth / "test/test_mask/501_mask.jpg", (~hole).astype(np.uint8) * 255)
    study.save(study.truth / "test/test_masked/501_masked.jpg", truth * ~hole[..., None])
    study.save(study.out / "501_masked.png", truth + hole[..., None])
    assert study.values(region="hole")["501", "psnr"] == pytest.approx(20 * np.log10(255))
    assert "unrestored" in study.printed()


def test_a_data_sets_masks_need_no_flag_however_wide(study):
    study.dataset(sources=1, groups=["wide"]).save(study.truth / "test/mask/s0-wide.png", ~study.pixels()[2])
    assert "Holes cover 89.58 %" in study.printed()
    loose = study.lacunar("score", study.truth / "test/truth", study.out, "--mask", study.truth / "test/mask")
    assert "Holes cover 89.58 %" in " ".join(loose.stdout.split())


@pytest.mark.parametrize("flags", [(), ("--hole", "white")])
def test_a_shape_in_the_alpha_channel_alone_stops(study, flags):
    mask = np.zeros((40, 48, 4), np.uint8)
    mask[..., 3] = study.pixels()[2] * 255
    study.add("a").stops("--mask", study.mask, *flags, saying=[study.save(study.mask / "a.png", mask), "alpha"])


@pytest.mark.parametrize("flags", [(), ("--hole", "white")])
def test_pictures_given_as_masks_stop(study, flags):
    study.add("a", "b").stops("--mask", study.truth, *flags, saying=["a.png", "b.png", "not a mask"])


def test_one_mask_serves_a_folder(study):
    values = study.add("a", "b").values("--mask", study.mask / "a.png", region="hole")
    (truth, output, _), hole = study.pixels(1), study.pixels(0)[2]
    assert values["b", "psnr"] == pytest.approx(peak_signal_noise_ratio(truth[hole], output[hole]))


def test_an_empty_mask_has_no_hole_score_and_the_count_shows_it(study):
    study.add("a", "b", "c").save(study.mask / "b.png", np.zeros((40, 48), bool))
    values = study.values("--mask", study.mask, "--metrics", "psnr", region="hole")
    assert set(values) == {("a", "psnr"), ("c", "psnr")}
    assert "n = 2" in study.printed("--mask", study.mask)
    whole, hole = json.loads(study.run("--mask", study.mask, "--format", "json").stdout)["tables"]
    assert (whole["rows"][0]["cells"][1]["n"], hole["rows"][0]["cells"][1]["n"]) == (3, 2)
    assert hole["rows"][0]["cells"][1]["value"] == pytest.approx(np.mean(list(values.values())))
    assert "No image has this score" in study.printed("--mask", study.mask / "b.png")


def test_a_full_mask_is_scored_but_cannot_be_filled(study):
    flags = "--mask", study.add("a").save(study.mask / "a.png", np.ones((40, 48), bool)), "--hole", "white"
    assert study.values(*flags, region="hole") == pytest.approx(study.values(*flags))
    study.stops(*flags, "--baselines", saying=[flags[1], "covers everything"])


def test_changes_outside_the_hole_are_scored_and_their_share_shown(study):
    truth, output, hole = study.add("a").pixels()
    output[:4, :, 2] += 1
    study.save(study.out / "a.png", output)
    assert study.values("--mask", study.mask)["a", "psnr"] == pytest.approx(peak_signal_noise_ratio(truth, output))
    assert f"scored as they are: out {100 * 4 * 48 / (~hole).sum():.1f} %" in study.printed("--mask", study.mask)


@pytest.mark.parametrize(
    "flags", [("--baselines",), ("--metrics", "ink-f1"), ("--by", "coverage"), ("--hole", "black")]
)
def test_what_needs_masks_asks_for_them(study, flags):
    study.add("a").stops(*flags, saying=["--mask"])
