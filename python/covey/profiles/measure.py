"""Works out the profiles of a table's columns."""

from collections.abc import Collection, Hashable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import erf

from covey.profiles.traits import CategoryProfile, Floats, NumberProfile, Profiles

BLOCK_CELLS = 1 << 18  # columns of numbers go together, as a call for each would be slow
MAX_LEVELS = 200  # the commonest categories of a column; bounds the clusters x levels table


def as_numbers(column: pd.Series) -> tuple[Floats, str] | None:
    """Return a column's values and unit, or None if it holds categories."""
    kind = column.dtype.kind
    if kind in "iuf":
        return column.to_numpy(np.float64, na_value=np.nan), "number"
    if kind not in "Mm":
        return None
    if kind == "M":
        column = column.dt.tz_localize(None)
    ticks = column.to_numpy(f"{kind}8[us]")
    seconds = np.where(np.isnat(ticks), np.nan, ticks.view(np.int64) / 1e6)
    return seconds, "date" if kind == "M" else "duration"


def _ratio(top: Any, bottom: Any) -> Floats:
    return np.where(bottom > 0, top / bottom, np.nan)


def _others(sums: NDArray[Any]) -> Floats:
    return sums.sum(axis=0) - sums


def _moments(total: Floats, square: Floats, size: Floats) -> tuple[Floats, Floats]:
    mean = _ratio(total, size)
    return mean, np.maximum(_ratio(square, size) - mean**2, 0)


def _profile_numbers(
    names: list[Hashable], values: Floats, unit: str, members: sparse.csc_array, mass: Floats
) -> list[NumberProfile]:
    """Profile a block of columns; `members` holds each row's weight in its cluster."""
    # Centring on a median keeps the variance of large values with a small spread.
    some = np.sort(values[:: len(values) // 32 + 1], axis=0)
    middle = np.maximum((~np.isnan(some)).sum(axis=0) - 1, 0) // 2
    origin = np.nan_to_num(some[middle, np.arange(len(names))], posinf=0, neginf=0)
    values = np.subtract(values, origin, order="C")
    mass = present = np.tile(mass[:, None], len(names))
    if not (known := np.isfinite(values)).all():
        values[~known] = 0
        present = members @ known.astype(np.float64)
    sums = members @ values
    totals = sums, members @ np.square(values, out=values), present

    mean, variance = _moments(*totals)
    rest, rest_variance = _moments(*map(_others, totals))
    overall, overall_variance = _moments(*(total.sum(axis=0) for total in totals))
    missing = 1 - _ratio(present, mass)
    # The overlap of two normal curves that share the mean of the two variances.
    shift = erf((mean - rest) / (2 * np.sqrt(variance + rest_variance))) * (1 - missing)
    hole_contrast = missing - 1 + _ratio(_others(present), _others(mass))
    fields = [
        mean + origin, rest + origin, overall + origin, np.sqrt(overall_variance), missing,
        np.nan_to_num(shift), np.nan_to_num(hole_contrast), np.sqrt(variance),
        np.sqrt(rest_variance),
    ]  # fmt: skip
    by_column = zip(names, *(field.T for field in fields), strict=True)
    return [NumberProfile(name, unit, *column) for name, *column in by_column]


def _profile_categories(
    name: Hashable, column: pd.Series, labels: NDArray, weights: Floats | None, mass: Floats
) -> CategoryProfile:
    codes, found = column.array.factorize()
    codes += 1  # holes become 0
    common = np.argsort(-np.bincount(codes)[1:], kind="stable")[:MAX_LEVELS]
    width = len(common) + 2  # then the holes, then all rarer levels
    place = np.full(len(found) + 1, width - 1)
    place[0], place[common + 1] = width - 2, np.arange(len(common))
    counts = np.bincount(labels * width + place[codes], weights, len(mass) * width)
    table = counts.reshape(-1, width)[:, :-1].astype(np.float64)
    shares = np.nan_to_num(_ratio(table, mass[:, None]))
    rest = _ratio(_others(table), _others(mass)[:, None])
    contrast = np.nan_to_num(np.abs(shares - rest).max(axis=1)) * (mass > 0)
    levels = [*np.asarray(found.take(common), dtype=object).tolist(), None]
    return CategoryProfile(name, levels, shares, rest, table.sum(axis=0) / mass.sum(), contrast)


def profile_clusters(
    table: pd.DataFrame,
    labels: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    outliers: ArrayLike | None = None,
    categorical: Collection[Hashable] = (),
) -> Profiles:
    """Compare each cluster with the other rows, column by column.

    Parameters
    ----------
    table : DataFrame of shape (n_rows, n_columns)
    labels : array of shape (n_rows,)
        Clusters, counted from 0.
    weights : array of shape (n_rows,), optional
    outliers : boolean array of shape (n_rows,), optional
        Rows that count towards the sizes but are kept out of the means and shares of columns.
    categorical : collection of column names
        Columns whose numbers are codes.
    """
    groups = np.asarray(labels, dtype=np.intp)
    if groups.shape != (len(table),):
        raise ValueError(f"The table has {len(table)} rows, but there are {groups.size} labels.")
    weight = None if weights is None else np.asarray(weights, dtype=np.float64)
    sizes, mass = np.bincount(groups), np.bincount(groups, weight).astype(np.float64)
    shares = mass / mass.sum()
    if outliers is not None and np.any(outliers):
        weight = np.where(outliers, 0.0, 1.0 if weight is None else weight)
        mass = np.bincount(groups, weight).astype(np.float64)

    n_rows, names = len(table), table.columns.tolist()
    entries = np.ones(n_rows) if weight is None else weight
    members = sparse.csc_array((entries, groups, np.arange(n_rows + 1)), (len(mass), n_rows))
    kinds = ["O" if n in categorical else t.kind for n, t in zip(names, table.dtypes, strict=True)]
    plain = [place for place, kind in enumerate(kinds) if kind in "iuf"]
    found: dict[int, NumberProfile | CategoryProfile] = {}
    with np.errstate(all="ignore"):
        for start in range(0, len(plain), step := BLOCK_CELLS // n_rows + 1):
            places = plain[start : start + step]
            block = table.iloc[:, places].to_numpy(np.float64, na_value=np.nan)
            profiles = _profile_numbers([names[i] for i in places], block, "number", members, mass)
            found.update(zip(places, profiles, strict=True))
        for place in set(range(len(names))) - set(plain):
            name, column = names[place], table.iloc[:, place]
            if kinds[place] in "Mm" and (times := as_numbers(column)):
                seconds, unit = times
                (found[place],) = _profile_numbers([name], seconds[:, None], unit, members, mass)
            else:
                found[place] = _profile_categories(name, column, groups, weight, mass)
    columns = [found[place] for place in range(len(names))]
    contrasts = np.array([column.contrast for column in columns]).reshape(-1, len(sizes))
    return Profiles(sizes, shares, columns, contrasts)
