import numpy as np
import pytest
from PIL import Image

from lacunar.masks import KINDS


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.glob("*/*.png")}


def test_files_and_table(lacunar, tmp_path):
    run = lacunar(
        "masks", tmp_path, "-n", 6, "--size", "80x48", "--kinds", "rw,boxes", "--coverage", "20:30", "--jobs", 1
    )
    assert run.exit_code == 0
    assert sorted(files(tmp_path)) == [f"{kind}/000{index}.png" for kind in ("boxes", "rw") for index in range(6)]
    for path in tmp_path.glob("*/*.png"):
        pixels = np.array(Image.open(path))
        assert pixels.shape == (48, 80)
        assert set(np.unique(pixels)) == {0, 255}
        assert 0.2 <= np.mean(pixels == 255) <= 0.3
    assert run.stdout.splitlines()[1].split()[:3] == ["rw", "6", "25.00"]


def test_count_and_jobs_change_no_pixel(lacunar, tmp_path):
    options = ["--size", "64x64", "--kinds", ",".join(KINDS)]
    lacunar("masks", tmp_path / "few", "-n", 3, "--jobs", 1, *options)
    lacunar("masks", tmp_path / "many", "-n", 8, "--jobs", 2, *options)
    assert len(files(tmp_path / "few")) == 3 * len(KINDS)
    assert files(tmp_path / "few").items() < files(tmp_path / "many").items()


def test_a_run_resumes_and_refuses_other_settings(lacunar, tmp_path):
    command = ["masks", tmp_path, "-n", 4, "--size", "32x32", "--jobs", 1]
    first = lacunar(*command)
    whole, kept = files(tmp_path), (tmp_path / "rw/0001.png").stat().st_ino
    (tmp_path / "rw-sk/0001.png").unlink()
    assert lacunar(*command).stdout == first.stdout
    assert (tmp_path / "rw/0001.png").stat().st_ino == kept
    assert lacunar(*command, "--seed", 1).exit_code == 2
    assert files(tmp_path) == whole
    assert lacunar(*command, "--seed", 1, "--overwrite").exit_code == 0
    assert files(tmp_path) != whole


@pytest.mark.parametrize(
    "options", [("-n", 0), ("--size", "1x1"), ("--kinds", "rw,rw"), ("--kinds", "walk"), ("--coverage", "9:3")]
)
def test_bad_options_write_nothing(lacunar, tmp_path, options):
    run = lacunar("masks", tmp_path / "out", *options)
    assert run.exit_code == 2
    assert not (tmp_path / "out").exists()


def test_help_names_every_kind(lacunar):
    text = "".join(lacunar("masks", "--help").stdout.split())
    assert all(kind in text for kind in KINDS)
