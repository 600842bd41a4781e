import shutil

import numpy as np
import PIL.Image
import pytest
import tifffile
from PIL import ImageCms
from skimage import data

from lacunar import masks, metrics, models, synth
from lacunar.core.images import read_header, read_image, write_image
from lacunar.core.mask_files import read_mask

PICTURE = np.ascontiguousarray(data.astronaut()[60:124, 180:276])
MASK = masks.random_walk(PICTURE.shape[:2], coverage=0.2, rng=0)


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a [1]", "cave/ბ.v2"):
        write_image(tmp_path / "in" / f"{name}.png", PICTURE)
        write_image(tmp_path / "masks" / f"{name}_mask.png", MASK)
    write_image(tmp_path / "mask.png", MASK)


def visible(folder):
    return sorted(
        p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file() and ".lacunar" not in p.parts
    )


def test_a_folder_keeps_its_names_and_the_review_goes_beside_it(lacunar, tmp_path):
    run = lacunar("inpaint", "in", "out", "--mask", "masks", "--jobs", 1)
    assert run.exit_code == 0 and "with mural" in run.stdout
    assert visible(tmp_path / "out") == ["a [1].png", "cave/ბ.v2.png"]
    result = read_image(tmp_path / "out/a [1].png")
    assert np.array_equal(result, models.load("mural")(PICTURE, MASK))
    assert np.array_equal((read_image(tmp_path / "out-review/overlay/a [1].png") != result).any(2), MASK)
    unsure = read_image(tmp_path / "out-review/uncertainty/a [1].png")
    assert unsure[MASK].min() > 0 == unsure[~MASK].max()


def test_sixteen_bits_profile_and_resolution_are_kept(lacunar, tmp_path):
    deep = PICTURE * np.uint16(256) + np.uint16(77)
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    tifffile.imwrite("folio.tif", deep, iccprofile=profile, resolution=(600, 600), resolutionunit="inch")
    assert lacunar("inpaint", "folio.tif", "out", "--mask", "mask.png", "--model", "biharmonic").exit_code == 0
    result, header = read_image(tmp_path / "out/folio.png"), read_header(tmp_path / "out/folio.png")
    assert result.dtype == np.uint16 and np.array_equal(result[~MASK], deep[~MASK])
    assert header.icc == profile and header.dpi == pytest.approx((600, 600), abs=0.1)


def test_a_turned_photograph_is_restored_as_shown(lacunar, tmp_path):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    PIL.Image.fromarray(np.rot90(PICTURE)).save("turned.png", exif=exif)
    lacunar("inpaint", "turned.png", "out", "--mask", "mask.png", "--model", "flat")
    assert np.array_equal(read_image(tmp_path / "out/turned.png")[~MASK], PICTURE[~MASK])


def test_black_holes_need_the_flag_and_then_give_the_same(lacunar, tmp_path):
    write_image(tmp_path / "black.png", ~MASK)
    command = ("inpaint", "in", "out", "--mask", "black.png", "--model", "telea", "--jobs", 1)
    assert "--hole black" in lacunar(*command).stderr
    assert lacunar(*command, "--hole", "black").exit_code == 0
    assert np.array_equal(read_image(tmp_path / "out/a [1].png"), models.load("telea")(PICTURE, MASK))


def test_an_empty_mask_copies_the_image(lacunar, tmp_path):
    write_image(tmp_path / "mask.png", np.zeros_like(MASK))
    lacunar("inpaint", "in/a [1].png", "out", "--mask", "mask.png")
    assert np.array_equal(read_image(tmp_path / "out/a [1].png"), PICTURE)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "--mask auto"),
        (("--mask", "full.png", "--hole", "white"), "covers everything"),
        (("--mask", "small.png"), "96 x 60"),
        (("--mask", "nowhere"), "does not exist"),
        (("--mask", "mask.png", "--model", "murel"), "nearest is 'mural'"),
        (("--mask", "mask.png", "--model", "flat", "--weights", "mask.png"), "has no weights"),
        (("--mask", "mask.png", "--model", "mural", "--weights", "mask.png"), "not a whole weight file"),
        (("--mask", "mask.png", "--weights", "mask.png"), "--model"),
        (("--mask", "mask.png", "--tiling", "blended"), "nearest is 'blend'"),
        (("--mask", "mask.png", "--device", "cuda:9"), "CUDA"),
    ],
)
def test_bad_input_stops_before_anything_is_written(lacunar, tmp_path, arguments, message):
    write_image(tmp_path / "full.png", np.ones_like(MASK))
    write_image(tmp_path / "small.png", MASK[:60])
    run = lacunar("inpaint", "in", "out", *arguments)
    assert run.exit_code == 2 and message in run.stderr and not run.stdout
    assert not list(tmp_path.glob("out*"))


