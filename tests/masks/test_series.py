import gc
import weakref

import numpy as np
import pytest

from lacunar import masks
from lacunar.core.errors import LacunarError
from lacunar.masks.coverage import parse_coverage, spread

PAPER_MEANS = [28.42, 6.93, 7.60, 31.20]


@pytest.mark.parametrize(("shape", "count"), [((256, 256), 100), ((256, 256), 25), ((500, 800), 20), ((1024, 768), 10)])
def test_default_means_are_the_papers(shape, count):
    suites = [masks.numbered(shape, index, masks.MaskSettings(), seed=count) for index in range(count)]
    percent = 100 * np.array([[mask.mean() for mask in suite.values()] for suite in suites])
    assert percent.mean(axis=0) == pytest.approx(PAPER_MEANS, abs=1.5)
    assert 0 < percent[:, 0].min() < 10
    assert 46 < percent[:, 0].max() < 60


@pytest.mark.parametrize("count", [10, 31, 100, 1000])
def test_every_start_of_the_sequence_is_even(count):
    for offset in np.random.default_rng(0).random(20):
        terms = np.sort([spread(index, offset) for index in range(count)])
        assert abs(terms.mean() - 0.5) <= 0.5 / count
        assert np.diff([0, *terms, 1]).max() < 4.5 / count


def test_series_are_independent():
    first, second = (masks.numbered((64, 64), 0, masks.MaskSettings(), 0, series)["rw"] for series in ("train", "test"))
    assert not np.array_equal(first, second)


def test_settings_reach_the_walk_and_the_dilation():
    suite = masks.numbered((64, 64), 0, masks.MaskSettings(coverage=(0.25, 0.25), footprint=(3, 3)), 0)
    assert suite["rw"].mean() == 0.25
    assert np.array_equal(suite["rw-dil"], masks.dilate(suite["rw"], (3, 3)))
    other = masks.numbered((64, 64), 0, masks.MaskSettings(coverage=(0.25, 0.25), seeds=9), 0)
    assert not np.array_equal(other["rw"], suite["rw"])


@pytest.mark.parametrize(
    ("text", "shares"),
    [
        ("0.1:0.3", (0.1, 0.3)),
        ("10:30", (0.1, 0.3)),
        ("0.5:1%", (0.005, 0.01)),
        ("0:60", (0, 0.6)),
        ("25", (0.25, 0.25)),
    ],
)
def test_coverage_is_read_as_shares_or_percentages(text, shares):
    assert parse_coverage(text) == pytest.approx(shares)


@pytest.mark.parametrize("text", ["", "a:b", "0.3:0.1", "0:1", "10:100", "-1:5", "1:2:3", "nan"])
def test_bad_coverage_is_refused(text):
    with pytest.raises(LacunarError, match="LO:HI"):
        parse_coverage(text)


def test_masks_are_freed_without_waiting_for_the_garbage_collector():
    gc.disable()
    try:
        kept = [weakref.ref(mask) for mask in masks.suite((64, 64), 0).values()]
        assert not any(reference() is not None for reference in kept)
    finally:
        gc.enable()
