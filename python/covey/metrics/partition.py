"""A table with its labels, checked and sampled, as the internal indices need it."""

import warnings
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_random_state

from covey._checks import check_count, check_weights
from covey._control import control
from covey._dissimilarity import Measure, check_metric, check_square, encode_for, take_rows
from covey._native import core
from covey.metrics.labels import label_codes
from covey.tables import Encoded, as_table

# Pairs times columns that take about ten seconds on two cores.
LONG_RUN = 3e11
WIDE = 16
# The pairs of rows that an index compares: all, those within a cluster, or hardly any.
Pairs: TypeAlias = Literal["all", "within", "few"]


class LongRunWarning(UserWarning):
    """A computation that is quadratic in the rows is about to take long."""


def warn_if_long(what: str, pairs: float, n_columns: int, advice: str, stacklevel: int) -> None:
    if pairs * (n_columns + 4) > LONG_RUN:
        warnings.warn(
            f"{what} is quadratic in the rows, and will compare up to {pairs:.1e} pairs of them. "
            f"{advice} for a quicker result; Ctrl-C stops it.",
            LongRunWarning,
            stacklevel=stacklevel + 1,
        )


class Options(TypedDict, total=False):
    """What every internal index takes.

    Attributes
    ----------
    metric : "euclidean" (default), "manhattan", "cosine", "heom", "gower" or "precomputed"
    sample_weight : array of shape (n_samples,)
        A row of weight w counts as w rows.
    sample_size, random_state
        Score a random subset of this size, drawn as in scikit-learn.
    categorical, numeric, ignore : column names, positions or a mask
    feature_weights : dict by column, or array of shape (n_features,)
    n_threads : int
    """

    metric: str
    sample_weight: ArrayLike | None
    sample_size: int | None
    random_state: Any
    categorical: Any
    numeric: Any
    ignore: Any
    feature_weights: Any
    n_threads: int | None


class Partition:
    def __init__(
        self,
        X: Any,
        labels: ArrayLike,
        *,
        metric: str = "euclidean",
        sample_weight: ArrayLike | None = None,
        sample_size: int | None = None,
        random_state: Any = None,
        categorical: Any = None,
        numeric: Any = None,
        ignore: Any = None,
        feature_weights: Any = None,
        n_threads: int | None = None,
    ) -> None:
        self.metric = check_metric(metric)
        self.n_threads = n_threads
        kinds = {"categorical": categorical, "numeric": numeric, "ignore": ignore}
        self.measure, self.rows = _read(self.metric, X, kinds, feature_weights)
        n_rows = len(self.rows.numbers)
        self.labels = label_codes(labels, "labels")
        if len(self.labels) != n_rows:
            raise ValueError(f"X has {n_rows} rows, but there are {len(self.labels)} labels.")
        self.weights = check_weights(sample_weight, n_rows)
        self.sampled = sample_size is not None
        if sample_size is not None:
            size = check_count(sample_size, "sample_size")
            self._keep(check_random_state(random_state).permutation(n_rows)[:size])
        self._check_label_count()

    def score(
        self,
        name: str,
        pairs: Pairs = "all",
        medoids: ArrayLike | None = None,
        *,
        swarm: bool = False,
        power: int = 1,
    ) -> float:
        """Return an index of the core: around the clusters' means if it and the metric have any."""
        if medoids is not None and self.sampled:
            raise ValueError("medoids are rows of the whole table, so sample_size must be None.")
        if self.metric == "euclidean" and medoids is None and name in core.indices_of_means:
            numbers = self.rows.numbers
            if self.measure.weights:
                numbers = numbers * np.sqrt(self.measure.weights)
            with control(self.n_threads) as threads:
                return core.indices_of_means[name](
                    numbers, self.labels, self.weights, power, threads
                )
        self.warn_if_long(name, pairs, stacklevel=3)
        centres = [] if medoids is None else np.asarray(medoids).tolist()
        return self._on_distances(core.internal_indices[name], centres, swarm, power)

    def silhouettes(self, *, swarm: bool) -> NDArray[np.float64]:
        self.warn_if_long("silhouette", "all", stacklevel=3)
        widths = np.empty(len(self.labels))
        widths[self._order([])] = self._on_distances(core.silhouette_widths, [], swarm, 1)
        return widths

    def warn_if_long(self, name: str, pairs: Pairs, stacklevel: int) -> None:
        if pairs == "few" or self.metric == "precomputed":
            return
        count = len(self.labels) ** 2 / 2
        if pairs == "within":
            count = np.square(np.bincount(self.labels), dtype=np.float64).sum()
        n_columns = self.rows.numbers.shape[1] + self.rows.codes.shape[1]
        warn_if_long(f"{name}_score", count, n_columns, "Pass sample_size=20_000", stacklevel + 1)

    def _order(self, medoids: list[int]) -> Any:
        """The core needs the rows by cluster. If a wide table comes so, it is copied only once."""
        if medoids or self.metric == "precomputed" or self.rows.numbers.shape[1] < WIDE:
            return slice(None)
        return np.argsort(self.labels, kind="stable")

    def _on_distances(self, index: Any, medoids: list[int], *arguments: Any) -> Any:
        order = self._order(medoids)
        weights = None if self.weights is None else self.weights[order]
        with control(self.n_threads) as threads:
            if self.metric == "precomputed":
                distances = core.precomputed(self.rows.numbers)
            else:
                listed = None if isinstance(order, slice) else order
                distances = self.measure.between(self.rows, None, threads, listed)
            return index(distances, self.labels[order], weights, medoids, *arguments, threads)

    def _keep(self, chosen: NDArray[np.intp]) -> None:
        self.rows = take_rows(self.rows, chosen)
        if self.metric == "precomputed":
            self.rows = self.rows._replace(numbers=self.rows.numbers.take(chosen, axis=1))
        self.labels = self.labels[chosen]
        self.weights = None if self.weights is None else self.weights[chosen]

    def _check_label_count(self) -> None:
        n_rows = len(self.labels)
        low, high = self.labels.min(), self.labels.max()
        # Counting is needed only if every row might have a label of its own.
        count = len(np.unique(self.labels)) if high - low + 1 >= n_rows else 1 + (low < high)
        if count < 2 or (count == n_rows and self.weights is None):
            raise ValueError(
                f"Number of labels is {count}. Valid values are 2 to n_samples - 1 (inclusive)."
            )


def _read(metric: str, X: Any, kinds: dict[str, Any], weights: Any) -> tuple[Measure, Encoded]:
    if metric == "precomputed":
        table = check_square(X)
    else:
        table = as_table(X)
        chosen = any(choice is not None for choice in (*kinds.values(), weights))
        if chosen or core.metric_takes_mixed[metric] or not isinstance(table, np.ndarray):
            schema, encoded = encode_for(metric, table, **kinds)
            return Measure.of(metric, schema, weights), encoded
    return Measure.of(metric), Encoded.of_numbers(np.require(table, requirements=["ALIGNED"]))
