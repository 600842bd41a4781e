import csv
import shutil

import pytest

from lacunar.core.images import read_image
from lacunar.core.weights import WEIGHTS, weights_folder


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LACUNAR_WEIGHTS", str(weights_folder()))  # downloads are kept; features are not
    monkeypatch.setenv("LACUNAR_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def golden_pair(golden):
    return lambda name: [read_image(golden / "metrics" / f"{name}-{side}.png") for side in ("ref", "dist")]


@pytest.fixture(scope="session")
def golden_rows(golden):
    """The rows of one metric, as (pair, settings, value)."""
    with (golden / "metrics" / "values.csv").open() as file:
        rows = list(csv.DictReader(file))
    return lambda metric: [
        (row["pair"], dict(part.split("=") for part in row["settings"].split(";")), float(row["value"]))
        for row in rows
        if row["metric"] == metric
    ]


@pytest.fixture(scope="session")
def alexnet_folder(real_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("weights")
    shutil.copy(real_data / "weights" / "alexnet-features.safetensors", folder / WEIGHTS["alexnet"].file)
    return folder


@pytest.fixture
def alexnet(alexnet_folder, monkeypatch):
    monkeypatch.setenv("LACUNAR_WEIGHTS", str(alexnet_folder))
