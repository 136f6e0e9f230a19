"""Gives a fitted model the columns of a table that it takes."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covey._words import listing


def used_columns(model: Any, names: list[Any]) -> tuple[list[Any], set[Any]]:
    """Return the columns that bear on the labels, and those of them that are categories.

    `names` are a table's columns; a model that was fitted without names takes them by position.
    """
    if hasattr(model, "columns_"):
        kinds = model.columns_["kind"][model.columns_["used"]]
        coded = {name: kind.startswith("categor") for name, kind in kinds.items()}
    elif getattr(model, "schema_", None) is not None:
        coded = {column.name: column.kind == "categorical" for column in model.schema_.columns}
    else:
        coded = dict.fromkeys(getattr(model, "feature_names_in_", names), False)
    if not hasattr(model, "feature_names_in_") and not set(coded) <= set(names):
        coded = {dict(enumerate(names)).get(place, place): code for place, code in coded.items()}
    return list(coded), {name for name, code in coded.items() if code}


def model_input(model: Any, table: pd.DataFrame) -> Any:
    """Return the table as the model's `predict` takes it."""
    if hasattr(model, "columns_") or getattr(model, "schema_", None) is not None:
        return table
    if not hasattr(model, "feature_names_in_"):
        return table.to_numpy()
    if absent := [name for name in model.feature_names_in_ if name not in table.columns]:
        raise ValueError(f"The table lacks columns that the model uses: {listing(absent)}.")
    return table[model.feature_names_in_]


def label_rows(model: Any, table: pd.DataFrame) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """Return the cluster of each new row, and whether it is an outlier."""
    rows = model_input(model, table)
    if hasattr(model, "_place"):  # both for the price of one
        return tuple(model._place(rows))
    labels = model.predict(rows)
    if hasattr(model, "predict_outliers"):
        return labels, model.predict_outliers(rows)
    return labels, np.zeros(len(labels), bool)
