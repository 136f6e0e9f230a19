"""Symbiotic organisms search with k-means."""

from typing import Any, Self

from numpy.typing import ArrayLike

from covey._checks import check_choice, check_clusters, check_count, check_weights
from covey._memory import check_memory
from covey._native import core
from covey.estimators.centers import RadiusClusterer

# In the order of the core's enumerations.
VARIANTS = ["guided", "sos", "sosk", "isosk"]
INDICES = ["valleys", "davies_bouldin", "cs"]


class SymbioticKMeans(RadiusClusterer):
    """Round clusters, their number and the outliers (ISOSK-means, Ikotun and Ezugwu 2022).

    Parameters
    ----------
    n_clusters : "auto" or int, default="auto"
    max_clusters : int or None, default=None
        The most clusters that may be found. None allows up to 256, at three rows or more each.
    variant : "guided", "sos", "sosk" or "isosk", default="guided"
        "guided" organisms are k-means solutions that exchange, split, merge and relocate centres.
        The others are the published algorithms.
    index : "valleys", "davies_bouldin" or "cs", default="valleys"
        The fitness. "valleys" counts the clusters that a dip in density sets apart; with
        ``n_clusters`` given, the guided search minimises the sum of squares instead.
    n_organisms : int, default=4
    max_iter : int, default=50
    patience : int or None, default=2
        Iterations without a better best organism that end the search.
    random_state, n_threads, max_time, verbose
        As in :class:`KMeans`.

    Attributes
    ----------
    cluster_centers_, labels_, n_clusters_, inertia_, n_iter_, outliers_, radii_
        As in :class:`KMeans` with ``exclude_outliers``.
    k_scores_ : dict of int to float
        Minus the best fitness seen with each number of clusters, so higher is better.
    objective_ : float
        The best organism's fitness; lower is better.
    history_ : ndarray of shape (n_iter_,)
        That fitness after each iteration.
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        max_clusters: int | None = None,
        variant: str = "guided",
        index: str = "valleys",
        n_organisms: int = 4,
        max_iter: int = 50,
        patience: int | None = 2,
        random_state: Any = None,
        n_threads: int | None = None,
        max_time: float | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.max_clusters = max_clusters
        self.variant = variant
        self.index = index
        self.n_organisms = n_organisms
        self.max_iter = max_iter
        self.patience = patience
        self.random_state = random_state
        self.n_threads = n_threads
        self.max_time = max_time
        self.verbose = verbose

    @classmethod
    def paper(
        cls,
        variant: str = "isosk",
        index: str = "davies_bouldin",
        max_clusters: int = 10,
        **parameters: Any,
    ) -> Self:
        """Return the estimator with the published settings; ``parameters`` override them."""
        published: dict[str, Any] = {"n_organisms": 44, "max_iter": 200, "patience": None}
        return cls(
            variant=variant, index=index, max_clusters=max_clusters, **(published | parameters)
        )

    def fit(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster X, shape (n_samples, n_features)."""
        rows = self._numeric_rows(X, reset=True)
        clusters = check_clusters(self.n_clusters, len(rows), allow_auto=True)
        most = 0 if self.max_clusters is None else check_count(self.max_clusters, "max_clusters")
        organisms = check_count(self.n_organisms, "n_organisms", minimum=3)
        centers = clusters or min(most or 256, len(rows))
        check_memory(8 * organisms * centers * rows.shape[1], "The population of organisms")
        with self._fit_control() as control:
            result = core.symbiotic_kmeans(
                rows,
                check_weights(sample_weight, len(rows)),
                clusters,
                most,
                variant=VARIANTS.index(check_choice(self.variant, "variant", VARIANTS)),
                index=INDICES.index(check_choice(self.index, "index", INDICES)),
                organisms=organisms,
                iterations=check_count(self.max_iter, "max_iter"),
                patience=0 if self.patience is None else check_count(self.patience, "patience"),
                seed=self._seed(),
                control=control,
            )
        self._store(result, rows.dtype)
        self.objective_ = result["objective"]
        self.history_ = result["history"]
        self.k_scores_ = result["k_scores"]
        self._warn_if_fewer(clusters)
        if result["at_bound"]:
            self._warn_if_at_bound(self.n_clusters_)
        return self
