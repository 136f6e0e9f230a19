"""From a table and the name of a metric to the core's dissimilarity."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import issymmetric
from sklearn.utils import check_array

from covey._checks import check_choice
from covey._memory import check_memory
from covey._native import core
from covey.tables import Encoded, Schema, as_table, fit_encode
from covey.tables.kinds import positions_of

_ALIASES = {"l2": "euclidean", "l1": "manhattan", "cityblock": "manhattan"}


def check_metric(metric: Any) -> str:
    check_choice(metric, "metric", [*core.metric_takes_mixed, "precomputed", *_ALIASES])
    return _ALIASES.get(metric, metric)


@dataclass(eq=False)
class Measure:
    """A metric with the ranges, levels and weights of its columns."""

    metric: str
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    n_levels: list[int]
    weights: list[float]

    @classmethod
    def of(cls, metric: str, schema: Schema | None = None, feature_weights: Any = None) -> Self:
        """Only a metric that takes nothing but numbers, unweighted, can do without a schema."""
        if schema is None:
            return cls(metric, np.empty(0), np.empty(0), [], [])
        mixed = core.metric_takes_mixed[metric]
        numbers, categories = (schema.numbers, schema.categories) if mixed else ([], [])
        return cls(
            metric,
            np.array([column.low for column in numbers]),
            np.array([column.high for column in numbers]),
            [len(column.counts) for column in categories if column.counts is not None],
            [] if feature_weights is None else _column_weights(feature_weights, schema),
        )

    def between(self, rows: Encoded, cols: Encoded | None, control: Any, order: Any = None) -> Any:
        """Return the dissimilarity from ``rows[order]`` to another table, or to itself."""
        larger = rows if cols is None or len(rows.codes) > len(cols.codes) else cols
        check_memory(3 * larger.numbers.nbytes + 2 * larger.codes.nbytes, "Comparing these rows")
        between = core.table_distances[self.metric]
        return between(rows, cols, self.low, self.high, self.n_levels, self.weights, order, control)


def encode_for(metric: str, X: Any, **kinds: Any) -> tuple[Schema, Encoded]:
    """Encode a table; for a metric that takes only numbers, booleans are 0 and 1."""
    table = as_table(X)
    schema, encoded = fit_encode(table, **kinds)
    if core.metric_takes_mixed[metric] or not encoded.codes.shape[1]:
        return schema, encoded
    text = [column.name for column in schema.categories if column.kind != "boolean"]
    if text:
        raise ValueError(
            f"metric={metric!r} needs numbers, but these columns hold categories: {text[:10]}. "
            "Use metric='heom' or 'gower', or ignore them."
        )
    numeric = [column.name for column in schema.columns if column.kind in ("numeric", "boolean")]
    return fit_encode(table, numeric=numeric, ignore=kinds.get("ignore"))


def take_rows(encoded: Encoded, rows: Any) -> Encoded:
    return Encoded(encoded.numbers[rows], encoded.codes[rows])


def distance_matrix(
    distances: Any, shape: tuple[int, int], dtype: Any, control: Any
) -> NDArray[Any]:
    size = np.dtype(dtype).itemsize
    check_memory(shape[0] * shape[1] * size, f"A {shape[0]:,} x {shape[1]:,} matrix of distances")
    matrix = np.empty(shape, dtype=dtype)
    core.write_distances(distances, matrix, control)
    return matrix


def check_distances(X: Any) -> NDArray[Any]:
    matrix = check_array(X, dtype=[np.float64, np.float32], order="C", input_name="X")
    if matrix.min() < 0:
        raise ValueError("Negative values in data passed as precomputed distances.")
    return matrix


def check_square(X: Any) -> NDArray[Any]:
    """Return a precomputed matrix between the rows of one table."""
    matrix = check_distances(X)
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"Precomputed distances must be square; got shape {matrix.shape}.")
    rounding = 1e-5 * matrix.max()
    if (matrix.diagonal() > matrix.min(axis=1) + rounding).any():
        raise ValueError(
            "In the precomputed matrix a row is nearer to another than to itself; it must hold "
            "distances, not similarities."
        )
    if not issymmetric(matrix):
        for start in range(0, len(matrix), 256):
            strip = slice(start, start + 256)
            if np.abs(matrix[strip, start:].T - matrix[start:, strip]).max() > rounding:
                raise ValueError("Precomputed distances must be symmetric; pass (X + X.T) / 2.")
    return matrix


def _column_weights(given: Any, schema: Schema) -> list[float]:
    """Return the weights in the core's order: numbers, then categories."""
    if isinstance(given, Mapping) or hasattr(given, "to_dict"):
        by_name = {}
        for key, weight in given.items():
            [position] = positions_of([key], schema.names, "feature_weights")
            by_name[schema.names[position]] = weight
    else:
        if np.shape(given) != (len(schema.names),):
            raise ValueError(
                f"feature_weights needs one weight for each of the {len(schema.names)} columns, "
                "or a dict by name."
            )
        by_name = dict(zip(schema.names, given, strict=True))
    weights = [float(by_name.get(c.name, 1)) for c in schema.numbers + schema.categories]
    if not (np.isfinite(weights).all() and min(weights) >= 0 and max(weights) > 0):
        raise ValueError("feature_weights must be finite, not negative and not all zero.")
    return weights
