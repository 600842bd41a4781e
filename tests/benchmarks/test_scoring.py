import json
import math
import shutil
import tracemalloc
from dataclasses import dataclass

import numpy as np
import pytest
from PIL import Image
from scipy import stats
from skimage.color import deltaE_ciede2000, rgb2lab
from skimage.metrics import peak_signal_noise_ratio

from lacunar import metrics, models
from lacunar.benchmarks import read_scores, score
from lacunar.benchmarks.formats import FORMATS
from lacunar.core import LacunarError
from lacunar.core.parallel import Workers
from lacunar.metrics.metric import Metric
from lacunar.metrics.table import METRICS

ONE = Workers(1)


def test_real_murals_agree_with_scikit_image(real_data, lacunar, tmp_path):
    root = real_data / "dunhuang"
    run = lacunar(
        "score", root / "truth", root / "third-party", "--mask", root / "mask", "--scores", tmp_path / "s.csv"
    )
    values = {(r.image, r.metric, r.region): r.value for r in read_scores(tmp_path / "s.csv")}
    assert len(values) == 70 * 4 * 2
    for name in ("00", "33", "69"):
        truth, output, mask = (np.array(Image.open(root / f / f"{name}.png")) for f in ("truth", "third-party", "mask"))
        assert values[name, "psnr", "image"] == pytest.approx(peak_signal_noise_ratio(truth, output))
        expected = deltaE_ciede2000(rgb2lab(truth), rgb2lab(output))[mask > 0].mean()
        assert values[name, "ciede2000", "hole"] == pytest.approx(expected, abs=1e-4)
    assert "third-party 99.3 %" in " ".join(run.stdout.split())


def test_a_data_set_gives_groups_sources_the_unrestored_row_and_baselines(study):
    scores = score(study.dataset().truth, {"mine": study.out}, baselines=True, workers=ONE)
    assert scores.methods == ["unrestored", "flat", "telea", "navier-stokes", "biharmonic", "mine"]
    truth, _, hole = study.pixels(0)
    for method, output in (
        ("unrestored", np.where(hole[..., None], 255, truth)),
        ("telea", models.load("telea")(truth, hole)),
    ):
        expected = peak_signal_noise_ratio(truth[hole], output[hole].astype(np.uint8))
        assert scores.values(method, "psnr", "hole")["s0-thin"] == pytest.approx(expected)
    wide = [peak_signal_noise_ratio(*study.pixels(seed)[:2]) for seed in (1, 3, 5, 7)]
    cell = scores.cell("mine", "psnr", group="wide")
    assert (cell.value, cell.sd, cell.count) == pytest.approx((np.mean(wide), stats.tstd(wide), 4))
    assert "8 images from 4 sources" in " ".join(str(scores).split())
    assert [row.labels[0] for row in scores.tables()[0].rows] == ["thin"] * 6 + ["wide"] * 6 + ["all"] * 6


def test_paired_tests_are_by_source_and_corrected(study):
    scores = score(study.dataset().truth, study.out, metrics="psnr", baselines=["flat"], workers=ONE)
    table = scores.tables()[-1]
    assert [row.labels for row in table.rows] == [("out", "unrestored"), ("out", "flat")]

    def by_source(method, region):
        return np.reshape(list(scores.values(method, "psnr", region).values()), (4, 2)).mean(1)

    tests = [(other, region) for other in ("unrestored", "flat") for region in ("image", "hole")]
    raw = [stats.ttest_rel(by_source("out", region), by_source(other, region)).pvalue for other, region in tests]
    assert min(cell.p for row in table.rows for cell in row.cells) == pytest.approx(4 * min(raw))
    assert table.rows[1].cells[0].value == pytest.approx(scores.mean("out", "psnr") - scores.mean("flat", "psnr"))


def test_rows_by_coverage_band(study):
    study.add(*"abcdefghijkl")
    scores = score(study.truth, study.out, mask=study.mask, metrics="psnr", workers=ONE)
    rows = scores.tables("coverage")[0].rows
    assert [(row.labels[0], row.cells[0].value) for row in rows] == [("10–20 %", 10), ("20–30 %", 2), ("all", 12)]
    expected = np.mean([peak_signal_noise_ratio(*study.pixels(seed)[:2]) for seed in (10, 11)])
    assert rows[1].cells[1].value == pytest.approx(expected)


@pytest.mark.parametrize("format", FORMATS)
def test_infinite_psnrs_are_left_out_and_every_format_says_so(study, format):
    shutil.copy(study.add("a", "b", "c").truth / "a.png", study.out)
    printed = study.printed("--format", format, study.truth)
    assert all(words in printed for words in ("n = 2, 1 inf.", "3 inf.", "left out of a mean", "preset=wang"))
    scores = score(study.truth, [study.out, study.truth], workers=ONE)
    assert scores.mean("out", "psnr") == pytest.approx(np.mean([scores.values("out", "psnr")[name] for name in "bc"]))
    assert scores.mean("truth", "psnr") == math.inf


