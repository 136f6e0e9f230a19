"""Clusters that k-means cannot find: bent, hollow, unequal, touching or in noise."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from covey._checks import check_choice, check_count

_Rows = NDArray[np.float64]
_Groups = list[_Rows]
_Random = np.random.Generator


def _sizes(n_rows: int, shares: Sequence[float]) -> NDArray[np.int64]:
    ends = np.round(n_rows * np.cumsum(shares) / np.sum(shares)).astype(np.int64)
    return np.diff(ends, prepend=0)


def _arc(size: int, radius: float, width: float, turn: float, rng: _Random) -> _Rows:
    angles = rng.uniform(0, 2 * np.pi * turn, size)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return radius * circle + rng.normal(0, width, (size, 2))


def _rings(n_rows: int, n_features: int, rng: _Random) -> _Groups:
    sizes = _sizes(n_rows, [1, 1, 1])
    return [_arc(size, ring + 1, 0.08, 1, rng) for ring, size in enumerate(sizes)]


def _bananas(n_rows: int, n_features: int, rng: _Random) -> _Groups:
    upper, lower = (_arc(size, 1, 0.07, 0.5, rng) for size in _sizes(n_rows, [1, 1]))
    return [upper, np.array([1, 0.5]) - lower]


def _spirals(n_rows: int, n_features: int, rng: _Random) -> _Groups:
    groups = []
    for arm, size in enumerate(_sizes(n_rows, [1, 1])):
        radii = np.sqrt(rng.uniform(0.04, 1, size))
        points = radii * np.exp(1j * np.pi * (3 * radii + arm))
        groups.append(np.column_stack([points.real, points.imag]) + rng.normal(0, 0.02, (size, 2)))
    return groups


def _worms(n_rows: int, n_features: int, rng: _Random) -> _Groups:
    paths: _Groups = []
    while len(paths) < 5:
        bends = np.cumsum(rng.normal(0, 0.02, (rng.integers(40, 90), n_features)), axis=0)
        headings = rng.normal(size=n_features) + np.cumsum(bends, axis=0)
        steps = 0.7 * headings / np.linalg.norm(headings, axis=1, keepdims=True)
        path = rng.uniform(0, 160 / n_features, n_features) + np.cumsum(steps, axis=0)
        if all(cdist(path, other).min() > 8 for other in paths):
            paths.append(path)
    sizes = _sizes(n_rows, [len(path) * rng.uniform(0.5, 1.5) for path in paths])
    return [
        rng.choice(path, size) + rng.normal(size=(size, n_features))
        for path, size in zip(paths, sizes, strict=True)
    ]


def _blobs(
    shares: Sequence[float], spreads: Sequence[float], gap: float
) -> Callable[[int, int, _Random], _Groups]:
    """Return a maker of Gaussians whose neighbours are ``gap`` mean deviations apart."""

    def make(n_rows: int, n_features: int, rng: _Random) -> _Groups:
        centers = np.zeros((1, n_features))
        while (count := len(centers)) < len(shares):
            least = gap * (np.array(spreads[:count]) + spreads[count]) / 2
            anchor, heading = rng.integers(count), rng.normal(size=n_features)
            center = centers[anchor] + 1.01 * least[anchor] * heading / np.linalg.norm(heading)
            if (np.linalg.norm(centers - center, axis=1) > least).all():
                centers = np.vstack([centers, center])
        groups = zip(centers, spreads, _sizes(n_rows, shares), strict=True)
        return [rng.normal(center, spread, (size, n_features)) for center, spread, size in groups]

    return make


_MAKERS = {
    "rings": _rings,
    "bananas": _bananas,
    "spirals": _spirals,
    "worms": _worms,
    "imbalance": _blobs([8, 1], [1, 0.5], gap=10),
    "sizes": _blobs([16, 6, 2, 1], [1, 1, 1, 1], gap=7),
    "densities": _blobs([1, 1, 1, 1], [1, 0.25, 2.5, 0.5], gap=7),
    "touching": _blobs([1] * 6, [1] * 6, gap=4.5),
}
SHAPES = tuple(_MAKERS)


def make_shapes(
    shape: str,
    n_rows: int = 1500,
    *,
    n_features: int = 2,
    background: float = 0.0,
    random_state: Any = 0,
) -> tuple[_Rows, NDArray[np.int64]]:
    """Generate clusters of a given shape, with the rows in random order.

    Parameters
    ----------
    shape : str
        "rings", "bananas" and "spirals" lie in a plane, which more features tilt and blur.
        "worms" are five random curves. "imbalance", "sizes", "densities" and "touching" are
        Gaussians.
    n_rows : int
    n_features : int
        At least 2.
    background : float
        The share of the rows that is uniform noise over the clusters' bounding box.
    random_state : int, Generator or None

    Returns
    -------
    X : ndarray of shape (n_rows, n_features)
    labels : ndarray of shape (n_rows,)
        -1 for the background.
    """
    make = _MAKERS[check_choice(shape, "shape", SHAPES)]
    check_count(n_features, "n_features", minimum=2)
    if not 0 <= background < 1:
        raise ValueError(f"background must be at least 0 and below 1; got {background!r}.")
    rng = np.random.default_rng(random_state)
    n_noise = int(background * check_count(n_rows, "n_rows"))
    groups = make(n_rows - n_noise, n_features, rng)
    rows = np.vstack(groups)
    if rows.shape[1] < n_features:
        plane = np.linalg.qr(rng.normal(size=(n_features, 2)))[0].T
        rows = rows @ plane + rng.normal(0, 0.015 * rows.std(), (len(rows), n_features))
    noise = rng.uniform(rows.min(axis=0), rows.max(axis=0), (n_noise, n_features))
    labels = np.repeat([*range(len(groups)), -1], [*map(len, groups), n_noise])
    order = rng.permutation(n_rows)
    return np.vstack([rows, noise])[order], labels[order]
