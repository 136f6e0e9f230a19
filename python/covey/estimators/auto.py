"""One call for any table."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from covey._checks import check_choice, check_clusters, check_count, check_weights
from covey._native import core
from covey._words import listing
from covey.estimators.base import Clusterer
from covey.preparation import prepare
from covey.profiles import profile_clusters
from covey.tables import Encoded, as_frame, as_table, encode
from covey.tables.encoding import naming_infinity

METHODS = ["auto", "kmeans", "gaussian", "ensemble"]  # in the order of the core's enumeration


class AutoCluster(TransformerMixin, Clusterer):
    """Finds the groups in any table: it prepares the columns, and picks the method and k.

    Parameters
    ----------
    n_clusters : "auto" or int, default="auto"
        "auto" answers 1 for a single cloud.
    method : "auto", "kmeans", "gaussian" or "ensemble", default="auto"
        Round clusters, clusters with a covariance each, or any shape. "auto" tries all three and
        keeps the one in which most clusters are set apart by a dip in density or, if there are
        categories, the one that tells most about the columns.
    max_clusters : int or None, default=None
        The most clusters that may be found. None allows up to 256, at three rows or more each.
    ignore, categorical, numeric : column names, positions or a mask, optional
        Columns to leave out, to use as categories, and to use as numbers. The last two are used
        even if they look like identifiers.
    scale : "auto" or bool, default="auto"
        Whether to standardise each column of numbers. "auto" does, unless they share a unit.
    random_state, n_threads, max_time, verbose
        As in :class:`KMeans`.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The largest cluster is 0.
    n_clusters_ : int
    cluster_sizes_ : ndarray of shape (n_clusters_,)
        The rows in each cluster, or their total weight.
    outliers_ : ndarray of shape (n_samples,), bool
        Stray rows. They keep a label.
    method_ : str
    candidates_ : DataFrame
        The ``method``, ``n_clusters`` and ``score`` of the chosen candidate, then of the others.
    k_scores_ : dict of int to float
        The chosen method's evidence for each number of clusters; higher is better.
    stability_ : ndarray of shape (n_clusters_,)
        From 0 to 1, how well each cluster comes back from parts of the rows.
    columns_ : DataFrame
        For each column, its ``kind``, its ``treatment`` and whether it is ``used``.
    notes_ : list of str
        What a reader of the result should know, in plain words.
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        method: str = "auto",
        max_clusters: int | None = None,
        ignore: Any = None,
        categorical: Any = None,
        numeric: Any = None,
        scale: bool | str = "auto",
        random_state: Any = None,
        n_threads: int | None = None,
        max_time: float | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.max_clusters = max_clusters
        self.ignore = ignore
        self.categorical = categorical
        self.numeric = numeric
        self.scale = scale
        self.random_state = random_state
        self.n_threads = n_threads
        self.max_time = max_time
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster a pandas, Polars or Arrow table, or an array."""
        table = as_table(X)
        clusters = check_clusters(self.n_clusters, len(table), allow_auto=True)
        most = 0 if self.max_clusters is None else check_count(self.max_clusters, "max_clusters")
        method = METHODS.index(check_choice(self.method, "method", METHODS))
        if not isinstance(self.scale, bool | np.bool_):
            check_choice(self.scale, "scale", ["auto"])
        weights = check_weights(sample_weight, len(table))

        with self._predict_control() as control:
            preparation, encoded, columns = prepare(table, weights, self.get_params(), control)
            matrix, levels = preparation.matrix(encoded, control), preparation.levels(encoded)
        del encoded
        with self._fit_control() as control:
            result = core.auto_cluster(
                matrix,
                weights,
                clusters,
                most,
                method,
                steps=preparation.steps,
                levels=levels,
                numbers=len(preparation.schema.numbers),
                related=preparation.related,
                seed=self._seed(),
                control=control,
            )
        del matrix

        self._preparation, self.columns_ = preparation, columns
        self._store_names()
        self._store(result)
        self.cluster_sizes_ = np.bincount(self.labels_, weights)
        self._description = self._describe(as_frame(table), weights)
        self.notes_ = self._notes(separated=result["separated"] or clusters > 0)
        self._warn_if_fewer(clusters)
        if result["at_bound"]:
            self._warn_if_at_bound(self.n_clusters_)
        return self

    def predict(self, X: Any) -> NDArray[np.int32]:
        """Return the cluster of each raw row. Columns are matched by name."""
        return self._place(X, outliers=False)[0]

    def predict_outliers(self, X: Any) -> NDArray[np.bool_]:
        """Return whether each raw row is a stray."""
        return self._place(X)[1]

    def transform(self, X: Any) -> NDArray[np.floating]:
        """Return the rows as they are clustered: scaled numbers, then indicators, with no holes."""
        check_is_fitted(self)
        encoded = encode(X, self._preparation.schema, type(self).__name__)
        with self._predict_control() as control, naming_infinity(encoded, self._preparation.schema):
            return self._preparation.matrix(encoded, control)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the name of each column of :meth:`transform`."""
        check_is_fitted(self)
        return np.array(self._preparation.names, dtype=object)

    def describe(self) -> pd.DataFrame:
        """Return each cluster's size, stability, traits and typical values, in original units."""
        check_is_fitted(self)
        description = self._description.copy()
        # Models of release 0.1.0 hold their sizes in the description alone.
        if (sizes := getattr(self, "cluster_sizes_", None)) is not None:
            description["size"] = sizes if (sizes % 1).any() else sizes.astype(np.int64)
            description["share"] = sizes / sizes.sum()
        return description

    def _place(self, X: Any, outliers: bool = True) -> list[NDArray[Any]]:
        """Return the labels and, if asked, which rows are outliers."""
        check_is_fitted(self)
        preparation = self._preparation
        encoded = encode(X, preparation.schema, type(self).__name__)

        def place(rows: Encoded) -> Any:
            matrix, levels = preparation.matrix(rows, control), preparation.levels(rows)
            return core.place_rows(matrix, levels, self._model, outliers, control)[: 1 + outliers]

        with self._predict_control() as control, naming_infinity(encoded, preparation.schema):
            return encoded.by_parts(place)

    def _store_names(self) -> None:
        names = self._preparation.schema.names
        self.n_features_in_ = len(names)
        self.__dict__.pop("feature_names_in_", None)
        if all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, dtype=object)

    def _store(self, result: dict[str, Any]) -> None:
        self._model = result["model"]
        self.labels_, self.outliers_ = result["labels"], result["outliers"]
        self.stability_ = result["stability"]
        candidates = [(METHODS[method], k, score) for method, k, score in result["candidates"]]
        self.candidates_ = pd.DataFrame(candidates, columns=["method", "n_clusters", "score"])
        self.method_, self.n_clusters_, _ = candidates[0]
        self.k_scores_ = result["k_scores"]

    def _describe(self, frame: pd.DataFrame, weights: Any) -> pd.DataFrame:
        coded = {c.name for c in self._preparation.schema.columns if c.kind == "categorical"}
        used = frame.loc[:, self.columns_["used"].to_numpy()]
        description = profile_clusters(
            used, self.labels_, weights, outliers=self.outliers_, categorical=coded
        ).to_frame()
        description.insert(2, "stability", self.stability_, allow_duplicates=True)
        return description

    def _notes(self, *, separated: bool) -> list[str]:
        unused = self.columns_["treatment"][~self.columns_["used"].to_numpy()]
        reasons: dict[str, list[Any]] = {}
        for name, treatment in unused.items():
            reasons.setdefault(treatment.removeprefix("left out: "), []).append(name)
        reasons.pop("as asked", None)
        notes = [f"Left out {listing(names)}: {reason}." for reason, names in reasons.items()]
        if self.n_clusters_ == 1 and self.n_clusters == "auto" and self.max_clusters != 1:
            notes.append(
                "The rows form one cloud with no separate groups. To segment it anyway, give the "
                "number of parts: n_clusters=3 in Python, or --k 3 on the command line."
            )
        elif not separated and self.n_clusters_ > 1:
            notes.append(
                "The groups overlap: no clear gap parts them, so read them as segments of one "
                "uneven cloud."
            )
        return notes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags
