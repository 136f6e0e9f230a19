"""Any two-dimensional input as a pandas table, or as it is if it is a matrix of numbers."""

from contextlib import suppress
from os import PathLike
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse

Table: TypeAlias = pd.DataFrame | NDArray[Any]


def as_frame(X: Any) -> pd.DataFrame:
    """Return X as a pandas table. Columns that have no names are numbered from 0."""
    table = as_table(X)
    return table if isinstance(table, pd.DataFrame) else pd.DataFrame(table, copy=False)


def as_table(X: Any) -> Table:
    """Return X as a pandas table or a matrix of numbers, with at least one row and column."""
    table = _convert(X)
    for size, what in zip(table.shape, ("sample", "feature"), strict=True):
        if size == 0:
            raise ValueError(
                f"The table is empty: found 0 {what}(s) (shape={table.shape}) while a minimum of 1 "
                "is required."
            )
    if isinstance(table, pd.DataFrame) and not table.columns.is_unique:
        repeated = table.columns[table.columns.duplicated()].unique().tolist()
        raise ValueError(f"Columns must have distinct names; these repeat: {repeated}.")
    return table


def names_of(table: Table) -> list[Any]:
    if isinstance(table, pd.DataFrame):
        return table.columns.tolist()
    return list(range(table.shape[1]))


def has_names(table: Table) -> bool:
    return isinstance(table, pd.DataFrame) and not isinstance(table.columns, pd.RangeIndex)


def _convert(X: Any) -> Table:
    if isinstance(X, pd.DataFrame):
        return X
    if isinstance(X, np.ndarray):
        return _from_array(X)
    if isinstance(X, str | PathLike):
        raise TypeError("X is a name, not a table; read the file with covey.read_table first.")
    if issparse(X):
        raise TypeError("Sparse data is not supported; pass X.toarray().")
    if isinstance(X, dict) or (isinstance(X, list | tuple) and X and isinstance(X[0], dict)):
        return pd.DataFrame(X)
    if isinstance(X, list | tuple):
        return _from_array(np.array(X, dtype=object))
    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError(
            "X is a lazy table. Collect it first, or give a Dask table to covey.distributed."
        )
    return frame.to_pandas() if isinstance(frame, nw.DataFrame) else _from_array(np.asarray(X))


def _from_array(array: NDArray[Any]) -> Table:
    if array.dtype.names:
        return pd.DataFrame(array)
    if array.ndim != 2:
        raise ValueError(
            f"Expected a 2D array or table with rows of one length, got shape {array.shape}. "
            "Reshape your data with X.reshape(-1, 1) if it is one column, or X.reshape(1, -1) if "
            "it is one row."
        )
    if array.dtype.kind in "iuf" and not np.ma.isMaskedArray(array):
        return np.asarray(array)
    frame = pd.DataFrame(array)
    if array.dtype.kind == "U":
        # NumPy turns the numbers of a mixed table into text.
        for name in frame.columns:
            with suppress(ValueError):
                frame[name] = array[:, name].astype(np.float64)
    return frame
