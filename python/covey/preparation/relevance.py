"""Plays down categories that have nothing to do with the other columns.

Any category splits a table cleanly, so one that is unrelated to everything else would cut across
the real groups. A number needs no such care: unless it has gaps of its own, it only adds spread.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigvalsh

from covey._native import core
from covey.preparation.scaling import Floats

_ENOUGH = 0.2  # the share of a category's variance that the other columns explain, for full weight
_LEAST_WEIGHT = 1 / 3
_MOST_COLUMNS = 1000  # the inverse takes cubic time, and among so many one category is harmless


def explained_shares(sample: Floats, owners: NDArray[np.intp]) -> Floats:
    """Return the share of each column's variance that the others explain beyond chance.

    ``owners`` gives the table's column behind each of the sample's. All are 0 if the sample
    is too short to tell.
    """
    n_rows, width = sample.shape
    explained = np.zeros(owners.max() + 1)
    if n_rows < 2 * width or width > _MOST_COLUMNS:
        return explained
    covariance = np.atleast_2d(np.cov(sample, rowvar=False))
    # Indicators add up to a constant, so the covariance has no inverse without a ridge.
    covariance[np.diag_indices(width)] += 1e-4
    precision = np.linalg.inv(covariance)
    for column in range(len(explained)):
        own = np.ix_(*[np.flatnonzero(owners == column)] * 2)
        left = np.linalg.inv(precision[own]).trace() / covariance[own].trace()
        explained[column] = 1 - left * n_rows / (n_rows - width)
    by_chance = max(4 * np.sqrt(2 * width) / n_rows, 0.02)
    return np.where(explained > by_chance, explained, 0)


def move_together(sample: Floats, blocks: NDArray[np.intp]) -> bool:
    """Whether many blocks of columns share a trend, which few rows can show of no single one.

    Independent blocks stay below the edge of the Marchenko-Pastur law.
    """
    n_rows, width = sample.shape
    if width > _MOST_COLUMNS:
        return True
    covariance = np.atleast_2d(np.cov(sample, rowvar=False))
    apart = np.where(blocks[:, None] == blocks, covariance, 0) + 1e-4 * np.eye(width)
    widest = eigvalsh(covariance, apart, subset_by_index=[width - 1] * 2)[0]
    return bool(widest > (1 + np.sqrt(width / n_rows)) ** 2)


def weights_of(explained: Floats) -> Floats:
    """Return each column's weight. Where no column explains another, none is played down."""
    if not explained.any():
        return np.ones_like(explained)
    return np.sqrt(np.clip(explained / min(_ENOUGH, explained.max()), _LEAST_WEIGHT**2, 1))


def has_gaps(numbers: Floats, control: Any) -> bool:
    """Whether these complete, scaled numbers fall into separate groups by themselves."""
    no_levels = np.empty((len(numbers), 0), np.int8)
    found = core.auto_cluster(numbers, None, 0, 0, 0, np.empty(0), no_levels, 0, False, 0, control)
    return bool(found["labels"].any())
