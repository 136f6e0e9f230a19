"""Labels of any type as the core's codes."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def label_codes(labels: Any, name: str) -> NDArray[np.int32]:
    """Return codes that are not negative and less than their number; some may not occur."""
    values = labels.array if isinstance(labels, pd.Series | pd.Index) else labels
    if isinstance(values, pd.arrays.NumpyExtensionArray) or not isinstance(
        values, pd.api.extensions.ExtensionArray
    ):
        values = np.asarray(values)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(f"{name} must be one-dimensional; got shape {values.shape}.")
    if isinstance(values, np.ndarray) and values.dtype.kind in "iu" and values.size:
        low = int(values.min())
        if int(values.max()) - low < min(len(values), np.iinfo(values.dtype).max):
            return (values - low if low else values).astype(np.int32, copy=False)
    codes = pd.factorize(values)[0].astype(np.int32)
    if codes.size and codes.min() < 0:
        raise ValueError(
            f"{name} has a missing value (first in row {codes.argmin() + 1:,}, counting from 1)."
        )
    return codes
