import importlib
import shutil
import statistics

import numpy as np
import pytest
import safetensors.torch
import torch
from skimage.color import rgb2gray
from skimage.metrics import structural_similarity

from lacunar import metrics, models
from lacunar.benchmarks.reproduce.run import Options, Run
from lacunar.benchmarks.reproduce.sgp.real_set import open_real_set
from lacunar.core.errors import LacunarError
from lacunar.core.images import read_image, write_image
from lacunar.core.mask_files import read_mask
from lacunar.core.weights import WEIGHTS
from lacunar.models.mat.generator import Generator
from lacunar.models.mat.shape import Shape

# The paper's plan, but for fewer pages and smaller batches.
SMALL = "pages = [1, 1, 3]\n[fine_tuning]\nchanges = { batch = 1, validation_patches = 1, rate = 0.01 }"
SHORT = "epochs = 1\ntested_epoch = 1\n"


def stand_in_mat(path, seed):
    torch.manual_seed(seed)
    tensors = {name: value.clone() for name, value in Generator(Shape(128, 1 / 64)).state_dict().items()}
    (safetensors.torch.save_file if path.suffix == ".safetensors" else torch.save)(tensors, path)
    return path


@pytest.fixture
def paper_run(tmp_path, sgp_folders, lacunar, monkeypatch):
    fid = importlib.import_module("lacunar.metrics.fid")
    monkeypatch.setattr(fid, "PATCH", 64)
    monkeypatch.setattr(fid, "STRIDE", 32)
    monkeypatch.setattr("lacunar.models.training.loop.write_curves", lambda *arguments: None)
    data = sgp_folders()

    def run(*more, config=SMALL):
        (tmp_path / "plan.toml").write_text(config)
        options = "--budget", "paper", "--data", data, "--config", tmp_path / "plan.toml", "--jobs", 1
        return lacunar("reproduce", "sgp", tmp_path / "out", *options, *more)

    return run


def ssim(truth, output):
    return structural_similarity(rgb2gray(truth), rgb2gray(output), data_range=1)


def test_the_paper_plan_fills_every_cell(paper_run, supply, weights_folder, tmp_path, cells):
    supply("fid-inception", "vgg19")
    stand_in_mat(weights_folder / WEIGHTS["mat"].file, 0)
    files = {"celeba-hq": "c.pth", "ffhq": "f.safetensors", "places365": "p.pth"}
    given = [f"--weights={n}={stand_in_mat(tmp_path / file, seed)}" for seed, (n, file) in enumerate(files.items(), 1)]
    data, out = tmp_path / "sgp", tmp_path / "out"
    run = paper_run(*given, "--real", data / "b" / "b2_0005.png", "--mask", data / "c" / "c2_0005.png", "--hole=white")
    assert run.exit_code == 0, run.stderr
    assert run.stderr.index("About ") < run.stderr.index("Done in")

    found = cells(out)
    assert all(cell["value"] and not cell["absent"] for cell in found("Table"))
    # Every figure of the paper's four tables, with each "before" once in a table.
    assert [sum(bool(cell["published"]) for cell in found(f"Table {n}")) for n in (1, 2, 3, 4)] == [30, 24, 24, 4]
    assert len(found("Table 2", column="SSIM 0920")) == 1 + 1 + 10

    truth, image = (read_image(data / part / f"{part}2_0930.png") for part in "ab")
    mask, trained = read_mask(data / "c" / "c2_0930.png"), out / "trained" / "mat-places365-tuned"
    checks = [
        ("Table 1", "mat-ffhq", tmp_path / "f.safetensors", "0.709"),
        ("Table 2", "mat-places365", tmp_path / "p.pth", "0.761"),
        ("Table 2", "mat-epoch-3", trained / "epoch-003.safetensors", "0.766"),
    ]
    for table, method, weights, published in checks:
        restored = models.load("mat", weights, tiling=models.Tiling("plain"))(image, mask)
        [cell] = found(table, method=method, column="SSIM 0930")
        assert (float(cell["value"]), cell["published"]) == (pytest.approx(ssim(truth, restored), abs=1e-5), published)
    [cell] = found("Table 3", method="mat-epoch-3", column="FID 0930")
    wanted = metrics.fid(metrics.page_patches(truth), metrics.page_patches(restored))
    assert (float(cell["value"]), cell["published"]) == (pytest.approx(wanted), "145")
    fourth = [float(cell["value"]) for cell in found("Table 2", method="mat-epoch-4")]
    [cell] = found("Table 4", method="mat-epoch-4", column="SSIM")
    assert (float(cell["value"]), float(cell["sd"])) == pytest.approx((np.mean(fourth), statistics.stdev(fourth)))

    assert [path.stem for path in sorted(out.glob("figures/*"))] == [f"figure-0{n}" for n in (2, 3, 4, 5)]
    assert (out / "real" / "mat-epoch-4" / "b2_0005.png").exists()
    notes = (out / "report" / "tables.md").read_text()
    assert "rate 0.01 (0.0001)" in notes
    assert "which these are not" not in notes


