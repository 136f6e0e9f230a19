"""What all estimators share."""

import warnings
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from covey._control import control
from covey._native import core

FLOATS = [np.float64, np.float32]


class Clusterer(ClusterMixin, BaseEstimator):
    """A scikit-learn clusterer whose search runs in the C++ core."""

    random_state: Any
    n_threads: int | None
    max_time: float | None
    verbose: bool

    labels_: NDArray[np.int32]
    n_clusters_: int

    def _seed(self) -> int:
        if isinstance(self.random_state, int) and self.random_state >= 0:
            # Seeding NumPy's generator would take longer than a small fit.
            return self.random_state % 2**64
        return int(check_random_state(self.random_state).randint(2**31))

    def _fit_control(self) -> AbstractContextManager[Any]:
        return control(self.n_threads, self.max_time, type(self).__name__ if self.verbose else None)

    def _predict_control(self) -> AbstractContextManager[Any]:
        return control(self.n_threads)

    def _numeric_rows(self, X: ArrayLike, *, reset: bool) -> NDArray[np.floating]:
        """Return X as a finite C-ordered float32 or float64 matrix, copied only if it must be."""
        rows = self._float_rows(X, reset=reset)
        self._check_finite(rows)
        return rows

    def _float_rows(self, X: ArrayLike, *, reset: bool) -> NDArray[np.floating]:
        rows = self._plain_rows(X, reset=reset)
        if rows is None:
            if not reset:
                check_is_fitted(self)
            rows = validate_data(self, X, reset=reset, dtype=FLOATS, ensure_all_finite=False)
        if rows.flags.c_contiguous or not rows.flags.f_contiguous:
            return np.ascontiguousarray(rows)
        # Data frames come by column, and NumPy's copy would take longer than labelling them.
        with self._predict_control() as threads:
            return core.transposed(rows.T, threads)

    def _plain_rows(self, X: Any, *, reset: bool) -> NDArray[np.floating] | None:
        """Return X if it plainly holds floats and, unless ``reset``, the columns of ``fit``.

        scikit-learn's checks take longer than labelling thousands of rows.
        """
        names = getattr(self, "feature_names_in_", None)
        if names is not None:
            if reset or not (hasattr(X, "columns") and np.array_equal(X.columns, names)):
                return None
            X = np.asarray(X)
        if type(X) is not np.ndarray or X.ndim != 2 or not X.size or X.dtype not in FLOATS:
            return None
        if reset:
            self.n_features_in_ = X.shape[1]
        return X if X.shape[1] == getattr(self, "n_features_in_", None) else None

    def _check_finite(self, rows: NDArray[np.floating]) -> None:
        with self._predict_control() as threads:
            finite = core.all_finite(rows, threads)
        if not finite:
            row, column = np.argwhere(~np.isfinite(rows))[0]
            place = f"(first at row {row}, column {column})"
            if np.isinf(rows[row, column]):
                raise ValueError(f"Input X contains infinity {place}.")
            raise ValueError(
                f"Input X contains NaN {place}. {type(self).__name__} needs complete numbers; "
                "AutoCluster and SwarmMedoids accept missing values."
            )

    def _warn_if_fewer(self, asked: int) -> None:
        if self.n_clusters_ < asked:
            warnings.warn(
                f"Found only {self.n_clusters_} distinct clusters for n_clusters={asked}: "
                "X has too few distinct rows.",
                ConvergenceWarning,
                stacklevel=3,
            )

    def _warn_if_at_bound(self, max_clusters: int) -> None:
        if self.n_clusters_ >= max_clusters:
            warnings.warn(
                f"The search reached the bound max_clusters={max_clusters}; the data may have "
                "more groups. Raise max_clusters to find out.",
                ConvergenceWarning,
                stacklevel=3,
            )
