import csv
import shutil
from collections import Counter
from types import SimpleNamespace

import cv2
import numpy as np
import PIL.Image
import pytest
from PIL import ImageCms

from lacunar import masks, synth
from lacunar.core.dataset import open_dataset
from lacunar.core.errors import LacunarError
from lacunar.core.headers import vips
from lacunar.core.images import read_header, read_image, write_image
from lacunar.core.mask_files import read_mask
from lacunar.core.parallel import Workers
from lacunar.core.samples import open_samples
from lacunar.synth.murals import MuralSettings
from lacunar.synth.murals.plan import crop_starts, plan
from lacunar.synth.murals.sources import find_pictures, look_alikes, survey

ONE = Workers(1)
SMALL = MuralSettings(crop=32, split=(60, 20, 20))
WHOLE = MuralSettings(split=(0, 0, 1), masks=masks.MaskSettings(kinds=("rw", "boxes")))


def picture(seed, shape=(50, 70)):
    knots = np.random.default_rng(seed).integers(250, size=(12, 12, 3), dtype=np.uint8)
    return cv2.resize(knots, shape[::-1])


def fill(folder, count, shape=(50, 70)):
    for seed in range(count):
        write_image(folder / f"{seed}.png", picture(seed, shape))
    return folder


def files(folder):
    found = (path for path in folder.rglob("*.*") if ".lacunar" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


@pytest.fixture
def pictures(tmp_path):
    return fill(tmp_path / "in", 5)


def test_most_takes_evenly_spaced_pictures(tmp_path):
    dataset = synth.write_murals(fill(tmp_path / "in", 6), tmp_path / "out", WHOLE, workers=ONE, most=3)
    assert {row.source for row in dataset.rows} == {"0", "2", "4"}


def test_crops_cover_with_least_overlap():
    assert crop_starts(256, 256) == [0]
    assert crop_starts(512, 256) == [0, 256]
    assert crop_starts(500, 256) == [0, 244]
    assert crop_starts(800, 256) == [0, 181, 363, 544]


def test_five_hundred_pictures_split_as_the_papers(tmp_path):
    settings = MuralSettings(crop=32)
    sources = survey(find_pictures(fill(tmp_path, 500, (32, 32))), 32, ONE)
    jobs = plan(sources, settings, 0)
    assert Counter(job.split for job in jobs) == {"train": 465, "val": 10, "test": 25}
    assert sum(len(job.pieces) for job in jobs if job.split == "test") * len(settings.masks.kinds) == 200
    assert [job.source for job in plan(sources[::-1], settings, 0)] == [job.source for job in jobs]
    assert [job.source for job in plan(sources, settings, 1)] != [job.source for job in jobs]


def test_samples_follow_the_protocol(pictures, tmp_path):
    dataset = synth.write_murals(pictures, tmp_path / "out", SMALL, workers=ONE)
    assert Counter(row.split for row in dataset.rows) == {"train": 3 * 6 * 4, "val": 6 * 4, "test": 2 * 4}
    assert len({(row.source, row.split) for row in dataset.rows}) == 5
    for row in dataset.rows:
        image, truth = (np.array(PIL.Image.open(dataset.path(row, part))) for part in ("image", "truth"))
        mask = np.array(PIL.Image.open(dataset.path(row, "mask"))) == 255
        assert np.array_equal(image[~mask], truth[~mask])
        assert (image[mask] == 255).all()
        assert row.coverage == pytest.approx(mask.mean(), abs=1e-6)
        whole, number = picture(int(row.source)), int(row.name[-2:])
        top, left = (0, 18)[number // 3], (0, 19, 38)[number % 3]
        assert np.array_equal(truth, whole if row.split == "test" else whole[top : top + 32, left : left + 32])
        if row.group == "rw-sk":
            walk = read_mask(dataset.path(row, "mask").with_stem(row.name.replace("rw-sk", "rw")))
            assert np.array_equal(mask, masks.skeleton(walk))
    walks = [dataset.path(row, "mask").read_bytes() for row in dataset.rows if row.group == "rw"]
    assert len(set(walks)) == len(walks)


def test_a_resumed_run_on_two_cores_equals_an_unbroken_one(pictures, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    synth.write_murals(pictures, first, SMALL, workers=ONE)
    shutil.copytree(first, second)
    for path in [*sorted(second.glob("*/*/*.png"))[::7], second / "dataset.json"]:
        path.unlink()
    kept = {path: path.stat().st_ino for path in second.glob("*/*/*.png")}
    synth.write_murals(pictures, second, SMALL, workers=Workers(2))
    assert files(second) == files(first)
    assert all(path.stat().st_ino == inode for path, inode in kept.items())


def test_changed_pictures_are_not_mixed_into_a_run(pictures, tmp_path):
    synth.write_murals(pictures, tmp_path / "out", SMALL, workers=ONE)
    write_image(pictures / "0.png", picture(99))
    with pytest.raises(LacunarError, match="pictures changed"):
        synth.write_murals(pictures, tmp_path / "out", SMALL, workers=ONE)


def test_depth_greyness_profile_and_turn_survive(tmp_path):
    folder, colour = tmp_path / "in", picture(0)
    deep, grey = picture(1).astype(np.uint16) * 256 + 7, picture(2)[..., 0]
    write_image(folder / "deep.tif", deep)
    write_image(folder / "grey.png", grey)
    cv2.imwrite(str(folder / "float.tif"), (picture(4)[..., 0] / 255).astype(np.float32))
    wide = vips().Image.new_from_array(colour, interpretation="srgb").icc_transform("p3").get("icc-profile-data")
    PIL.Image.fromarray(colour).save(folder / "wide.png", icc_profile=wide)
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    PIL.Image.fromarray(picture(3)).save(folder / "turned.png", exif=exif)
    expected = {"deep": deep, "grey": grey, "wide": colour, "turned": np.rot90(picture(3), -1)}
    expected["float"] = picture(4)[..., 0].astype(np.uint16) * 257

    dataset = synth.write_murals(folder, tmp_path / "out", WHOLE, workers=ONE)
    assert {row.source for row in dataset.rows} == set(expected)
    for row in dataset.rows:
        image, truth = (read_image(dataset.path(row, part)) for part in ("image", "truth"))
        mask = read_mask(dataset.path(row, "mask"))
        assert np.array_equal(truth, expected[row.source])
        assert np.array_equal(image[~mask], truth[~mask])
        assert (image[mask] == np.iinfo(truth.dtype).max).all()
        for part in ("image", "truth"):
            assert read_header(dataset.path(row, part)).icc == (wide if row.source == "wide" else None)


def test_small_pictures_and_copies_are_left_out_by_name(pictures, tmp_path, capsys):
    write_image(pictures / "tiny.png", picture(9, (31, 200)))
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    PIL.Image.fromarray(picture(0)).save(pictures / "again.tif", icc_profile=srgb)
    dataset = synth.write_murals(pictures, tmp_path / "out", SMALL, workers=ONE)
    assert {row.source for row in dataset.rows} == set("01234")
    notes = capsys.readouterr().err
    assert "smaller than 32 x 32 (1): tiny" in notes
    assert "again (= 0)" in notes


def test_look_alikes_share_a_split(tmp_path):
    fill(tmp_path, 4, (200, 240))
    write_image(tmp_path / "smaller.jpg", cv2.resize(picture(0, (200, 240)), (150, 125)) // 2)
    for level in (10, 200):
        write_image(tmp_path / f"flat-{level}.png", np.full((40, 40), level, np.uint8))
    sources = survey(find_pictures(tmp_path), 32, ONE)
    assert len(look_alikes(sources)) == 6
    for seed in range(10):
        splits = {job.source.name: job.split for job in plan(sources, SMALL, seed)}
        assert splits["smaller"] == splits["0"]


def test_real_paintings_are_told_apart_and_their_copies_found(real_data, tmp_path):
    found = dict(list(find_pictures(real_data / "paintings").items())[:40])
    for name, path in list(found.items())[:10]:
        found[f"{name} copy"] = tmp_path / f"{name}.jpg"
        write_image(found[f"{name} copy"], cv2.resize(read_image(path), None, fx=0.4, fy=0.4))
    groups = look_alikes(survey(found, 2, ONE))
    assert len(groups) == 40
    assert all(len({source.name.split()[0] for source in group}) == 1 for group in groups)


def test_awkward_names_stay_apart(tmp_path):
    names = ["a/b", "a-b", "A b", "=1+1", "敦煌", "x" * 240, "%"]
    for seed, name in enumerate(names):
        write_image(tmp_path / "in" / f"{name}.png", picture(seed))
    dataset = synth.write_murals(tmp_path / "in", tmp_path / "out", WHOLE, workers=ONE)
    assert len({row.name.casefold() for row in dataset.rows}) == 4 * len(names)
    for row in dataset.rows:
        assert np.array_equal(read_image(dataset.path(row, "truth")), picture(names.index(row.source)))


NESTED = ("{0}/{0}_GT", "{0}/{0}_mask", "{0}/{0}_masked")
FLAT = ("{0}_gt", "{0}", "{0}")


def challenge(root, layout, test_truths):
    for part, numbers in (("train", (1, 2, 3, 4)), ("test", (501, 502))):
        truths, holes, images = (root / folder.format(part) for folder in layout)
        for number in numbers:
            hole = masks.make("boxes", (50, 70), number)
            if part == "train" or test_truths:
                write_image(truths / f"{number:03d}.jpg", picture(number))
            write_image(holes / f"{number:03d}_mask.jpg", ~hole)
            write_image(images / f"{number:03d}_masked.jpg", picture(number) * ~hole[..., None])
    return root


@pytest.mark.parametrize("layout", [NESTED, FLAT])
@pytest.mark.parametrize("test_truths", [True, False])
def test_only_the_challenge_sets_truths_are_murals(tmp_path, layout, test_truths):
    root = challenge(tmp_path / "in", layout, test_truths)
    dataset = synth.write_murals(root, tmp_path / "out", WHOLE, workers=ONE)
    expected = {"train/001", "train/002", "train/003", "train/004", *(("test/501", "test/502") * test_truths)}
    assert {row.source for row in dataset.rows} == expected
    for row in dataset.rows:
        part, name = row.source.split("/")
        truth = read_image(root / layout[0].format(part) / f"{name}.jpg")
        assert np.array_equal(read_image(dataset.path(row, "truth")), truth)
    own = open_samples(root)
    assert [sample.truth is not None for sample in own.samples] == [test_truths] * 2
    assert np.array_equal(read_mask(own.samples[0].mask, own.hole), masks.make("boxes", (50, 70), 501))
    for wrong in (root / "train", tmp_path):
        with pytest.raises(LacunarError, match=r"challenge set, not a mural"):
            find_pictures(wrong)


def test_the_command_previews_then_builds_in_one_folder(lacunar, pictures, tmp_path):
    out, config = tmp_path / "out", tmp_path / "small.toml"
    config.write_text('crop = 48\n[masks]\nkinds = ["flaking"]\n')
    command = ["synth", "murals", pictures, out, "--config", config, "--split", "3/1/1", "--jobs", 1]
    assert lacunar(*command, "--preview", "--seed", 5).exit_code == 0
    assert "18 samples" in lacunar(*command, "--coverage", "25", "--preview").stderr
    preview = files(out)
    assert list(preview) == ["contact-sheet.png"]

    run = lacunar(*command, "--coverage", "25")
    assert run.stdout.splitlines()[1].split() == ["train", "12", "3"]
    assert preview.items() < files(out).items()
    with (out / "samples.csv").open() as table:
        assert {(row["group"], row["coverage"]) for row in csv.DictReader(table)} == {("flaking", "0.25")}

    assert lacunar(*command, "--preview", "--overwrite").exit_code == 2
    assert len(open_dataset(out).rows) == 18


def test_all_bad_pictures_are_reported_before_any_output(lacunar, pictures, tmp_path):
    (pictures / "1.png").write_bytes((pictures / "1.png").read_bytes()[:300])
    (pictures / "empty.jpg").touch()
    run = lacunar("synth", "murals", pictures, tmp_path / "out", "--jobs", 1)
    assert run.exit_code == 2
    assert "1.png is truncated" in run.stderr
    assert "empty.jpg is empty" in run.stderr
    assert not (tmp_path / "out").exists()


def test_impossible_requests_are_explained(pictures, tmp_path, monkeypatch):
    out = tmp_path / "out"
    for arguments, message in [
        ((pictures, out), "at least 256 x 256"),
        ((pictures, pictures / "out", SMALL), "overlaps"),
        ((tmp_path / "nowhere", out), "not a folder"),
        ((fill(tmp_path / "two", 2), out, SMALL), "too few for 3 splits"),
    ]:
        with pytest.raises(LacunarError, match=message):
            synth.write_murals(*arguments, workers=ONE)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    with pytest.raises(LacunarError, match="needs about"):
        synth.write_murals(pictures, out, SMALL, workers=ONE)
    assert not list(out.glob("*/*/*.png"))
