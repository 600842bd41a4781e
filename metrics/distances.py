"""Distances between two sets of feature rows."""

import numpy as np
from numpy.typing import ArrayLike

from ..core.errors import LacunarError

_KID_SUBSET, _KID_SUBSETS = 1000, 100


def frechet_distance(first: ArrayLike, second: ArrayLike) -> float:
    """The Frechet distance between Gaussians fitted to the rows, exact at any rank.

    With covariances A.T @ A and B.T @ B, the trace of the root of their product is the sum of the singular values
    of A @ B.T, so no matrix root is taken and no epsilon added.
    """
    first, second = _checked(first), _checked(second)
    if np.array_equal(first, second):
        return 0.0
    a, b = _covariance_factor(first), _covariance_factor(second)
    shift = first.mean(axis=0) - second.mean(axis=0)
    overlap = np.linalg.svdvals(a @ b.T).sum()
    return max(float(shift @ shift + np.vdot(a, a) + np.vdot(b, b) - 2 * overlap), 0.0)


def kernel_distance(first: ArrayLike, second: ArrayLike) -> float:
    """KID: the squared maximum mean discrepancy under a cubic kernel. It may be negative.

    Sets of more than 1000 rows give the mean over 100 seeded subsets of 1000, the very ones of torch-fidelity.
    """
    first, second = _checked(first), _checked(second)
    if min(len(first), len(second)) <= _KID_SUBSET:
        return _discrepancy(first, second)
    rng = np.random.RandomState(2020)
    subsets = (
        [rows[rng.choice(len(rows), _KID_SUBSET, replace=False)] for rows in (first, second)]
        for _ in range(_KID_SUBSETS)
    )
    return float(np.mean([_discrepancy(x, y) for x, y in subsets]))


def _checked(features: ArrayLike) -> np.ndarray:
    rows = np.asarray(features, np.float64)
    if rows.ndim != 2 or len(rows) < 2:
        raise LacunarError("A distance between sets needs two or more images in each. For one page, use fid:page.")
    return rows


def _covariance_factor(rows: np.ndarray) -> np.ndarray:
    factor = (rows - rows.mean(axis=0)) / np.sqrt(len(rows) - 1)
    return np.asarray(np.linalg.qr(factor, mode="r")) if len(rows) > rows.shape[1] else factor


def _discrepancy(first: np.ndarray, second: np.ndarray) -> float:
    def similarity(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        products = x @ y.T / x.shape[1] + 1
        return products * products * products

    def within(x: np.ndarray) -> float:
        values = similarity(x, x)
        return (values.sum() - values.trace()) / (len(x) * (len(x) - 1))

    return float(within(first) + within(second) - 2 * similarity(first, second).mean())
