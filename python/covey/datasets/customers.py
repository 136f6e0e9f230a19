"""A table as an analyst would bring it: mixed columns, an identifier, holes and outliers."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# Four segments: students, families, professionals and the retired.
_SHARES = [0.2, 0.35, 0.3, 0.15]
_NUMBERS: dict[
    str, tuple[list[float], list[float], int]
] = {  # means, standard deviations, decimals
    "age": ([23, 41, 36, 68], [2.5, 5, 5, 5], 0),
    "income": ([16_000, 54_000, 92_000, 33_000], [3500, 8000, 11_000, 6000], -2),
    "visits_per_month": ([11, 5, 2.5, 8], [1.6, 1.1, 0.7, 1.3], 1),
    "basket": ([14, 118, 68, 34], [3.5, 15, 12, 7], 2),
}
_CATEGORIES = {  # levels, and their odds in each segment
    "channel": (["app", "store", "web"], [[88, 6, 6], [5, 85, 10], [10, 4, 86], [2, 94, 4]]),
    "payment": (["card", "cash", "phone"], [[12, 4, 84], [90, 5, 5], [86, 2, 12], [14, 85, 1]]),
}


def make_customers(
    n_rows: int = 2000, *, missing: float = 0.03, outliers: float = 0.005, random_state: Any = 0
) -> tuple[pd.DataFrame, NDArray[np.int64]]:
    """Generate the customers of a shop, in four segments.

    Parameters
    ----------
    n_rows : int
    missing : float
        The share of holes in every column but the identifier.
    outliers : float
        The share of rows with an income or a basket far beyond any segment's.
    random_state : int, Generator or None

    Returns
    -------
    table : DataFrame of shape (n_rows, 7)
    labels : ndarray of shape (n_rows,)
        Each row's segment, or -1 for an outlier.
    """
    if n_rows < 1 or not (0 <= missing < 1 and 0 <= outliers <= 1):
        raise ValueError("n_rows must be positive, and missing and outliers shares from 0 to 1.")
    rng = np.random.default_rng(random_state)
    labels = rng.choice(len(_SHARES), n_rows, p=_SHARES)
    strays = rng.choice(n_rows, round(outliers * n_rows), replace=False)
    far = {"income": strays[::2], "basket": strays[1::2]}

    table = pd.DataFrame()
    for name, (means, spreads, decimals) in _NUMBERS.items():
        values = np.abs(rng.normal(np.take(means, labels), np.take(spreads, labels)))
        if name in far:
            values[far[name]] = max(means) * rng.uniform(4, 12, len(far[name]))
        table[name] = values.round(decimals)
    for name, (levels, odds) in _CATEGORIES.items():
        draws = rng.integers(100, size=(n_rows, 1))
        table[name] = np.take(levels, (draws >= np.cumsum(odds, axis=1)[labels]).sum(axis=1))

    holes = rng.random(table.shape) < missing
    holes[strays] = False
    table = table.mask(holes)
    table.insert(0, "customer", [f"C{number:06}" for number in range(1, n_rows + 1)])
    labels[strays] = -1
    return table, labels
