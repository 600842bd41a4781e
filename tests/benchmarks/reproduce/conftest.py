import csv

import cv2
import numpy as np
import pytest
import torch
from torch import nn

from lacunar import synth
from lacunar.core.images import write_image
from lacunar.core.weights import WEIGHTS


@pytest.fixture(autouse=True)
def weights_folder(tmp_path, monkeypatch):
    """Empty, and nothing is ever requested."""
    monkeypatch.setenv("LACUNAR_OFFLINE", "1")
    monkeypatch.setenv("LACUNAR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("LACUNAR_WEIGHTS", str(tmp_path / "weights"))
    (tmp_path / "weights").mkdir()
    return tmp_path / "weights"


def tiny_features(name):
    """The layers of torchvision's network, with three maps each."""
    torch.manual_seed(0)
    if name == "alexnet":
        layers = [nn.Conv2d(3, 3, 11, 4, 2), nn.ReLU(), nn.MaxPool2d(3, 2)]
        blocks = [(1, nn.MaxPool2d(3, 2)), (3, nn.Identity())]
    else:
        layers, blocks = [], [(count, nn.MaxPool2d(2)) for count in (2, 2, 4, 4, 4)]
    for count, pool in blocks:
        layers += [*(layer for _ in range(count) for layer in (nn.Conv2d(3, 3, 3, 1, 1), nn.ReLU())), pool]
    features = nn.Sequential(*layers).requires_grad_(False)
    for parameter in features.parameters():
        parameter.abs_()
    return features


def colour_statistics(images, *settings):
    return np.array([[*image.mean((0, 1)), *image.std((0, 1))] for image in images], np.float32)


@pytest.fixture
def supply(weights_folder, monkeypatch):
    """Make stand-ins for the named pretrained networks available."""
    monkeypatch.setattr("lacunar.core.weights._is_genuine", lambda *arguments: True)
    monkeypatch.setattr("lacunar.metrics.backbones.load_features", tiny_features)
    monkeypatch.setattr("lacunar.metrics.inception.inception_features", colour_statistics)
    return lambda *names: [(weights_folder / WEIGHTS[name].file).touch() for name in names]


@pytest.fixture
def cells():
    """A finished run's cells, by the start of the table's title, the row's labels and the column."""

    def read(out):
        with (out / "report" / "tables.csv").open(encoding="utf-8") as file:
            lines = list(csv.DictReader(file))
        return lambda table, **wanted: [
            line
            for line in lines
            if table in line["table"] and line["column"] and all(line[k] == v for k, v in wanted.items())
        ]

    return read


@pytest.fixture
def sgp_folders(tmp_path):
    """Three folders of small pages under names that tell nothing, numbered so that the last three are the paper's."""

    def write(numbers=(*range(1, 28), 920, 930, 940), hole="white"):
        for number in numbers:
            page = synth.palimpsest_patch("sgp", index=number, size=128)
            mask = page.mask if hole == "white" else ~page.mask
            for folder, pixels in (("a", page.truth), ("b", page.image), ("c", mask)):
                write_image(tmp_path / "sgp" / folder / f"{folder}2_{number:04d}.png", pixels)
        return tmp_path / "sgp"

    return write


@pytest.fixture
def mural():
    def draw(seed, shape=(256, 256)):
        knots = np.random.default_rng(seed).integers(250, size=(12, 12, 3), dtype=np.uint8)
        return cv2.resize(knots, shape[::-1], interpolation=cv2.INTER_CUBIC)

    return draw
