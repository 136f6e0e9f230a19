"""Checks of users' arguments that estimators and metrics share."""

from collections.abc import Collection
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array, check_scalar


def check_weights(sample_weight: ArrayLike | None, n_rows: int) -> NDArray[np.float64] | None:
    """Return one non-negative weight for each row, or None if none were given."""
    if sample_weight is None:
        return None
    if np.isscalar(sample_weight):
        sample_weight = np.full(n_rows, sample_weight)
    weights: Any = sample_weight
    # scikit-learn's check takes as long as a small fit.
    if type(weights) is not np.ndarray or weights.dtype != float or not np.isfinite(weights).all():
        weights = check_array(weights, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, expected ({n_rows},).")
    if weights.min() < 0:
        raise ValueError("sample_weight must not be negative.")
    if not weights.any():
        raise ValueError("sample_weight is zero for every row; at least one must be positive.")
    return np.ascontiguousarray(weights)


def check_choice(value: Any, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")
    return value


def check_count(value: Any, name: str, minimum: int = 1) -> int:
    return int(check_scalar(value, name, Integral, min_val=minimum, max_val=2**31 - 1))


def check_clusters(n_clusters: Any, n_rows: int, *, allow_auto: bool = False) -> int:
    """Return the number of clusters as the core takes it: 0 stands for ``"auto"``."""
    if allow_auto and isinstance(n_clusters, str):
        check_choice(n_clusters, "n_clusters", ["auto"])
        if n_rows < 2:
            raise ValueError(f"Finding groups takes at least 2 rows; got n_samples={n_rows}.")
        return 0
    count = check_count(n_clusters, "n_clusters")
    if count > n_rows:
        raise ValueError(f"n_samples={n_rows} should be >= n_clusters={count}.")
    return count
