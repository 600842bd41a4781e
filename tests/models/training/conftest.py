import numpy as np
import pytest

from lacunar.core.dataset import Row, finish_dataset, write_sample

TINY_GAN = {"width": 1 / 16, "blocks": 1, "patch": 32, "perceptual": 0, "style": 0}
TINY = {
    "mat": {"width": 1 / 64, "patch": 128, "batch": 1, "perceptual": 0, "r1_every": 2},
    "edgeconnect": TINY_GAN | {"batch": 2},
    "colour-gan": TINY_GAN | {"batch": 2, "prior_patches": 4},
}


@pytest.fixture(scope="session")
def tiny():
    """Settings that take a step in a moment."""
    return lambda model, **more: {"steps": 6, "validate_every": 2, "validation_patches": 2, **TINY[model], **more}


@pytest.fixture(scope="session")
def make_dataset(tmp_path_factory):
    def make(train=3, val=1, side=128):
        root, rows, rng = tmp_path_factory.mktemp("data"), [], np.random.default_rng(0)
        for index, split in enumerate(["train"] * train + ["val"] * val):
            truth = rng.integers(256, size=(side // 8, side // 8, 3), dtype=np.uint8).repeat(8, 0).repeat(8, 1)
            mask = (rng.random((side // 4, side // 4)) < 0.25).repeat(4, 0).repeat(4, 1)
            write_sample(root, split, str(index), image=truth * ~mask[..., None], mask=mask, truth=truth)
            rows.append(Row(str(index), split, "", str(index), mask.mean()))
        finish_dataset(root, rows, kind="murals", seed=0)
        return root

    return make


@pytest.fixture(scope="session")
def dataset(make_dataset):
    return make_dataset()


@pytest.fixture
def toml(tmp_path):
    def write(settings):
        path = tmp_path / "settings.toml"
        path.write_text("".join(f"{name} = {str(value).lower()}\n" for name, value in settings.items()))
        return path

    return write
