"""How clearly groups stand apart, judged on a sample."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from covey.metrics import silhouette_samples

NEIGHBOURS = 10
BLOCK_ROWS = 128


@dataclass(frozen=True)
class Clarity:
    """Two views, since the silhouette alone would call two distant rings a poor grouping."""

    silhouette: float
    unmixed: float  # the share of rows whose nearest neighbours are all of their own group

    @property
    def grade(self) -> int:
        """From 0 to 3; 0.25, 0.5 and 0.7 are the customary steps of the silhouette."""
        if self.silhouette >= 0.7 or self.unmixed >= 0.99:
            return 3
        if self.silhouette >= 0.5 or self.unmixed >= 0.97:
            return 2
        return int(self.silhouette >= 0.25)

    @property
    def word(self) -> str:
        return ("weak", "overlapping", "fairly clear", "clear")[self.grade]

    @property
    def sentence(self) -> str:
        return (
            "The groups are weakly separated: read them as one way to divide the rows.",
            "The groups differ but overlap: rows near a border could belong to either side.",
            "The groups are fairly clear, though they touch in places.",
            "The groups are clearly separated.",
        )[self.grade]


def _unmixed(points: NDArray[np.float64], labels: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Tell for each row whether enough of its own group are nearer than any other row."""
    # Copies of a row would vouch for each other, so each counts as one neighbour.
    digests = (points * np.random.default_rng(0).random(points.shape[1])).sum(axis=1)
    distinct = np.unique(digests + 1j * labels, return_index=True)[1]
    distinct = distinct[np.argsort(labels[distinct], kind="stable")]
    others, sizes = points[distinct], np.bincount(labels[distinct])
    halves, ends = np.einsum("ij,ij->i", others, others) / 2, np.cumsum(sizes)
    unmixed = np.zeros(len(points), bool)
    for group in np.flatnonzero(sizes):
        own = slice(ends[group] - sizes[group], ends[group])
        # The row itself is among the nearer ones. A small group has fewer to offer.
        needed = np.clip(sizes[group] // 2, 1, NEIGHBOURS) + 1
        members = np.flatnonzero(labels == group)
        for rows in np.array_split(members, len(members) // BLOCK_ROWS + 1):
            nearness = points[rows] @ others.T - halves
            inside = nearness[:, own].copy()
            nearness[:, own] = -np.inf
            unmixed[rows] = (inside > nearness.max(axis=1, keepdims=True)).sum(axis=1) >= needed
    return unmixed


def measure_clarity(
    points: NDArray[np.float64], labels: NDArray[np.intp], k: int
) -> NDArray[np.float64]:
    """Return each group's silhouette and unmixed share, shape (k, 2); NaN where unknown."""
    sizes = np.bincount(labels, minlength=k)
    if not 1 < np.count_nonzero(sizes) < len(labels):
        return np.full((k, 2), np.nan)
    silhouettes = silhouette_samples(points, labels)

    unmixed = _unmixed(points, labels)
    sums = np.column_stack([np.bincount(labels, row, k) for row in (silhouettes, unmixed)])
    return sums / np.where(sizes, sizes, np.nan)[:, None]