def test_absent_cells_say_what_they_need_and_a_second_run_redoes_only_what_changed(paper_run, supply, tmp_path, cells):
    out, config = tmp_path / "out", SHORT + SMALL
    supply("imagenet-inception")
    assert paper_run(config=config).exit_code == 0
    found = cells(out)
    [cell] = found("Table 1", method="mat-places365", column="SSIM 0920")
    assert (cell["value"], cell["published"]) == ("", "0.816")
    assert "--weights NAME=FILE" in cell["absent"]
    [cell] = found("Table 4", method="unrestored", column="FID")
    assert (cell["value"], cell["published"]) == ("", "293.43 ± 26.58")
    assert "lacunar weights fetch fid-inception" in cell["absent"]
    [cell] = found("Table 4", method="unrestored", column="fd-imagenet")
    assert cell["value"] and not cell["published"]

    def written():
        kept = (path for part in ("data", "trained", "restored") for path in (out / part).rglob("*.*"))
        kept = (path for path in kept if path.parent.name != "data")  # its manifest is written anew
        return {path: path.stat().st_mtime_ns for path in kept if ".lacunar" not in path.parts}

    supply("vgg19")
    given = [f"--weights={name}={stand_in_mat(tmp_path / f'{name}.pth', 1)}" for name in ("ffhq", "places365")]
    assert paper_run(*given, config=config).exit_code == 0
    before, first = written(), cells(out)("Table 1", method="mat-ffhq", column="SSIM 0920")
    stand_in_mat(tmp_path / "ffhq.pth", 2)
    assert paper_run(*given, config=config).exit_code == 0
    assert {path.parent.name for path, time in written().items() if before[path] != time} == {"mat-ffhq"}
    assert cells(out)("Table 1", method="mat-ffhq", column="SSIM 0920")[0]["value"] != first[0]["value"]

    # Training is never thrown away unasked.
    before, config = written(), config.replace("0.01", "0.02")
    run = paper_run(*given, config=config)
    assert run.exit_code == 2
    assert "rate was 0.01, now 0.02" in run.stderr
    assert written() == before
    assert paper_run(*given, "--overwrite", config=config).exit_code == 0
    redone = {path.parent.name for path, time in written().items() if before[path] != time}
    assert redone == {"mat-places365-tuned", "samples", "mat-epoch-1"}


def test_a_failed_download_leaves_only_its_own_cells_out(tmp_path, monkeypatch):
    def unreachable(url, folder):
        raise OSError("no route")

    monkeypatch.delenv("LACUNAR_OFFLINE")
    monkeypatch.setattr("lacunar.core.weights._transfer", unreachable)
    run = Run("sgp", tmp_path / "out", Options("cpu"))
    assert not run.can_score("fid:page", "fid-inception", [(700, 700)])
    assert WEIGHTS["fid-inception"].url in run.results.cell("telea", "fid:page").absent


def test_the_plan_alone_writes_nothing_and_has_the_papers_sizes(lacunar, tmp_path, monkeypatch):
    monkeypatch.delenv("LACUNAR_OFFLINE")
    monkeypatch.setattr("lacunar.core.weights._download", lambda *arguments: pytest.fail("--plan downloads nothing"))
    run = lacunar("reproduce", "sgp", tmp_path / "out", "--budget", "paper", "--plan")
    assert run.exit_code == 0, run.stderr
    assert "Generate 800/100/100 pages" in run.stderr
    assert f"{10 * 50_400 // 4:,} steps of 4 patches of 512 px" in run.stderr
    assert not run.stdout and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--budget", "gpu"], "nearest is 'cpu'"),
        (["--weights", "places365"], "NAME=FILE"),
        (["--weights", "places356=x.pth"], "nearest is 'places365'"),
        (["--weights", "ffhq=x.pth"], "x.pth does not exist"),
        (["--real", "."], "--real needs --mask"),
        (["--data", "nowhere"], "nowhere is not a folder"),
    ],
)
def test_bad_options_stop_before_any_work(lacunar, tmp_path, options, message):
    run = lacunar("reproduce", "sgp", tmp_path / "out", *options)
    assert (run.exit_code, message in run.stderr) == (2, True), run.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("hole", ["white", "black"])
def test_the_three_folders_are_told_apart_by_their_pixels(sgp_folders, hole):
    data = sgp_folders([10, 9, 2], hole)
    for given in ([data], [data / name for name in "cab"]):
        found = open_real_set(given)
        assert [page.name for page in found.pages] == ["0002", "0009", "0010"]
        assert ([path.parent.name for path in found.pages[0][1:]], found.hole) == (["b", "c", "a"], hole)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: (data / "c" / "c2_0002.png").unlink(), "has no page 0002"),
        (lambda data: shutil.copy(data / "a" / "a2_0002.png", data / "a" / "2.png"), "same page number"),
        (lambda data: shutil.copy(data / "a" / "a2_0002.png", data / "a" / "a2_0001.png"), "files are of one page"),
        (lambda data: write_image(data / "c" / "c2_0001.png", np.eye(9, dtype=bool)), "differ in size"),
        (lambda data: (data / "b").rename(data / "truth"), "looks like the image"),
        (lambda data: shutil.rmtree(data / "a"), "gives 2 folders"),
    ],
)
def test_a_faulty_copy_of_the_set_stops(sgp_folders, spoil, message):
    data = sgp_folders([1, 2, 3])
    spoil(data)
    with pytest.raises(LacunarError, match=message):
        open_real_set([data])


@pytest.mark.smoke
def test_smoke(lacunar, tmp_path, cells):
    run = lacunar("reproduce", "sgp", tmp_path / "out", "--budget", "smoke", "--jobs", 1)
    assert run.exit_code == 0, run.stderr
    found = cells(tmp_path / "out")
    assert all(cell["table"].startswith("Smoke run, meaningless for quality") for cell in found(""))
    assert all(cell["value"] for cell in found("Table 2") + found("inside the hole", column="ink-f1"))
    assert "which these are not" in run.stdout
    assert lacunar("reproduce", "sgp", tmp_path / "out", "--budget", "smoke", "--jobs", 1).stdout == run.stdout
    assert "budget was smoke, now cpu" in lacunar("reproduce", "sgp", tmp_path / "out", "--budget", "cpu").stderr
