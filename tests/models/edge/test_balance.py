import numpy as np
import pytest
import torch
from scipy.ndimage import gaussian_filter1d

from lacunar.models.edge.balance import ColourBalance


def flat(value):
    return torch.full((1, 2, 1, 1), float(value))


@pytest.fixture
def chroma():
    return (
        torch.randn(3, 2, 30, 30, generator=torch.Generator().manual_seed(0)) * 12
        + torch.tensor([5, 20])[:, None, None]
    )


def test_the_loss_has_the_reference_values():
    losses = [ColourBalance()(flat(output), flat(17)).item() for output in (17, 18, 21, 25, 33, 49)]
    assert losses == pytest.approx([0, 0.008, 0.088, 0.320, 1.070, 2.944], abs=6e-4)


@pytest.mark.parametrize("as_printed", [False, True])
def test_weights_follow_the_smoothed_histogram(chroma, as_printed):
    balance = ColourBalance(as_printed=as_printed)
    balance.count(chroma.split(1))
    for plane, weights in zip(chroma.unbind(1), balance.weights(), strict=True):
        counts = np.histogram(plane, 32, (-128, 128))[0].astype(float)
        prior = gaussian_filter1d(counts, 5 / 8, mode="nearest", truncate=10)
        prior /= prior.sum()
        wanted = 1 / (0.5 * prior + (0.5 if as_printed else 0.5 / 32))
        assert weights.numpy() == pytest.approx(wanted if as_printed else wanted / (prior @ wanted), rel=1e-4)


def test_the_same_miss_costs_more_on_a_rare_colour(chroma):
    balance = ColourBalance()
    balance.count([chroma])
    assert balance(flat(-52), flat(-60)) > 4 * balance(flat(20), flat(12))
