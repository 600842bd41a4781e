import numpy as np
import PIL.Image
import pytest
from skimage.metrics import peak_signal_noise_ratio

from lacunar import metrics
from lacunar.benchmarks.cases import Case
from lacunar.benchmarks.reproduce.dunhuang.plots import advantage
from lacunar.core.dataset import open_dataset
from lacunar.core.images import read_image, write_image

LAYOUTS = {"nested": ("train/train_GT", "train/train_mask"), "flat": ("train_gt", "train")}
TINY = "width = 0.0625, blocks = 1, patch = 64, batch = 2, steps = 3, validation_patches = 2"
# The paper's plan, but for tiny networks and a few steps.
SMALL = f"""
[murals]
crop = 192
[colour_gan]
changes = {{ {TINY}, prior_patches = 4 }}
[edgeconnect]
changes = {{ {TINY} }}
"""


@pytest.fixture
def challenge(tmp_path, mural):
    def write(layout, count):
        truths, masks = (tmp_path / "challenge" / folder for folder in LAYOUTS[layout])
        for number in range(1, count + 1):
            for path, pixels in (
                (truths / f"{number:03d}.jpg", mural(number, (192, 200))),
                (masks / f"{number:03d}_mask.jpg", np.full((192, 200), 255, np.uint8)),
            ):
                path.parent.mkdir(parents=True, exist_ok=True)
                PIL.Image.fromarray(pixels).save(path)
        return tmp_path / "challenge"

    return write


@pytest.fixture
def paper_run(tmp_path, lacunar, monkeypatch):
    monkeypatch.setattr("lacunar.models.training.loop.write_curves", lambda *arguments: None)
    (tmp_path / "plan.toml").write_text(SMALL)
    options = "--budget", "paper", "--config", tmp_path / "plan.toml", "--jobs", 1
    return lambda data, *more: lacunar("reproduce", "dunhuang", tmp_path / "out", "--data", data, *options, *more)


def test_the_paper_plan_fills_every_cell(paper_run, challenge, supply, tmp_path, cells):
    supply("vgg19", "alexnet")
    run, out = paper_run(challenge("nested", 3)), tmp_path / "out"
    assert run.exit_code == 0, run.stderr
    found = cells(out)
    assert all(cell["value"] for cell in found("Table 1") + found("Figure 13") + found("Figure 14"))
    assert (len(found("Figure 13")), len(found("Figure 14"))) == (4 * 2 * 3, 4 * 2 * 3 * 5)
    assert sum(bool(cell["published"]) for cell in found("Table 1")) == 4 * 2 * 5

    dataset = open_dataset(out / "data")
    rows = [row for row in dataset.split("test") if row.group == "rw-mat"]
    for method, published in (("colour-gan", "29.81"), ("edgeconnect", "30.04")):
        pairs = [
            (read_image(dataset.path(r, "truth")), read_image(out / "restored" / method / f"{r.name}.png"))
            for r in rows
        ]
        [cell] = found("Table 1", mask="rw-mat", method=method, column="PSNR")
        wanted = np.mean([peak_signal_noise_ratio(*pair) for pair in pairs])
        assert (float(cell["value"]), cell["published"]) == (pytest.approx(wanted), published)
        [cell] = found("Figure 14: CNN PSNR", mask="rw-mat", method=method, column="conv3")
        assert float(cell["value"]) == pytest.approx(np.mean([metrics.cnn_psnr(*pair).layers[2] for pair in pairs]))
    [cell] = found("Table 1", mask="rw-mat", method="colour-gan", column="Hole, %")
    assert float(cell["value"]) == pytest.approx(100 * np.mean([row.coverage for row in rows]), abs=1e-3)

    means = [float(cell["value"]) for cell in found("Table 1", method="colour-gan", column="SSIM")]
    ranges = found("Table 2", method="colour-gan")
    assert [float(cell["value"]) for cell in (*ranges[:2], *ranges[4:])] == [4, 8, min(means), max(means)]
    cited = found("Table 2", method="Wang et al. [23]")
    assert [(cell["value"], cell["published"]) for cell in cited[2:4]] == [("", "21.23"), ("", "33.12")]
    assert [int(path.stem[-2:]) for path in sorted(out.glob("figures/*"))] == [4, 5, 6, 7, 11, 12, 13, 14]
    assert "width 0.0625 (1)" in (out / "report" / "tables.md").read_text()


def test_without_pretrained_networks_the_rest_is_still_made(paper_run, challenge, tmp_path, cells):
    run = paper_run(challenge("flat", 3))
    assert run.exit_code == 0, run.stderr
    found = cells(tmp_path / "out")
    [cell] = found("Table 1", mask="rw", method="edgeconnect", column="PSNR")
    assert (cell["value"], cell["published"]) == ("", "26.86")
    assert "lacunar weights fetch vgg19" in cell["absent"]
    assert all("lacunar weights fetch alexnet" in cell["absent"] for cell in found("Figure 13"))
    assert all(cell["value"] for cell in found("Table 1", method="biharmonic"))


def test_a_budget_takes_only_as_many_pictures_as_it_can_test(lacunar, mural, tmp_path):
    for number in range(40):
        write_image(tmp_path / "in" / f"{number}.png", mural(number))
    (tmp_path / "plan.toml").write_text("test_megapixels = 3.2")  # six pictures under eight masks
    options = "--data", tmp_path / "in", "--split", "60/10/30", "--config", tmp_path / "plan.toml", "--budget", "cpu"
    assert "Mask 12/2/6 of the 40" in lacunar("reproduce", "dunhuang", tmp_path / "out", *options, "--plan").stderr


@pytest.mark.parametrize(
    ("count", "more", "message"), [(2, [], "three or more"), (3, ["--split", "9/0/1"], "may be 0")]
)
def test_too_little_to_split_stops(paper_run, challenge, tmp_path, count, more, message):
    run = paper_run(challenge("flat", count), *more)
    assert (run.exit_code, message in run.stderr) == (2, True), run.stderr
    assert not (tmp_path / "out").exists()


def test_the_difference_map_is_positive_where_the_colour_balanced_gan_is_better(mural, tmp_path):
    pictures = {name: mural(0) for name in ("truth", "colour-gan", "edgeconnect")}
    pictures["edgeconnect"][:64] = pictures["colour-gan"][-64:] = 255
    paths = {name: tmp_path / f"{name}.png" for name in pictures}
    for name, pixels in pictures.items():
        write_image(paths[name], pixels)
    gaps = advantage(Case("a", "", "a", paths.pop("truth"), paths))
    assert gaps[:32].mean() > 10 and gaps[-32:].mean() < -10


@pytest.mark.smoke
def test_smoke(lacunar, mural, tmp_path, cells):
    for number in range(8):
        write_image(tmp_path / "in" / f"{number}.png", mural(number))
    run = lacunar(
        "reproduce", "dunhuang", tmp_path / "out", "--data", tmp_path / "in", "--budget", "smoke", "--jobs", 1
    )
    assert run.exit_code == 0, run.stderr
    found = cells(tmp_path / "out")
    assert all(cell["table"].startswith("Smoke run, meaningless for quality") for cell in found(""))
    assert all(cell["value"] for cell in found("Table 1"))