def test_all_bad_files_are_named_at_once(lacunar, tmp_path):
    (tmp_path / "in/empty.png").touch()
    (tmp_path / "in/cut.png").write_bytes((tmp_path / "in/a [1].png").read_bytes()[:2000])
    message = lacunar("inpaint", "in", "out", "--mask", "mask.png").stderr
    assert "empty.png is empty" in message and "cut.png is truncated" in message


def test_resuming_leaves_finished_files_and_refuses_changed_inputs(lacunar, tmp_path):
    command = ("inpaint", "in", "out", "--mask", "masks", "--model", "flat", "--jobs", 1)
    lacunar(*command)
    kept, lost = tmp_path / "out/a [1].png", tmp_path / "out/cave/ბ.v2.png"
    stamp, whole = kept.stat().st_mtime_ns, lost.read_bytes()
    lost.unlink()
    assert lacunar(*command).exit_code == 0
    assert (kept.stat().st_mtime_ns, lost.read_bytes()) == (stamp, whole)
    write_image(tmp_path / "in/a [1].png", 255 - PICTURE)
    assert "images changed" in lacunar(*command).stderr
    assert lacunar(*command, "--overwrite").exit_code == 0
    assert np.array_equal(read_image(kept)[~MASK], 255 - PICTURE[~MASK])
    assert "overlaps" in lacunar("inpaint", "in", "in", "--mask", "masks", "--overwrite").stderr


@pytest.fixture
def page(tmp_path):
    made = synth.palimpsest(seed=3, size=(480, 400))
    write_image(tmp_path / "folio.png", made.image)
    return made


def test_a_page_is_restored_without_a_mask(lacunar, tmp_path, page):
    assert "with undertext" in lacunar("inpaint", "folio.png", "out", "--mask", "auto").stdout
    assert read_mask(tmp_path / "out-review/mask/folio.png")[page.overtext].mean() > 0.97
    before = metrics.psnr(page.truth, page.image, mask=page.mask)
    assert metrics.psnr(page.truth, read_image(tmp_path / "out/folio.png"), mask=page.mask) > before + 10


def test_a_corrected_mask_is_used_and_never_discarded(lacunar, tmp_path, page):
    command = ("inpaint", "folio.png", "out", "--mask", "auto")
    lacunar(*command)
    saved = tmp_path / "out-review/mask/folio.png"
    corrected = read_mask(saved)
    corrected[:200] = False
    write_image(saved, corrected)
    for again in (command, (*command, "--overwrite"), (*command[:-1], saved.parent, "--overwrite")):
        assert "with undertext" in lacunar(*again).stdout
        assert np.array_equal(read_mask(saved), corrected)
        assert np.array_equal(read_image(tmp_path / "out/folio.png")[:200], page.image[:200])
    shutil.rmtree(tmp_path / "out")
    write_image(tmp_path / "folio.png", page.image[::-1])
    assert "another version" in lacunar(*command, "--overwrite").stderr


def test_a_users_mask_in_one_of_our_folders_is_not_taken_for_ours(lacunar, tmp_path):
    lacunar("inpaint", "in", "first", "--mask", "masks", "--model", "flat", "--jobs", 1)
    write_image(tmp_path / "first/mine/black.png", ~MASK)
    assert "--hole black" in lacunar("inpaint", "in", "out", "--mask", "first/mine/black.png").stderr
