"""Medoid swarms for mixed and incomplete tables."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from covey._checks import check_choice, check_clusters, check_count, check_weights
from covey._dissimilarity import (
    Measure,
    check_distances,
    check_metric,
    check_square,
    distance_matrix,
    encode_for,
    take_rows,
)
from covey._memory import check_memory
from covey._native import core
from covey.estimators.base import Clusterer
from covey.metrics.partition import warn_if_long
from covey.tables import Encoded, as_table, encode
from covey.tables.encoding import learn_ranges, naming_infinity

BYTES_PER_ROW_OF_SOLUTION = 12
LINEAR_FITNESSES = ("deviation", "dunn", "davies_bouldin")


class SwarmMedoids(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Clusterer):
    """Clusters of numbers, categories and missing cells, with real rows as their centres.

    Swarms search for k rows and a swap search finishes their work. No n x n matrix of a large
    table is made. After Villuendas-Rey, Barroso-Cubas, Camacho-Nieto and Yáñez-Márquez (2021).

    Parameters
    ----------
    n_clusters : int or "auto", default="auto"
        "auto" takes the k at which the silhouette peaks.
    algorithm : "bee", "firefly" or "bat", default="bee"
    metric : "heom", "gower", "euclidean", "manhattan", "cosine" or "precomputed", default="heom"
        The first two take categories and missing cells, and scale each number by its range.
    fitness : str, default="deviation"
        What the swarms optimise: the sum of the distances to the medoids, or an internal index of
        `covey.metrics`, such as "dunn", "davies_bouldin" or "silhouette".
    max_clusters : int, default=100
        The bound of ``n_clusters="auto"``.
    categorical, numeric, ignore : column names, positions or a mask, optional
        The columns to read as categories, to read as numbers, and to leave out.
    feature_weights : dict by column, or array of shape (n_features,), optional
    population, max_iter : int, default=5
        The individuals and iterations of a swarm.
    n_init : int or "auto", default="auto"
        Independent swarms, of which the best wins. "auto" is two if they agree, else four.
    polish : bool, default=True
        End with the swap search. It applies to the deviation only.
    sample_size : int, "auto" or None, default="auto"
        A larger table is searched on samples of this size and finished on all rows.
    random_state : int, RandomState or None, default=None
    n_threads : int or None, default=None
        None takes OpenMP's limit, which threadpoolctl sets. It never changes the result.
    max_time : float or None, default=None
        Seconds after which the best result so far is returned.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    n_clusters_ : int
    medoid_indices_ : ndarray of shape (n_clusters_,)
        The medoids' positions in X.
    medoids_ : DataFrame of shape (n_clusters_, n_features), or None if precomputed
        Those rows as they were given.
    cluster_centers_ : ndarray of shape (n_clusters_, n_features), or None if precomputed
        The same as an array.
    inertia_ : float
        The weighted sum of all rows' distances to their medoids.
    objective_ : float
        The fitness, on all rows.
    history_ : ndarray
        The winning start's best fitness after each iteration on all rows.
    n_iter_ : int
    outliers_ : ndarray of shape (n_samples,), bool
        Rows that are far from their medoid. They keep a label.
    k_scores_ : dict
        The silhouette of each eligible k, less three times its rise within the next doubling of k;
        empty if k was given.
    schema_ : covey.tables.Schema, or None if precomputed
    """

    medoids_: Any

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        algorithm: str = "bee",
        metric: str = "heom",
        fitness: str = "deviation",
        max_clusters: int = 100,
        categorical: Any = None,
        numeric: Any = None,
        ignore: Any = None,
        feature_weights: Any = None,
        population: int = 5,
        max_iter: int = 5,
        n_init: int | str = "auto",
        polish: bool = True,
        sample_size: int | str | None = "auto",
        random_state: Any = None,
        n_threads: int | None = None,
        max_time: float | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.algorithm = algorithm
        self.metric = metric
        self.fitness = fitness
        self.max_clusters = max_clusters
        self.categorical = categorical
        self.numeric = numeric
        self.ignore = ignore
        self.feature_weights = feature_weights
        self.population = population
        self.max_iter = max_iter
        self.n_init = n_init
        self.polish = polish
        self.sample_size = sample_size
        self.random_state = random_state
        self.n_threads = n_threads
        self.max_time = max_time
        self.verbose = verbose

    @classmethod
    def paper(cls, n_clusters: int, algorithm: str = "bee", **parameters: Any) -> Self:
        """Return CABC, CFA or CNBA as published: one swarm on all rows, under the Dunn index."""
        published: dict[str, Any] = {
            "fitness": "dunn",
            "population": 10,
            "max_iter": 50,
            "n_init": 1,
            "polish": False,
            "sample_size": None,
        }
        return cls(n_clusters, algorithm=algorithm, **(published | parameters))

    def fit(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of a table, or of a square matrix of distances."""
        metric = check_metric(self.metric)
        table = check_square(X) if metric == "precomputed" else as_table(X)
        weights = check_weights(sample_weight, len(table))
        settings = self._settings(*table.shape)
        names = getattr(table, "columns", ())
        # Columns may have names of several types here, which scikit-learn would refuse.
        named = all(isinstance(name, str) for name in names)
        validate_data(self, table if named else np.empty((0, len(names))), skip_check_array=True)
        with self._fit_control() as control:
            if metric == "precomputed":
                self.schema_ = None
                distances = core.precomputed(table)
            else:
                rows = self._learn_columns(metric, table, weights)
                distances = self._measure.between(rows, None, control)
            result = core.swarm_medoids(distances, **settings, weights=weights, control=control)

        self.medoid_indices_, self.labels_ = result["medoids"], result["labels"]
        self.n_clusters_ = self._n_features_out = len(self.medoid_indices_)
        self.inertia_, self.objective_ = result["deviation"], result["objective"]
        self.history_, self.n_iter_ = result["history"], len(result["history"])
        self.outliers_, self.k_scores_ = result["outliers"], result["k_scores"]
        self._fences = result["radii"], result["margins"]
        self.medoids_ = self.cluster_centers_ = None
        if metric != "precomputed":
            self._keep_medoids(table, rows, self.medoid_indices_)
        self._warn_if_fewer(settings["clusters"])
        if not settings["clusters"]:
            self._warn_if_at_bound(settings["max_clusters"])
        return self

    def predict(self, X: Any) -> NDArray[np.int32]:
        """Return each row's nearest medoid. Precomputed X holds distances to the fitted rows."""
        return self._nearest(X)[0]

    def predict_outliers(self, X: Any) -> NDArray[np.bool_]:
        """Return which rows are as far from their medoids as those of ``outliers_``."""

        def flags(from_medoids: Any, rows: Encoded, control: Any) -> Any:
            within = None if self.schema_ is None else self._measure.between(rows, None, control)
            return [core.medoid_outliers(from_medoids, within, *self._fences, control)]

        return self._measured(self._queries(X), flags)[0]

    def score(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> float:
        """Return minus the weighted sum of the rows' distances to their nearest medoids."""
        gaps = self._nearest(X)[1]
        weights = check_weights(sample_weight, len(gaps))
        return -float(gaps.sum() if weights is None else gaps @ weights)

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Return each row's distances to the medoids, shape (n_samples, n_clusters_)."""

        def distances(from_medoids: Any, rows: Encoded, control: Any) -> Any:
            shape = self.n_clusters_, len(rows.numbers)
            return [distance_matrix(from_medoids, shape, np.float64, control).T]

        rows = self._queries(X)
        check_memory(8 * len(rows.numbers) * self.n_clusters_, "The table of distances")
        return self._measured(rows, distances)[0]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        mixed = isinstance(self.metric, str) and core.metric_takes_mixed.get(self.metric, False)
        tags.input_tags.allow_nan = mixed
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags

    def _settings(self, n_rows: int, n_columns: int) -> dict[str, Any]:
        sample_size = n_rows
        if self.sample_size is not None:
            sample_size = _count_or_auto(self.sample_size, "sample_size", 2)
        settings: dict[str, Any] = {
            "clusters": check_clusters(self.n_clusters, n_rows, allow_auto=True),
            "max_clusters": check_count(self.max_clusters, "max_clusters", 2),
            "algorithm": check_choice(self.algorithm, "algorithm", core.swarm_algorithms),
            "fitness": check_choice(self.fitness, "fitness", core.swarm_fitnesses),
            "population": check_count(self.population, "population"),
            "iterations": check_count(self.max_iter, "max_iter", 0),
            "starts": _count_or_auto(self.n_init, "n_init", 1),
            "polish": bool(self.polish),
            "sample_size": sample_size,
            "seed": self._seed(),
        }
        searched = min(n_rows, sample_size or 1024)
        kept = settings["population"] * searched + 4 * settings["starts"]
        check_memory(kept * BYTES_PER_ROW_OF_SOLUTION, f"A population of {self.population:,}")
        if self.fitness not in LINEAR_FITNESSES:
            moves = 2 * settings["population"] * settings["iterations"]
            pairs = (settings["starts"] or 4) * (moves * searched**2 + n_rows**2) / 2
            warn_if_long(f"fitness={self.fitness!r}", pairs, n_columns, "Choose another fitness", 3)
        return settings

    def _learn_columns(self, metric: str, table: Any, weights: Any) -> Encoded:
        kinds = {"categorical": self.categorical, "numeric": self.numeric, "ignore": self.ignore}
        schema, rows = encode_for(metric, table, **kinds)
        if weights is not None and not weights.all():
            # A row of weight zero must not stretch a range.
            learn_ranges(schema, rows.numbers[weights > 0])
        self.schema_, self._measure = schema, Measure.of(metric, schema, self.feature_weights)
        return rows

    def _keep_medoids(self, table: Any, rows: Encoded, indices: NDArray[np.intp]) -> None:
        self.medoid_indices_, self._medoid_cells = indices, list(take_rows(rows, indices))
        self.medoids_ = (
            pd.DataFrame(table[indices], index=indices, copy=False)
            if isinstance(table, np.ndarray)
            else table.take(indices)
        )
        self.cluster_centers_ = self.medoids_.to_numpy()

    def _nearest(self, X: Any) -> list[NDArray[Any]]:
        """Return each row's label, and its distance to that medoid."""
        return self._measured(
            self._queries(X), lambda distances, _, control: core.nearest_medoids(distances, control)
        )

    def _measured(self, rows: Encoded, use: Callable[..., Any]) -> list[NDArray[Any]]:
        """Join what ``use`` makes of the distances from the medoids to each part of the rows."""
        with self._predict_control() as control, naming_infinity(rows, self.schema_):
            return rows.by_parts(lambda part: use(self._from_medoids(part, control), part, control))

    def _queries(self, X: Any) -> Encoded:
        """Return the rows of X encoded or, if precomputed, their distances to the medoids."""
        check_is_fitted(self, "labels_")
        if self.schema_ is not None:
            return encode(X, self.schema_, type(self).__name__)
        matrix = validate_data(self, check_distances(X), reset=False, skip_check_array=True)
        return Encoded.of_numbers(matrix[:, self.medoid_indices_])

    def _from_medoids(self, rows: Encoded, control: Any) -> Any:
        if self.schema_ is None:
            return core.precomputed(np.ascontiguousarray(rows.numbers.T))
        return self._measure.between(Encoded(*self._medoid_cells), rows, control)


def _count_or_auto(value: Any, name: str, minimum: int) -> int:
    """Return the count as the core takes it: 0 stands for "auto"."""
    if isinstance(value, str):
        check_choice(value, name, ["auto"])
        return 0
    return check_count(value, name, minimum)
