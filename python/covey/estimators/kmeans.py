"""k-means, as a drop-in for scikit-learn's."""

from collections.abc import Callable
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array, check_random_state, check_scalar

from covey._checks import check_choice, check_clusters, check_count, check_weights
from covey._native import core
from covey.estimators.centers import RadiusClusterer


class KMeans(RadiusClusterer):
    """k-means clustering of dense numeric data.

    Parameters
    ----------
    n_clusters : int, default=8
    init : "k-means++", "random", array of shape (n_clusters, n_features) or callable
        A callable is given ``(X, n_clusters, random_state=...)`` and returns the centres.
    n_init : "auto" or int, default="auto"
        Starts, of which the best is kept. "auto" is 10 for "random" or a callable, else 1.
    max_iter : int, default=300
    tol : float, default=1e-4
        Stop once the centres' squared shift is below this share of the mean column variance.
    exclude_outliers : bool, default=False
        Leave rows farther than median + 4.4478 MAD of their cluster's distances out of its mean,
        and seed so that outliers attract no centre.
    random_state : int, RandomState or None, default=None
    n_threads : int or None, default=None
        None takes OpenMP's limit, which threadpoolctl sets. It never changes the result.
    max_time : float or None, default=None
        Seconds after which the best result so far is returned.
    verbose : bool, default=False
        Show a progress bar.
    copy_x, algorithm
        Accepted as in scikit-learn. X is never changed, and "lloyd" and "elkan" are the same here.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters_, n_features)
    labels_ : ndarray of shape (n_samples,)
    n_clusters_ : int
        Less than ``n_clusters`` only if X has fewer distinct rows.
    inertia_ : float
        The weighted sum of squared distances over all rows, outliers too.
    n_iter_ : int
    outliers_ : ndarray of shape (n_samples,), bool
        All False unless ``exclude_outliers``. Outliers keep a label.
    radii_ : ndarray of shape (n_clusters_,)
        The distance from each centre beyond which a row is an outlier.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: str | ArrayLike | Callable[..., ArrayLike] = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        exclude_outliers: bool = False,
        random_state: Any = None,
        n_threads: int | None = None,
        max_time: float | None = None,
        verbose: bool = False,
        copy_x: bool = True,
        algorithm: str = "lloyd",
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.exclude_outliers = exclude_outliers
        self.random_state = random_state
        self.n_threads = n_threads
        self.max_time = max_time
        self.verbose = verbose
        self.copy_x = copy_x
        self.algorithm = algorithm

    def fit(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster X, shape (n_samples, n_features)."""
        rows = self._numeric_rows(X, reset=True)
        clusters = check_clusters(self.n_clusters, len(rows))
        check_choice(self.algorithm, "algorithm", ["lloyd", "elkan"])
        seeding = self.init if isinstance(self.init, str) else None
        if seeding is not None:
            check_choice(seeding, "init", ["k-means++", "random"])
        settings = {
            "rows": rows,
            "weights": check_weights(sample_weight, len(rows)),
            "clusters": clusters,
            "random_rows": seeding == "random",
            "starts": self._starts(),
            "max_iterations": check_count(self.max_iter, "max_iter"),
            "tolerance": check_scalar(self.tol, "tol", Real, min_val=0),
            "exclude_outliers": bool(self.exclude_outliers),
            "seed": self._seed(),
        }
        with self._fit_control() as control:
            results = (
                core.kmeans(**settings, initial_centers=centers, control=control)
                for centers in self._given_centers(rows, clusters)
            )
            result = min(results, key=lambda found: found["inertia"])
        self._store(result, rows.dtype)
        self._warn_if_fewer(clusters)
        return self

    def _starts(self) -> int:
        if not isinstance(self.n_init, str):
            return check_count(self.n_init, "n_init")
        check_choice(self.n_init, "n_init", ["auto"])
        by_chance = callable(self.init) or (isinstance(self.init, str) and self.init == "random")
        return 10 if by_chance else 1

    def _given_centers(self, rows: NDArray[np.floating], clusters: int) -> list[Any]:
        """Return the user's starting centres, or ``[None]`` if the core is to choose them."""
        if isinstance(self.init, str):
            return [None]
        given: list[Any] = [self.init]
        if callable(self.init):
            state = check_random_state(self.random_state)
            given = [self.init(rows, clusters, random_state=state) for _ in range(self._starts())]
        starts = [check_array(centers, dtype=np.float64, input_name="init") for centers in given]
        for centers in starts:
            if centers.shape != (clusters, rows.shape[1]):
                raise ValueError(
                    f"The shape of the initial centers {centers.shape} does not match "
                    f"(n_clusters, n_features) = {(clusters, rows.shape[1])}."
                )
        return starts
