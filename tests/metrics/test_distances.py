import numpy as np
import pytest
import scipy.linalg
import torch
from torch_fidelity.metric_kid import kid_features_to_metric

from lacunar.core.errors import LacunarError
from lacunar.metrics import frechet_distance, kernel_distance


def test_frechet_test_vector():
    i, j = np.arange(1, 13)[:, None], np.arange(1, 41)
    x, y = (7 * i * j + i**2) % 11 / 10, (5 * i[:9] * j + j**2) % 13 / 10
    assert frechet_distance(x, y) == pytest.approx(8.1694190747, abs=1e-9)
    assert frechet_distance(y, x) == pytest.approx(8.1694190747, abs=1e-9)
    assert frechet_distance(x, x) == 0


@pytest.mark.parametrize("seed", range(3))
def test_frechet_at_full_rank_is_the_textbook_formula(seed):
    rng = np.random.default_rng(seed)
    x, y = (rng.normal(size=(count, 12)) @ rng.normal(size=(12, 12)) + rng.random(12) for count in (200, 90))
    first, second = np.cov(x.T), np.cov(y.T)
    spread = np.trace(first + second - 2 * scipy.linalg.sqrtm(first @ second)).real
    assert frechet_distance(x, y) == pytest.approx(np.sum((x.mean(0) - y.mean(0)) ** 2) + spread, rel=1e-8)


@pytest.mark.parametrize(("count", "subsets"), [(368, 1), (1100, 2)])
def test_kid_is_torch_fidelitys(count, subsets, monkeypatch):
    monkeypatch.setattr("lacunar.metrics.distances._KID_SUBSETS", subsets)
    x, y = np.random.default_rng(0).random((2, count, 16)) + np.array([0, 0.1])[:, None, None]
    options = {"kid_subsets": subsets, "kid_subset_size": min(count, 1000), "verbose": False}
    expected = kid_features_to_metric(torch.from_numpy(x), torch.from_numpy(y), **options)
    assert kernel_distance(x, y) == pytest.approx(expected["kernel_inception_distance_mean"], rel=1e-9)


@pytest.mark.parametrize("distance", [frechet_distance, kernel_distance])
def test_one_image_is_no_set(distance):
    with pytest.raises(LacunarError, match="fid:page"):
        distance(np.ones((1, 8)), np.ones((5, 8)))
