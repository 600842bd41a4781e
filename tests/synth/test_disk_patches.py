import pickle

import numpy as np
import pytest
import torch

from lacunar.core.dataset import Row, finish_dataset, write_sample
from lacunar.core.errors import LacunarError
from lacunar.synth import disk_patches
from lacunar.synth.disk_patches import DiskPatches


def make_dataset(root, shapes):
    """Each truth pixel holds its own page, row and column, so a patch tells where it came from."""
    for page, shape in enumerate(shapes):
        y, x = np.indices(shape, np.uint16)
        truth, mask = np.dstack([np.full_like(y, page), y, x]), (y + 2 * x) % 5 == 0
        write_sample(root, "train", str(page), image=truth * ~mask[..., None], mask=mask, truth=truth)
    rows = [Row(str(page), "train", "", str(page), 0.2) for page in range(len(shapes))]
    finish_dataset(root, rows, kind="palimpsest", seed=0)
    return root


def coordinates(patch):
    return torch.round(patch["truth"] * 65535).int()


def origin(patch):
    return tuple(coordinates(patch)[:, 0, 0].tolist())


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return make_dataset(tmp_path_factory.mktemp("pages"), [(40, 50)] * 9 + [(16, 16)])


def test_a_full_page_gives_the_papers_63_patches(tmp_path):
    patches = DiskPatches(make_dataset(tmp_path, [(2100, 2800)]))
    assert len(patches) == 63
    shapes = {name: (tuple(part.shape), part.dtype) for name, part in patches[0].items()}
    colour = ((3, 512, 512), torch.float32)
    assert shapes == {"image": colour, "truth": colour, "mask": ((1, 512, 512), torch.float32)}


def test_each_epoch_holds_every_patch_once_in_a_new_order(root):
    patches = DiskPatches(root, size=16, stride=12)
    grid = [(page, top, left) for page in range(9) for top in (0, 12, 24) for left in (0, 12, 24)] + [(9, 0, 0)]
    first, second = [origin(patch) for patch in patches], [origin(patches[82 + turn]) for turn in range(82)]
    assert sorted(first) == sorted(second) == grid
    assert first != second
    assert first != [origin(patch) for patch in DiskPatches(root, size=16, stride=12, seed=1)]


def test_flips_keep_the_three_parts_together(root):
    directions = set()
    for patch in DiskPatches(root, size=16, flips=True):
        _, y, x = coordinates(patch)
        assert torch.equal(patch["mask"][0] == 1, (y + 2 * x) % 5 == 0)
        assert torch.equal(patch["image"], patch["truth"] * (1 - patch["mask"]))
        directions.add((int(y[1, 0] - y[0, 0]), int(x[0, 1] - x[0, 0])))
    assert directions == {(1, 1), (1, -1), (-1, 1), (-1, -1)}


def test_an_item_does_not_depend_on_what_was_read_before(root):
    patches = DiskPatches(root, size=16, flips=True, pages_at_once=2)
    in_order = [patches[index]["truth"] for index in range(400)]
    resumed = pickle.loads(pickle.dumps(patches))
    assert all(torch.equal(resumed[index]["truth"], in_order[index]) for index in range(399, 0, -13))


def test_a_page_is_decoded_once_an_epoch_and_mixed_with_few_others(root, monkeypatch):
    reads, read_mask = [], disk_patches.read_mask
    monkeypatch.setattr(disk_patches, "read_mask", lambda path: reads.append(path) or read_mask(path))
    pages = [origin(patch)[0] for patch in DiskPatches(root, size=16, pages_at_once=3)]
    assert len(reads) == 10
    assert max(len(set(pages[:turn]) & set(pages[turn:])) for turn in range(len(pages))) == 3


def test_impossible_requests_are_explained(root):
    with pytest.raises(LacunarError, match=r"9\.png is 16 x 16.*use 16 or less"):
        DiskPatches(root, size=32)
    with pytest.raises(LacunarError, match="no val split"):
        DiskPatches(root, "val", 16)