def test_metrics_keep_the_name_as_typed_and_carry_their_settings(study):
    records = study.add("a").records("--metrics", "SSIM:matlab,scielab:40")
    truth, output, _ = study.pixels()
    assert [(r.metric, r.settings) for r in records] == [
        ("SSIM:matlab", "preset=matlab"),
        ("scielab:40", "samples-per-degree=40"),
    ]
    assert records[0].value == metrics.ssim(truth, output, preset="matlab")


@dataclass(frozen=True)
class MeanColourGap(Metric):
    """A score of a whole set that needs no network."""

    per_set = True

    def features(self, pair):
        return pair.truth.image.mean((0, 1), np.float32), pair.output.mean((0, 1), np.float32)

    def compare(self, truth_rows, output_rows):
        return np.abs(truth_rows.mean(0) - output_rows.mean(0)).sum()


def test_a_score_of_a_whole_set_is_made_for_each_group_and_for_all(study, monkeypatch):
    monkeypatch.setitem(METRICS, "gap", MeanColourGap)
    study.add("x/1", "x/2", "y/1")
    records = study.records("--metrics", "gap", "--mask", study.mask, "--report", study.root / "report")
    gaps = [np.mean(np.subtract(*study.pixels(seed)[:2], dtype=float), (0, 1)) for seed in range(3)]
    expected = {"x": np.abs(np.mean(gaps[:2], 0)).sum(), "": np.abs(np.mean(gaps, 0)).sum()}
    assert {r.group: r.value for r in records} == pytest.approx(expected, abs=1e-3)
    assert {r.image for r in records} == {""}
    (table,) = json.loads(study.printed("--metrics", "gap", "--format", "json"))["tables"]
    values = [row["cells"][1]["value"] for row in table["rows"]]
    assert values == [pytest.approx(expected["x"], abs=1e-3), None, pytest.approx(expected[""], abs=1e-3)]
    with pytest.raises(LacunarError, match="two images or more"):
        score(study.truth / "x/1.png", study.out / "x/1.png", metrics="gap")


def test_a_file_that_is_not_the_weights_stops(study, monkeypatch):
    monkeypatch.setenv("LACUNAR_WEIGHTS", str(study.root))
    (study.root / "alexnet-owt-7be5be79.pth").write_bytes(b"another model")
    study.add("a", shape=(64, 64)).stops("--metrics", "lpips", saying=["alexnet-owt-7be5be79.pth"])


def test_scores_of_the_text_use_the_data_sets_labels_and_state_the_readers_accuracy(study):
    pages = study.root / "pages"
    study.lacunar("synth", "palimpsest", pages, "-n", 1, "--size", "700x500", "--split", "0/0/100", "--jobs", 1)
    truth, mask = pages / "test/truth", pages / "test/mask"
    scores = score(pages, truth, metrics="ink-f1,letter-error", baselines=["flat"], workers=ONE)
    assert (scores.mean("truth", "ink-f1", "hole"), scores.mean("truth", "letter-error", "hole")) == (1, 0)
    assert scores.mean("flat", "ink-f1", "hole") < 0.2
    assert {record.region for record in scores.records} == {"hole"}
    assert all("reader accuracy on the truth" in scores.render(format) for format in FORMATS)
    assert score(truth, truth, mask=mask, metrics="ink-f1").mean("truth", "ink-f1", "hole") == 1


def test_letter_error_needs_a_palimpsest_data_set(study):
    study.dataset().stops("--metrics", "letter-error", saying=["synth palimpsest"])


def test_memory_does_not_grow_with_the_number_of_images(study):
    def peak(count):
        study.add(*map(str, range(count)), shape=(400, 400))
        tracemalloc.start()
        score(study.truth, study.out, mask=study.mask, hole="white", workers=ONE)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(3) + 400 * 400 * 3 > peak(30)


@pytest.mark.cluster
def test_one_process_several_and_dask_give_the_same_scores(study):
    from distributed import LocalCluster

    # Enough work that the second process starts in time to take part.
    study.add(*map(str, range(30)), shape=(500, 500))
    options = {"mask": study.mask, "baselines": ["telea"]}
    alone = score(study.truth, study.out, workers=ONE, **options)
    assert score(study.truth, study.out, workers=Workers(2), **options).records == alone.records
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        remote = score(study.truth, study.out, workers=Workers(scheduler=cluster.scheduler_address), **options)
    assert (remote.records, str(remote)) == (alone.records, str(alone))
