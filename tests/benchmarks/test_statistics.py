import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from lacunar.benchmarks.statistics import estimate, holm, paired_p

POPULATIONS = {
    "normal": (lambda rng, n: rng.normal(25, 3, n), 25),
    "skewed": (lambda rng, n: rng.gamma(3, size=n), 3),
    "mostly zero": (lambda rng, n: rng.binomial(40, 0.02, n) / 40, 0.02),
}


def simulated(population, sources, most_crops, repeats=600):
    """Samples whose crops share most of their score with their source, less the known mean."""
    (draw, mean), rng = POPULATIONS[population], np.random.default_rng(sources)
    for _ in range(repeats):
        source = np.repeat(np.arange(sources), rng.integers(1, most_crops + 1, sources))
        own = 0.2 if most_crops > 1 else 0
        yield (1 - own) * draw(rng, sources)[source] + own * draw(rng, len(source)) - mean, source


@pytest.mark.parametrize("population", POPULATIONS)
@pytest.mark.parametrize(("sources", "most_crops"), [(8, 1), (10, 8), (25, 8), (70, 1)])
def test_intervals_cover_a_known_mean_about_95_percent_of_the_time(population, sources, most_crops):
    intervals = [estimate(*sample).interval for sample in simulated(population, sources, most_crops)]
    assert 0.92 <= np.mean([low <= 0 <= high for low, high in intervals]) <= 0.98


def test_intervals_that_ignored_the_sources_would_not_cover():
    intervals = [estimate(values).interval for values, _ in simulated("normal", 10, 8, repeats=200)]
    assert np.mean([low <= 0 <= high for low, high in intervals]) < 0.75


def test_few_sources_get_students_interval():
    values = [3.0, 4.5, 9.0]
    found = estimate(values)
    assert found.interval == pytest.approx(stats.t.interval(0.95, 2, np.mean(values), stats.sem(values)))
    assert found.sd == pytest.approx(stats.tstd(values))


def test_copies_of_an_image_do_not_narrow_the_interval():
    values = np.random.default_rng(0).gamma(2, size=12)
    copied = estimate(np.repeat(values, 8), np.repeat(np.arange(12), 8))
    assert copied.interval == pytest.approx(estimate(values).interval)


def test_the_seed_decides_the_interval():
    values = np.random.default_rng(0).lognormal(size=12)
    assert estimate(values, seed=1) == estimate(values, seed=1) != estimate(values, seed=2)


def test_infinite_values_are_left_out_and_counted():
    found = estimate([30, math.inf, 32])
    assert (found.mean, found.count, found.infinite) == (31, 2, 1)
    assert estimate([math.inf, math.inf]).mean == math.inf


def test_one_source_has_no_interval_and_equal_values_a_point():
    assert estimate([1, 2, 3], ["a"] * 3).interval is None
    assert paired_p([1, 2, 3], ["a"] * 3) is None
    assert estimate([1.0] * 9).interval == (1, 1)
    assert paired_p([0.0] * 9) == 1


def test_the_paired_test_is_scipys_on_the_sources_means():
    first, second = np.random.default_rng(0).normal(size=(2, 9, 4))
    expected = stats.ttest_rel(first.mean(1), second.mean(1)).pvalue
    assert paired_p((first - second).ravel(), np.repeat(np.arange(9), 4)) == pytest.approx(expected)


def test_the_paired_test_keeps_its_level_with_unequal_sources():
    assert 0.025 <= np.mean([paired_p(*sample) < 0.05 for sample in simulated("normal", 10, 8, 2000)]) <= 0.065


def test_holm_on_a_worked_example():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_lies_between_no_correction_and_bonferronis(raw):
    assert all(p <= adjusted <= min(1, p * len(raw)) for p, adjusted in zip(raw, holm(raw), strict=True))
