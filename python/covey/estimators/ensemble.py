"""Clusters of any shape."""

import math
import warnings
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from covey._checks import check_choice, check_clusters, check_count, check_weights
from covey._native import core
from covey.estimators.base import Clusterer


class EnsembleKMeans(Clusterer):
    """Clusters of any shape: rings, bands, blobs of unequal size, with or without noise.

    Many small cells cover the data. Their centres are the nodes of a graph, which is cut where
    the density has a valley, and each row takes the label of its nearest node.

    Parameters
    ----------
    n_clusters : "auto" or int, default="auto"
        "auto" keeps the valleys that are statistically significant, and gives one cluster if
        there is none. With a fixed ``radius`` it merges nodes down to ``merge_threshold``.
    radius : "auto" or float, default="auto"
        "auto" follows the local density. A number gives the published method; see `paper`.
    similarity : "midpoint" or "nine_point", default="midpoint"
        With a fixed radius, the weight of an edge: the paper's Eq. 11 or its Eq. 3-5.
    merge_threshold : float, default=0.01
        With a fixed radius and ``n_clusters="auto"``, the least similarity at which groups of
        nodes merge, relative to the median edge (Eq. 13-14).
    scale : bool, default=False
        Scale each column to [0, 1] first; ``radius`` is then in those units.
    sample_size : "auto" or int, default="auto"
        A larger table is searched on a weighted summary of about this many rows. "auto" is 20,000
        for up to 5 columns and falls to 3,000 for hundreds.
    random_state : int, RandomState or None, default=None
        Draws the summary and, with a fixed radius, the starts.
    n_threads : int or None, default=None
        None takes OpenMP's limit, which threadpoolctl sets. It never changes the result.
    max_time : float or None, default=None
        Seconds after which the nodes found so far are cut and returned.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    n_clusters_ : int
    outliers_ : ndarray of shape (n_samples,), bool
        Background noise: rows beyond the radius of their nearest node. They keep a label.
    nodes_ : ndarray of shape (n_nodes, n_features)
        The local centres, in the units of X.
    node_labels_ : ndarray of shape (n_nodes,)
    node_radii_ : ndarray of shape (n_nodes,)
        How far each node reaches, after scaling. Negative for a node in the background.
    graph_ : scipy.sparse.csr_array of shape (n_nodes, n_nodes)
        Symmetric; an edge weighs the rows between two nodes by the inverse of the distance.
    k_scores_ : dict of int to float
        For counts near the one that the valleys chose, the margin in standard deviations by which
        all valleys are significant and no merged one was. Otherwise empty.
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        radius: float | str = "auto",
        *,
        similarity: str = "midpoint",
        merge_threshold: float = 0.01,
        scale: bool = False,
        sample_size: int | str = "auto",
        random_state: Any = None,
        n_threads: int | None = None,
        max_time: float | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.radius = radius
        self.similarity = similarity
        self.merge_threshold = merge_threshold
        self.scale = scale
        self.sample_size = sample_size
        self.random_state = random_state
        self.n_threads = n_threads
        self.max_time = max_time
        self.verbose = verbose

    @classmethod
    def paper(cls, k: int | str, radius: float, **parameters: Any) -> Self:
        """Return the method of Zhou, Lu & Saeidlou (2022); ``radius`` is for columns in [0, 1]."""
        return cls(k, radius, **{"scale": True, **parameters})

    def fit(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster X, shape (n_samples, n_features)."""
        rows = self._numeric_rows(X, reset=True)
        clusters = check_clusters(self.n_clusters, len(rows), allow_auto=True)
        similarity = check_choice(self.similarity, "similarity", ["midpoint", "nine_point"])
        threshold = check_scalar(self.merge_threshold, "merge_threshold", Real, min_val=0)
        radius = self._fixed_radius()
        with self._fit_control() as control:
            result = core.ensemble_kmeans(
                rows,
                check_weights(sample_weight, len(rows)),
                clusters=clusters,
                radius=radius,
                nine_point=similarity == "nine_point",
                merge_threshold=threshold,
                scale=bool(self.scale),
                sample_size=self._summary_rows(),
                seed=self._seed(),
                control=control,
            )
        self._store(result)
        if radius == 0:
            self._warn_if_fewer(clusters)
        elif self.n_clusters_ < clusters:
            warnings.warn(
                f"Found only {self.n_clusters_} clusters for n_clusters={clusters}: "
                f"radius={radius} is too large, or X has too few distinct rows.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.int32]:
        """Return the label of each row's nearest node."""
        rows = self._scaled_rows(X)
        with self._predict_control() as control:
            return self.node_labels_[core.nearest_centers(rows, self._scaled_nodes, control)]

    def predict_outliers(self, X: ArrayLike) -> NDArray[np.bool_]:
        """Return which rows are background noise."""
        rows = self._scaled_rows(X)
        with self._predict_control() as control:
            nearest, squares = core.nearest_errors(rows, self._scaled_nodes, control)
        return np.sqrt(squares) > self.node_radii_[nearest]

    @property
    def graph_(self) -> sparse.csr_array:
        check_is_fitted(self)
        size = len(self.nodes_)
        upper = sparse.csr_array((self._edge_weights, self._edge_ends.T), shape=(size, size))
        return upper + upper.T

    def _fixed_radius(self) -> float:
        if isinstance(self.radius, str):
            check_choice(self.radius, "radius", ["auto"])
            return 0
        return check_scalar(
            self.radius, "radius", Real, min_val=0, max_val=math.inf, include_boundaries="neither"
        )

    def _summary_rows(self) -> int:
        if isinstance(self.sample_size, str):
            check_choice(self.sample_size, "sample_size", ["auto"])
            return 0
        return check_count(self.sample_size, "sample_size", minimum=2)

    def _store(self, result: dict[str, Any]) -> None:
        self.labels_ = result["labels"]
        self.n_clusters_ = result["clusters"]
        self.outliers_ = result["outliers"]
        self.node_labels_ = result["node_labels"]
        self.node_radii_ = result["node_radii"]
        self.k_scores_ = result["k_scores"]
        self.nodes_ = self._scaled_nodes = result["nodes"]
        self._offset, self._factor = result["offset"], result["factor"]
        if self._factor.size:
            self.nodes_ = self._offset + self.nodes_ / np.where(self._factor > 0, self._factor, 1)
        self._edge_ends = result["edge_ends"].reshape(-1, 2)
        self._edge_weights = result["edge_weights"]

    def _scaled_rows(self, X: ArrayLike) -> NDArray[np.floating]:
        rows = self._numeric_rows(X, reset=False)
        return (rows - self._offset) * self._factor if self._factor.size else rows
