"""Matrices of distances between the rows of tables."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from covey._control import control
from covey._dissimilarity import Measure, check_metric, distance_matrix, encode_for, take_rows
from covey.tables import as_frame, as_table
from covey.tables.frames import Table, has_names


def pairwise_distances(
    X: Any,
    Y: Any = None,
    metric: str = "euclidean",
    *,
    categorical: Any = None,
    numeric: Any = None,
    ignore: Any = None,
    feature_weights: Any = None,
    dtype: DTypeLike = np.float64,
    n_threads: int | None = None,
) -> NDArray[np.floating]:
    """Return the distances from the rows of X to those of Y, or of X itself.

    Parameters
    ----------
    X, Y : tables of shape (n_x, n_features) and (n_y, n_features)
        Y's columns are matched by name if both have names. Ranges and levels come from both.
    metric : "euclidean", "manhattan", "cosine", "heom" or "gower"
    categorical, numeric, ignore : column names, positions or a mask, optional
    feature_weights : dict by column, or array of shape (n_features,), optional
    dtype : float64 or float32
    n_threads : int, optional

    Returns
    -------
    ndarray of shape (n_x, n_y)
    """
    metric = check_metric(metric)
    if metric == "precomputed" or np.dtype(dtype) not in (np.float32, np.float64):
        raise ValueError("The metric must not be 'precomputed', and dtype is float32 or float64.")
    table = as_table(X)
    both = table if Y is None else _stack(table, as_table(Y))
    schema, rows = encode_for(metric, both, categorical=categorical, numeric=numeric, ignore=ignore)
    cols = None
    if Y is not None:
        rows, cols = take_rows(rows, slice(len(table))), take_rows(rows, slice(len(table), None))
    with control(n_threads) as threads:
        distances = Measure.of(metric, schema, feature_weights).between(rows, cols, threads)
        shape = len(table), len(table if cols is None else cols.codes)
        return distance_matrix(distances, shape, dtype, threads)


def heom_distances(X: Any, Y: Any = None, **options: Any) -> NDArray[np.floating]:
    """Return the heterogeneous Euclidean-overlap distances; see `pairwise_distances`.

    A number's gap is its difference over the column's range, a category's is 0 or 1, and a missing
    cell's is 1, so a row with r missing cells is at ``sqrt(r)`` from itself.
    """
    return pairwise_distances(X, Y, "heom", **options)


def gower_distances(X: Any, Y: Any = None, **options: Any) -> NDArray[np.floating]:
    """Return the mean gap over the columns that both rows have; see `pairwise_distances`."""
    return pairwise_distances(X, Y, "gower", **options)


def _stack(first: Table, second: Table) -> Table:
    if has_names(first) and has_names(second):
        absent = as_frame(first).columns.difference(as_frame(second).columns).tolist()
        if absent:
            raise ValueError(f"Y lacks columns of X: {absent}.")
        second = second[as_frame(first).columns]
    elif first.shape[1] != second.shape[1]:
        raise ValueError(f"X has {first.shape[1]} columns, but Y has {second.shape[1]}.")
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return np.vstack([first, second])
    top = as_frame(first)
    both = pd.concat([top, as_frame(second).set_axis(top.columns, axis=1)], ignore_index=True)
    # Stacking forgets that a column is categorical, and its order, unless both declare the same.
    for name, dtype in top.dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype) and both[name].dtype != dtype:
            known = both[name].where(both[name].isin(dtype.categories))
            both[name] = known.astype(dtype) if dtype.ordered else both[name].astype("category")
    return both
