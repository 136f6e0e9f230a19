"""What the estimators whose model is a set of centres share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags

from covey._checks import check_weights
from covey._memory import check_memory
from covey._native import core
from covey.estimators.base import Clusterer


class CenterClusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Clusterer):
    """Labels a row by its nearest centre."""

    cluster_centers_: NDArray[np.floating]
    inertia_: float
    n_iter_: int

    def predict(self, X: ArrayLike) -> NDArray[np.int32]:
        """Return the nearest centre of each row of X, shape (n_samples,)."""
        rows = self._float_rows(X, reset=False)
        try:
            with self._predict_control() as control:
                return core.nearest_centers(rows, self.cluster_centers_, control)
        except ValueError:
            # The kernel notices NaN and infinity as it goes, which spares a pass over the rows.
            self._check_finite(rows)
            raise

    def transform(self, X: ArrayLike) -> NDArray[np.floating]:
        """Return the distance from each row to each centre, shape (n_samples, n_clusters_)."""
        rows = self._numeric_rows(X, reset=False)
        check_memory(len(rows) * self.n_clusters_ * rows.itemsize, "The table of distances")
        with self._predict_control() as control:
            return core.center_distances(rows, self.cluster_centers_, control)

    def _errors(self, X: ArrayLike) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """Return each row's label and its squared distance to that centre."""
        rows = self._numeric_rows(X, reset=False)
        with self._predict_control() as control:
            return core.nearest_errors(rows, self.cluster_centers_, control)

    def score(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> float:
        """Return minus the sum of squared distances from the rows of X to their centres."""
        _, errors = self._errors(X)
        weights = check_weights(sample_weight, len(errors))
        return -float(errors.sum() if weights is None else errors @ weights)

    def _store(self, result: dict[str, Any], dtype: np.dtype[Any]) -> None:
        self.cluster_centers_ = result["centers"].astype(dtype, copy=False)
        self.labels_ = result["labels"]
        self.n_clusters_ = len(self.cluster_centers_)
        self.inertia_ = result["inertia"]
        self.n_iter_ = result["iterations"]

    @property
    def _n_features_out(self) -> int:
        return self.n_clusters_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class RadiusClusterer(CenterClusterer):
    """Also flags the rows that lie beyond their cluster's radius."""

    def predict_outliers(self, X: ArrayLike) -> NDArray[np.bool_]:
        """Return whether each row of X is an outlier, shape (n_samples,)."""
        labels, errors = self._errors(X)
        return errors > (self.radii_**2)[labels]

    def _store(self, result: dict[str, Any], dtype: np.dtype[Any]) -> None:
        super()._store(result, dtype)
        searched = len(result["radii"]) > 0
        self.outliers_ = result["outliers"] if searched else np.zeros(len(self.labels_), bool)
        self.radii_ = result["radii"] if searched else np.full(self.n_clusters_, np.inf)
