import pickle

import numpy as np
import pytest
import torch

from lacunar import masks, synth
from lacunar.core.errors import LacunarError
from lacunar.core.images import write_image
from lacunar.core.parallel import Workers
from lacunar.synth import random_crops
from lacunar.synth.murals import MuralSettings
from lacunar.synth.random_crops import RandomCrops

PLAIN = {"kinds": ["boxes"], "colour_change": 0}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Red tells the picture, green the row and blue the column."""
    folder = tmp_path_factory.mktemp("pictures")
    y, x = np.indices((100, 120), np.uint8)
    for number in range(10):
        noise = np.random.default_rng(number).integers(2, size=(10, 12), dtype=np.uint8).repeat(10, 0).repeat(10, 1)
        write_image(folder / f"{number}.png", np.dstack([20 * number + 9 * noise, y, x]))
    return folder


def pictures_seen(crops, count=200):
    return {int(crops[index]["truth"][0].mean() * 255 + 3) // 20 for index in range(count)}


@pytest.mark.parametrize("kind", list(masks.KINDS))
def test_items_are_whole_and_partly_hidden(folder, kind):
    crops = RandomCrops(folder, size=48, kinds=[kind])
    for index in range(8):
        image, truth, mask = (crops[index][part] for part in ("image", "truth", "mask"))
        assert (truth.shape, mask.shape, truth.dtype) == ((3, 48, 48), (1, 48, 48), torch.float32)
        assert 0 <= truth.min() <= truth.max() <= 1
        assert 0 < mask.mean() <= 0.7
        assert torch.equal(image, torch.where(mask == 1, 1, truth))


def test_an_item_depends_only_on_the_seed_and_its_index(folder):
    def make(seed):
        return RandomCrops(folder, size=32, kinds=["rw", "strokes"], seed=seed, memory=80_000)

    crops = make(0)
    indices = [0, 1, 2, 500, 10**12]
    items = [crops[index]["image"] for index in indices]
    for again in (make(0), pickle.loads(pickle.dumps(crops))):
        assert all(torch.equal(again[i]["image"], item) for i, item in zip(indices[::-1], items[::-1], strict=True))
    assert not torch.equal(make(1)[0]["image"], items[0])


def test_crops_come_in_eight_orientations_and_the_scales_asked_for(folder):
    crops, orientations, scales = RandomCrops(folder, size=32, scales=(1, 3), **PLAIN), set(), []
    for index in range(150):
        place = crops[index]["truth"][1:] * 255
        steps = torch.stack([place[:, -1, 0] - place[:, 0, 0], place[:, 0, -1] - place[:, 0, 0]]) / 31
        orientations.add(tuple(steps.round().sign().flatten().tolist()))
        scales.append(float(steps.abs().max()))
    assert len(orientations) == 8
    assert 0.95 < min(scales) < 1.2
    assert 2.7 < max(scales) < 3.05


def test_grey_and_deep_pictures_keep_their_level_and_colours_change_mildly(tmp_path):
    write_image(tmp_path / "grey.png", np.full((40, 40), 30001, np.uint16))
    assert torch.allclose(RandomCrops(tmp_path, size=32, **PLAIN)[0]["truth"], torch.tensor(30001 / 65535))
    crops = RandomCrops(tmp_path, size=32, kinds=["boxes"])
    colours = torch.stack([crops[index]["truth"][:, 0, 0] for index in range(200)])
    assert colours.mean() == pytest.approx(30001 / 65535, abs=0.02)
    assert 0.02 < colours.std() < 0.1


def test_a_folders_validation_pictures_are_never_trained_on(folder):
    train, val = (pictures_seen(RandomCrops(folder, s, 32, seed=len(s), **PLAIN)) for s in ("train", "val"))
    assert (len(train), len(val), len(train | val)) == (9, 1, 10)
    assert len(pictures_seen(RandomCrops(folder, None, 32, **PLAIN))) == 10


def test_a_data_set_gives_only_its_splits_truths(folder, tmp_path):
    dataset = synth.write_murals(folder, tmp_path, MuralSettings(crop=100, split=(5, 2, 3)), workers=Workers(1))
    expected = {int(row.source) for row in dataset.split("train")}
    assert pictures_seen(RandomCrops(tmp_path, size=32, **PLAIN)) == expected


def test_pictures_take_turns_in_a_small_memory(folder, monkeypatch):
    reads, read_image = [], random_crops.read_image
    monkeypatch.setattr(random_crops, "read_image", lambda path: reads.append(path) or read_image(path))
    crops = RandomCrops(folder, None, 32, memory=3 * 36_000, **PLAIN)
    assert len(pictures_seen(crops, 100)) == 3
    assert len(pictures_seen(crops, 1500)) > 7
    assert len(reads) < 40


def test_impossible_requests_are_explained(folder):
    with pytest.raises(LacunarError, match="no train picture of 128 x 128"):
        RandomCrops(folder)
    with pytest.raises(LacunarError, match="nearest is 'flaking'"):
        RandomCrops(folder, size=32, kinds=["flakes"])
