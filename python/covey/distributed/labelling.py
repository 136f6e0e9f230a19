"""Lazy labels."""

from copy import copy
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from covey.distributed.partitions import whole_rows


def predict(model: Any, collection: Any) -> Any:
    """Label a collection lazily with a fitted model.

    Returns
    -------
    Dask array for an array, or Dask Series for a DataFrame
        One label for each row, partitioned like the collection.
    """
    check_is_fitted(model)
    collection, light = whole_rows(collection), for_workers(model)
    if isinstance(collection, da.Array):
        meta = np.empty(0, dtype=np.int32)
        return collection.map_blocks(partial(label, light), drop_axis=1, meta=meta)
    return collection.map_partitions(partial(_label_frame, light), meta=("cluster", np.int32))


def for_workers(model: Any) -> Any:
    """Return a copy without per-row results that uses one thread, as Dask runs many at once."""
    light = copy(model)
    for name, value in vars(model).items():
        if name in ("labels_", "outliers_", "summary_indices_"):
            setattr(light, name, value[:0])
        elif isinstance(value, BaseEstimator):
            setattr(light, name, for_workers(value))
    light.n_threads = 1
    return light


def label(model: Any, rows: Any) -> NDArray[np.int32]:
    return model.predict(rows).astype(np.int32, copy=False) if len(rows) else np.empty(0, np.int32)


def _label_frame(model: Any, rows: pd.DataFrame) -> pd.Series:
    return pd.Series(label(model, rows), index=rows.index, name="cluster")
