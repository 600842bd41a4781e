"""Means, intervals and paired tests in which the source image, not its crops or masks, is the unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..core.seeds import generator

LEVEL = 0.95
RESAMPLES = 2000
# Fewer sources than this allow too few distinct resamples to estimate a tail from.
FEWEST_SOURCES_TO_RESAMPLE = 5
_RESAMPLES_PER_BLOCK = 100


@dataclass(frozen=True)
class Estimate:
    """A mean over `count` finite values. Where every value is infinite, the mean is too."""

    mean: float
    sd: float | None
    interval: tuple[float, float] | None
    count: int
    sources: int
    infinite: int


def estimate(values: ArrayLike, sources: Sequence[str] | None = None, *, seed: int = 0) -> Estimate:
    """The mean, the sample SD and a 95 % interval of the mean, leaving out infinite values.

    The interval is a symmetric studentised bootstrap over sources, and never narrower than Student's. The percentile
    bootstrap is not used because it covers well under 95 % with the few sources of a typical test split.
    """
    given = np.asarray(values, np.float64)
    kept, totals, sizes = _by_source(given, sources)
    infinite = len(given) - len(kept)
    if not len(kept):
        return Estimate(float(given[0]), None, None, 0, 0, infinite)
    mean = float(kept.mean())
    sd = float(kept.std(ddof=1)) if len(kept) > 1 else None
    interval = None
    if len(sizes) > 1:
        residuals = totals - mean * sizes
        reach = _critical_value(residuals, sizes, seed) * _standard_error(residuals, sizes)
        interval = (mean - reach, mean + reach)
    return Estimate(mean, sd, interval, len(kept), len(sizes), infinite)


def paired_p(differences: ArrayLike, sources: Sequence[str] | None = None) -> float | None:
    """Two-sided p of a paired t test that the mean difference is 0, or None with fewer than two sources."""
    from scipy.special import stdtr

    kept, totals, sizes = _by_source(np.asarray(differences, np.float64), sources)
    if len(sizes) < 2:
        return None
    mean = float(kept.mean())
    error = _standard_error(totals - mean * sizes, sizes)
    if error == 0:
        return float(mean == 0)
    return float(2 * stdtr(_degrees_of_freedom(sizes), -abs(mean) / error))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction for the number of tests, in the order given."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values, np.float64)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted.tolist()


def _by_source(values: NDArray, sources: Sequence[str] | None) -> tuple[NDArray, NDArray, NDArray]:
    """The finite values, and their total and number in each source."""
    finite = np.isfinite(values)
    names = np.arange(len(values)) if sources is None else np.asarray(sources)
    index = np.unique(names[finite], return_inverse=True)[1]
    return values[finite], np.bincount(index, values[finite]), np.bincount(index).astype(np.float64)


def _leverage(sizes: NDArray) -> NDArray:
    """Bell and McCaffrey's factor: a large source pulls the mean to itself, which shrinks its residual."""
    return 1 / (1 - sizes / sizes.sum())


def _standard_error(residuals: NDArray, sizes: NDArray) -> float:
    return float(np.sqrt((residuals**2 * _leverage(sizes)).sum()) / sizes.sum())


def _degrees_of_freedom(sizes: NDArray) -> float:
    """One less than the effective number of sources, which unequal sizes lower."""
    return max(float(sizes.sum() ** 2 / (sizes**2).sum()) - 1, 1)


def _critical_value(residuals: NDArray, sizes: NDArray, seed: int) -> float:
    from scipy.special import stdtrit

    student = float(stdtrit(_degrees_of_freedom(sizes), (1 + LEVEL) / 2))
    count = len(sizes)
    if count < FEWEST_SOURCES_TO_RESAMPLE:
        return student
    terms = np.column_stack([residuals, sizes, residuals**2, residuals * sizes, sizes**2])
    total, size, squares, cross, size_squares = np.concatenate([block @ terms for block in _draws(count, seed)]).T
    shift = total / size
    spread = squares - 2 * shift * cross + shift**2 * size_squares
    # A resample of equal values, common with scores that are mostly 0, has no t statistic.
    varied = spread > 1e-9 * squares
    if not varied.any():
        return student
    t = np.abs(total[varied]) / np.sqrt(spread[varied] * count / (count - 1))
    return max(student, float(np.quantile(t, LEVEL)))


@lru_cache(maxsize=2)
def _draws(count: int, seed: int) -> list[NDArray[np.uint8]]:
    """How often each resample draws each source, in blocks. Every cell of a table shares them."""
    rng = generator(seed, "bootstrap")
    offsets = np.arange(_RESAMPLES_PER_BLOCK)[:, None] * count
    blocks = []
    for _ in range(RESAMPLES // _RESAMPLES_PER_BLOCK):
        drawn = rng.integers(count, size=(_RESAMPLES_PER_BLOCK, count)) + offsets
        blocks.append(np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(np.uint8))
    return blocks
