"""The score command on the folders that users bring."""

import os
import shutil
import sys
import unicodedata

import pytest
from skimage.metrics import peak_signal_noise_ratio


def assert_paired(study, names, *flags):
    values = study.values("--metrics", "psnr", *flags)
    expected = {(name, "psnr"): peak_signal_noise_ratio(*study.pixels(seed)[:2]) for seed, name in enumerate(names)}
    assert values == pytest.approx(expected)


def test_extension_and_letter_case_do_not_matter(study):
    study.add("a1", "b2", out="{}.tif")
    (study.out / "a1.tif").rename(study.out / "A1.TIF")
    assert_paired(study, ["a1", "b2"])


@pytest.mark.parametrize("pattern", ["{}_out.png", "pred_{}.png", "{}-x4.png", "{}.restored.png"])
def test_a_common_prefix_or_suffix_pairs_by_name_not_by_order(study, pattern):
    names = ["1", "10", "2", "1_0"]
    study.add(*names, out=pattern, mask="{}_mask.png")
    assert_paired(study, names, "--mask", study.mask)


def test_an_affix_must_meet_the_stem_at_a_separator(study):
    study.add("1", "2", out="{}0.png").stops(saying=[study.out, "--output-names"])
    assert_paired(study, ["1", "2"], "--output-names", "{name}0")


def test_two_complete_pairings_ask_for_a_pattern(study):
    study.add("1", "2", out="{}_out.png")
    for name in "12":
        shutil.copy(study.truth / f"{name}.png", study.out)
    study.stops(saying=["--output-names", "'{name}_out'"])
    assert_paired(study, ["1", "2"], "--output-names", "{name}_out")


def test_subfolders_pair_by_path_and_become_groups(study):
    names = ["cave/1", "cave/2", "tomb/1"]
    assert_paired(study.add(*names), names)
    assert {(r.image, r.group) for r in study.records()} == {(name, name[:4]) for name in names}
    assert all(f"{row} " in study.printed() for row in ("cave out 2", "tomb out 1", "all out 3"))


def test_a_missing_output_stops_unless_allowed_and_then_all_methods_lose_it(study):
    other = shutil.copytree(study.add("a", "b", "c").out, study.root / "other")
    (other / "c.png").unlink()
    study.stops(other, saying=[other, "no output for c", "--allow-missing"])
    assert_paired(study, ["a", "b"], other, "--allow-missing")
    assert "Only the 2 of 3 images common to all methods count: other lacks c" in study.printed(
        other, "--allow-missing"
    )


def test_methods_with_no_image_in_common_stop(study):
    other = shutil.copytree(study.add("a", "b").out, study.root / "other")
    (other / "a.png").unlink()
    (study.out / "b.png").unlink()
    study.stops(other, "--allow-missing", saying=["No image has an output from every method"])


@pytest.mark.parametrize("folder", ["out", "truth", "mask"])
def test_two_files_for_one_stem_stop(study, folder):
    study.add("a", "b").save(study.root / folder / "a.bmp", study.pixels()[0])
    study.stops("--mask", study.mask, saying=["a.bmp", "a.png"])


def test_extra_outputs_are_counted_and_litter_is_ignored(study):
    study.add("a", "b").save(study.out / "extra.png", study.pixels()[0])
    for folder in (study.truth, study.out):
        for name in (".DS_Store", "._a.png", "Thumbs.db", "notes.txt"):
            (folder / name).write_text("litter")
    assert_paired(study, ["a", "b"])
    assert "out: 1 extra file" in study.printed()


def test_spaces_accents_and_other_scripts_pair(study):
    names = ["folio 3 recto", "café", "ქართული", "敦煌"]
    study.add(*names)
    (study.out / "café.png").rename(study.out / unicodedata.normalize("NFD", "café.png"))
    assert_paired(study, names)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_is_scored_and_written(study):
    assert_paired(study.add(os.fsdecode(b"caf\xe9")), [r"caf\xe9"], "--report", study.root / "report")


def test_two_single_files_are_scored_whatever_their_names(study):
    study.add("a", out="result.png")
    run = study.lacunar("score", study.truth / "a.png", study.out / "result.png", "--mask", study.mask / "a.png")
    assert f"result 1 {peak_signal_noise_ratio(*study.pixels()[:2]):.2f} " in " ".join(run.stdout.split())


def test_one_file_cannot_stand_for_a_folder(study):
    study.add("a", "b").stops(study.out / "a.png", saying=["is one file", "2 truths"])


@pytest.mark.parametrize("folder", ["out", "mask"])
def test_another_size_stops(study, folder):
    study.add("a").save(study.root / folder / "a.png", study.pixels(shape=(40, 50))[2])
    study.stops("--mask", study.mask, saying=[study.root / folder / "a.png", "50 x 40", "48 x 40"])


def test_methods_are_named_by_the_shortest_path_that_tells_them_apart(study):
    study.add("a")
    others = [shutil.copytree(study.out, study.root / path) for path in ("x/results", "y/results", "telea")]
    methods = {r.method for r in study.records(*others, "--mask", study.mask, "--baselines", "--metrics", "psnr")}
    assert {"out", "x/results", "y/results", "telea", "telea (built in)"} < methods
    study.stops(study.out, saying=["given twice"])


def test_all_bad_files_are_reported_at_once_and_before_any_scoring(study, cache):
    study.add(*"abcdef")
    (study.out / "a.png").unlink()
    (study.out / "b.png").write_bytes(b"")
    (study.truth / "c.png").write_bytes((study.truth / "c.png").read_bytes()[:200])
    study.save(study.out / "d.png", study.pixels(shape=(50, 50))[0])
    (study.mask / "e.png").unlink()
    flags = study.root / "nowhere", "--mask", study.mask
    study.stops(*flags, saying=["6 problems", "output for a", "b.png", "c.png", "d.png", "mask for e", "nowhere"])
    assert not cache.exists()
