import json
import pickle
import shutil
from collections import namedtuple
from pathlib import Path

import numpy as np
import pytest
import torch

from lacunar import synth
from lacunar.core.dataset import open_dataset, read_letters
from lacunar.core.files import file_hash
from lacunar.core.images import read_image
from lacunar.core.mask_files import read_mask
from lacunar.core.settings import as_dict
from lacunar.synth.scripts.table import FONT_FOLDER
from lacunar.synth.stream import PalimpsestStream


@pytest.fixture
def make(lacunar, tmp_path):
    def run(*options, out="set", count=4, jobs=1):
        size = ("--size", "400x300", "--split", "50/25/25")
        return lacunar("synth", "palimpsest", tmp_path / out, "-n", count, "--jobs", jobs, *size, *options)

    return run


def contents(folder):
    files = (path for path in folder.rglob("*.*") if path.is_file() and ".lacunar" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def test_the_files_are_the_librarys_pages(make, tmp_path):
    run = make("--seed", 3, "--preset", "sinai")
    assert run.exit_code == 0 and "Writing 4 of 4 pages, about 2 MB" in run.stderr
    dataset = open_dataset(tmp_path / "set")
    names = [("0000", "train"), ("0001", "train"), ("0002", "val"), ("0003", "test")]
    assert [(row.name, row.split) for row in dataset.rows] == names
    row, page = dataset.rows[3], synth.palimpsest(3, (400, 300), "sinai", split="test", index=0)
    for part, read in (("image", read_image), ("truth", read_image), ("mask", read_mask), ("ink", read_mask)):
        assert np.array_equal(read(dataset.path(row, part)), getattr(page, part))
    assert read_letters(dataset.path(row, "letters")) == page.letters
    assert row.coverage == pytest.approx(page.mask.mean(), abs=1e-6)
    assert dataset.manifest["sources"]["albanian"] == file_hash(FONT_FOLDER / "albanian.ttf")
    pages = sum(path.stat().st_size for path in dataset.root.glob("*/*/*"))
    assert 0.75 < pages / (4 * 400 * 300 * synth.page_sets.BYTES_PER_PIXEL) <= 1


def test_pixels_depend_on_neither_jobs_nor_count(make, tmp_path):
    make(out="few")
    make(out="many", count=8, jobs=2)
    few, many = contents(tmp_path / "few"), contents(tmp_path / "many")
    for in_few, in_many in (("train/image/0001", "train/image/0001"), ("test/image/0003", "test/image/0006")):
        assert few[f"{in_few}.png"] == many[f"{in_many}.png"]


def test_a_broken_run_goes_on_and_leaves_whole_files_alone(make, tmp_path):
    make()
    root = tmp_path / "set"
    whole, kept = contents(root), (root / "train/image/0001.png").stat().st_mtime_ns
    for name in ("dataset.json", "samples.csv", "contact-sheet.png", "train/letters/0001.json", "val/image/0002.png"):
        (root / name).unlink()
    assert "Writing 2 of 4" in make().stderr
    assert contents(root) == whole
    assert (root / "train/image/0001.png").stat().st_mtime_ns == kept


def test_other_settings_or_a_changed_text_need_overwrite(make, tmp_path):
    text = tmp_path / "text.txt"
    text.write_text("in principio")
    options = ("--undertext", "latin", "--text", text)
    make(*options)
    before = contents(tmp_path / "set")
    assert make(*options, "--seed", 1).exit_code == 2
    text.write_text("erat uerbum")
    assert make(*options).exit_code == 2
    assert contents(tmp_path / "set") == before
    assert make(*options, "--overwrite").exit_code == 0
    assert {entry["char"] for entry in json.loads(contents(tmp_path / "set")["train/letters/0000.json"])} <= set(
        "eratubm"
    )


def test_preview_is_only_the_sheet_that_the_set_will_have(make, tmp_path):
    assert make("--preview", "--preset", "natural").exit_code == make("--preview").exit_code == 0
    preview = contents(tmp_path / "set")
    assert list(preview) == ["contact-sheet.png"]
    assert make().exit_code == 0
    assert contents(tmp_path / "set")["contact-sheet.png"] == preview["contact-sheet.png"]


def test_too_little_disk_stops_before_any_page(make, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: namedtuple("Usage", "free")(1_000_000))
    run = make(count=100)
    assert run.exit_code == 2 and "needs about 48 MB" in run.stderr
    assert not contents(tmp_path / "set")


@pytest.mark.parametrize(
    ("options", "config", "message"),
    [
        (["--undertext", "greak"], "", "nearest is 'greek'"),
        (["--overtext", "missing/hand.ttf"], "", "does not exist"),
        (["--text", "missing.txt"], "", "missing.txt cannot be read"),
        (["--backgrounds", "missing"], "", "missing"),
        (["--preset", "wild"], "[undertext]\nalphabet = 'abc'", "needs its script"),
        ([], "[undertext]\nhieght = 30", "undertext.height"),
        ([], "[overtext]\nstroke = 500", "from 1 to 60"),
    ],
)
def test_bad_input_stops_and_writes_nothing(make, tmp_path, options, config, message):
    (tmp_path / "look.toml").write_text(config)
    run = make(*options, "--config", tmp_path / "look.toml")
    assert run.exit_code == 2 and message in run.stderr
    assert not (tmp_path / "set").exists()


def test_the_stream_gives_tensors_that_depend_only_on_their_index():
    stream = PalimpsestStream("wild", size=96, seed=2)
    patch = stream[10**9]
    assert {key: tuple(value.shape) for key, value in patch.items()} == {
        "image": (3, 96, 96),
        "truth": (3, 96, 96),
        "mask": (1, 96, 96),
    }
    assert all(value.dtype == torch.float32 and 0 <= value.min() <= value.max() <= 1 for value in patch.values())
    assert not ((patch["image"] - patch["truth"]) * (1 - patch["mask"])).any()
    assert torch.equal(pickle.loads(pickle.dumps(stream))[10**9]["image"], patch["image"])
    assert not torch.equal(PalimpsestStream("wild", 96, 2, "val")[10**9]["image"], patch["image"])


def test_the_stream_never_repeats_a_data_sets_page(make, tmp_path, monkeypatch):
    shutil.copy(FONT_FOLDER / "hebrew.ttf", tmp_path / "hand.ttf")
    monkeypatch.chdir(tmp_path)
    make("--undertext", "hand.ttf", "--size", "300x300", "--preset", "natural")
    monkeypatch.chdir(tmp_path / "set")
    stream = PalimpsestStream.like(".", size=300)
    assert stream.settings.undertext.script == str(tmp_path / "hand.ttf")
    assert stream.settings.background == synth.PRESETS["natural"].background
    hole = read_mask(tmp_path / "set/train/mask/0000.png")
    assert np.corrcoef(stream[0]["mask"].ravel(), hole.ravel())[0, 1] < 0.7


def test_patches_are_like_crops_of_pages():
    """Letters that begin outside a patch must still reach into it, or its border would be barer than its middle."""
    patches = [synth.palimpsest_patch("sgp", index=index, size=96) for index in range(400)]
    page = synth.palimpsest(size=(1800, 1500), settings="sgp")
    for part in ("mask", "ink"):
        cover = np.mean([getattr(patch, part) for patch in patches], axis=0)
        rim = np.concatenate([cover[0], cover[-1], cover[:, 0], cover[:, -1]])
        assert rim.mean() == pytest.approx(cover.mean(), rel=0.08)
        assert cover.mean() == pytest.approx(getattr(page, part)[200:-200, 200:-200].mean(), rel=0.25)


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).parents[2] / "docs" / "palimpsests.md").read_text()
    parts = [part for part in as_dict(synth.Settings()).values() if isinstance(part, dict)]
    assert [name for part in parts for name in part if f"`{name}`" not in manual] == []
