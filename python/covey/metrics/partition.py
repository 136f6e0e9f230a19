"""A table with its labels, checked and sampled, as the internal indices need it."""

import warnings
from typing import Any, TypedDict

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

    @property
    def has_means(self) -> bool:
        return self.metric == "euclidean"

    def of_means(self, index: Any, power: int = 1) -> float:
        """Return an index of the core that takes the rows themselves."""
        numbers = self.rows.numbers
        if self.measure.weights:
            numbers = numbers * np.sqrt(self.measure.weights)
        with control(self.n_threads) as threads:
            return index(numbers, self.labels, self.weights, power, threads)

    def of_distances(self, index: Any, *arguments: Any) -> Any:
        """Return an index of the core that takes a dissimilarity."""
        with control(self.n_threads) as threads:
            if self.metric == "precomputed":
                distances = core.precomputed(self.rows.numbers)
            else:
                distances = self.measure.between(self.rows, None, threads)
            return index(distances, self.labels, self.weights, *arguments, threads)

    def silhouettes(self, *, swarm: bool) -> tuple[float, NDArray[np.float64]]:
        if self.metric == "precomputed":
            return self.of_distances(core.silhouettes, swarm)
        # Rows that are packed in the order of their clusters need no second copy.
        order = np.argsort(self.labels, kind="stable")
        weights = None if self.weights is None else self.weights[order]
        with control(self.n_threads) as threads:
            distances = self.measure.between(self.rows, None, threads, order)
            score, widths = core.silhouettes(distances, self.labels[order], weights, swarm, threads)
        widths[order] = widths.copy()
        return score, widths

    def centres(self, medoids: ArrayLike | None) -> list[int]:
        if medoids is not None and self.sampled:
            raise ValueError("medoids are rows of the whole table, so sample_size must be None.")
        return [] if medoids is None else np.asarray(medoids).tolist()

    def warn_if_long(self, what: str, *, within_clusters: bool = False) -> None:
        pairs = len(self.labels) ** 2 / 2
        if within_clusters:
            pairs = np.square(np.bincount(self.labels), dtype=np.float64).sum()
        if self.metric != "precomputed":
            n_columns = sum(part.shape[1] for part in self.rows)
            warn_if_long(what, pairs, n_columns, "Pass sample_size=20_000", stacklevel=3)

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
