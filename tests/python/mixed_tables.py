"""Mixed tables, and their distances by the plain formulas."""

import numpy as np
import pandas as pd


def mixed_table(n_rows, seed=0, holes=0.1, groups=3):
    rng = np.random.default_rng(seed)
    truth = rng.integers(groups, size=n_rows)

    def noisy(prefix):
        levels = np.where(rng.random(n_rows) < 0.9, truth, rng.integers(groups, size=n_rows))
        return [f"{prefix}{level}" for level in levels]

    table = pd.DataFrame(
        {
            "salary": 30_000 + 20_000 * truth + rng.normal(0, 3_000, n_rows),
            "age": 60 - 10 * truth + rng.integers(-4, 5, n_rows),
            **{name: noisy(name) for name in ("town", "job", "car", "plan")},
        }
    )
    return table.mask(rng.random(table.shape) < holes), truth


def gaps(table):
    """Shape (n_columns, n_rows, n_rows), NaN where a cell is missing."""
    layers = []
    for _, column in table.items():
        if column.dtype.kind in "if":
            values = column.to_numpy(float)
            span = column.max() - column.min()
            layers.append(np.abs(values[:, None] - values) / (span or 1))
        else:
            codes = pd.factorize(column)[0]
            known = (codes[:, None] >= 0) & (codes >= 0)
            layers.append(np.where(known, codes[:, None] != codes, np.nan))
    return np.array(layers)


def heom(table, weights=None):
    weights = np.ones(table.shape[1]) if weights is None else weights
    return np.sqrt(np.tensordot(weights, np.nan_to_num(gaps(table), nan=1) ** 2, 1))


def gower(table, weights=None):
    weights = np.ones(table.shape[1]) if weights is None else weights
    layers = gaps(table)
    shared = np.tensordot(weights, ~np.isnan(layers), 1)
    total = np.tensordot(weights, np.nan_to_num(layers), 1)
    return np.divide(total, shared, out=np.ones_like(total), where=shared > 0)
