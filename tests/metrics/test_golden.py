"""Values from the original programs; tests/golden/metrics/README.md says which."""

import csv

import numpy as np
import pytest

from lacunar import metrics
from lacunar.core.images import read_image
from lacunar.metrics.ciede2000 import _differences
from lacunar.metrics.scielab import gaussian_taps


@pytest.mark.parametrize(("name", "count"), [("psnr", 23), ("ssim", 88), ("ciede2000", 12), ("scielab", 144)])
def test_every_golden_row(name, count, golden, golden_rows, golden_pair):
    rows = golden_rows(name)
    assert len(rows) == count
    hole = read_image(golden / "metrics" / "coffee-holes-mask.png") > 0
    for pair, settings, expected in rows:
        options = {"preset": settings["preset"]} if "preset" in settings else {}
        if "spd" in settings:
            options["samples_per_degree"] = float(settings["spd"])
        if settings.get("stat", "mean") == "mean":
            found = getattr(metrics, name)(*golden_pair(pair), mask=hole if "region" in settings else None, **options)
            tolerance = 1e-9 if name == "psnr" else 1e-4
        else:
            values = getattr(metrics, f"{name}_map")(*golden_pair(pair), **options)
            found, tolerance = values.max() if settings["stat"] == "max" else values[0, 0], 1e-3
        assert found == pytest.approx(expected, abs=tolerance), (pair, settings)


def test_lpips_rows(alexnet, golden_rows, golden_pair):
    rows = golden_rows("lpips")
    assert len(rows) == 4
    for pair, _, expected in rows:
        assert metrics.lpips(*golden_pair(pair)) == pytest.approx(expected, abs=1e-5), pair


def test_scielab_taps(golden):
    with (golden / "metrics" / "scielab-kernels.csv").open() as file:
        rows = list(csv.DictReader(file))
    found = [gaussian_taps(float(row["width_deg"]), float(row["spd"]))[int(row["offset"])] for row in rows]
    assert found
    assert found == pytest.approx([float(row["tap"]) for row in rows], abs=1e-10)


def test_sharma_pairs(real_data):
    table = np.loadtxt(real_data / "ciede2000-sharma.csv", delimiter=",", skiprows=1)
    first, second, expected = table[:, 1:4], table[:, 4:7], table[:, 7]
    assert len(expected) == 34
    assert metrics.ciede2000_lab(first, second) == pytest.approx(expected, abs=5e-5)
    assert metrics.ciede2000_lab(second, first) == pytest.approx(expected, abs=5e-5)

    fast = np.empty(34, np.float32)
    _differences(*(np.ascontiguousarray(lab.T, np.float32) for lab in (first, second)), fast)
    continuous = ~np.isin(table[:, 0], [10, 14])  # exactly opposite hues, where the formula jumps
    assert fast[continuous] == pytest.approx(expected[continuous], abs=1e-4)
