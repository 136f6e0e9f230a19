"""What sets each cluster apart, in the table's own units.

Every column compares each cluster with all other rows on one scale, its *contrast*: the share
of the two distributions that does not overlap, from 0 (alike) to 1 (disjoint). So numbers,
categories and holes can be ranked against each other.
"""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import erf

from covey._words import column_name, number, percent, shorten

Floats = NDArray[np.float64]

MIN_CONTRAST = 0.15  # below this a difference is not worth a mention
MAX_SPREAD_RATIO = 0.7  # nor is a ratio of standard deviations above this
BLOCK_CELLS = 1 << 18  # columns of numbers go together, as a call for each would be slow
MAX_LEVELS = 200  # the commonest categories of a column; bounds the clusters x levels table


@dataclass(frozen=True)
class Trait:
    """One way in which a cluster differs from the other rows."""

    column: str
    verdict: str  # "high", "low", "missing" or a category
    evidence: str
    direction: int  # +1 high, -1 low, 0 for the rest

    def __str__(self) -> str:
        if self.direction:
            return f"{self.verdict} {self.column} ({self.evidence})"
        return f"{self.column}: {self.verdict} ({self.evidence})"


@dataclass(frozen=True)
class NumberProfile:
    """A column of numbers, dates or durations. Arrays hold one entry for each cluster."""

    name: Hashable
    unit: str  # "number", "date" or "duration"; the last two are counted in seconds
    mean: Floats
    rest: Floats  # the mean of all other rows
    overall: float
    spread: float
    missing: Floats
    shift: Floats  # the contrast of the values, with its sign
    hole_contrast: Floats
    deviation: Floats  # the standard deviation
    rest_deviation: Floats

    @property
    def contrast(self) -> Floats:
        return np.maximum(np.abs(self.shift), self.hole_contrast)

    def format(self, value: float) -> str:
        if self.unit == "number" or np.isnan(value):
            return number(value, self.spread)
        if self.unit == "duration":
            return str(pd.Timedelta(value, "s").round("s" if self.spread > 10 else "us"))
        moment = np.datetime64(round(value), "s")
        return str(moment.astype("M8[D]") if self.spread > 5 * 86400 else moment).replace("T", " ")

    def format_mean(self, cluster: int) -> str:
        mean = self.mean[cluster]
        negligible = self.unit == "number" and abs(mean) < self.deviation[cluster] / 200
        return self.format(0 if negligible else mean)

    def typical(self) -> Any:
        if self.unit == "number":
            return self.mean
        return (pd.to_datetime if self.unit == "date" else pd.to_timedelta)(self.mean, unit="s")

    def trait(self, cluster: int) -> Trait:
        name, shift = column_name(self.name), self.shift[cluster]
        if self.hole_contrast[cluster] > abs(shift):
            return Trait(name, "missing", f"{percent(self.missing[cluster])} of rows", 0)
        words = ("early", "late") if self.unit == "date" else ("low", "high")
        evidence = f"{self.format_mean(cluster)} vs {self.format(self.rest[cluster])}"
        return Trait(name, words[int(shift > 0)], evidence, 1 if shift > 0 else -1)

    def spread_trait(self, cluster: int) -> Trait | None:
        """Describe a cluster that lies amid the others, or around them."""
        own, rest = self.deviation[cluster], self.rest_deviation[cluster]
        if self.unit != "number" or not min(own, rest) < MAX_SPREAD_RATIO * max(own, rest):
            return None
        evidence = f"{self.format_mean(cluster)} ± {number(own)} vs ± {number(rest)}"
        return Trait(
            column_name(self.name), "mid-range" if own < rest else "spread out", evidence, 0
        )


@dataclass(frozen=True)
class CategoryProfile:
    """A column of categories, the commonest first. None, the last level, stands for a hole."""

    name: Hashable
    levels: list[Any]
    shares: Floats  # clusters x levels
    rest: Floats  # the same shares among all other rows
    overall: Floats
    contrast: Floats

    def level_name(self, level: int) -> str:
        value = self.levels[level]
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return "missing" if value is None else shorten(value)

    def typical(self) -> Any:
        return [self.levels[level] for level in self.shares.argmax(axis=1)]

    def trait(self, cluster: int) -> Trait:
        gaps = self.shares[cluster] - self.rest[cluster]
        # What a cluster is says more than what it is not, unless the lack is far more marked.
        lacks = -gaps.min() > 1.5 * gaps.max()
        level = int(gaps.argmin() if lacks else gaps.argmax())
        own, rest = self.shares[cluster, level], self.rest[cluster, level]
        if lacks:
            hedge = "never " if own == 0 else "less often "
        else:
            hedge = "more often " if own < 0.5 else ""
        verdict = hedge + self.level_name(level)
        return Trait(column_name(self.name), verdict, f"{percent(own)} vs {percent(rest)}", 0)


@dataclass(frozen=True)
class Profiles:
    """The size of each cluster and the profile of each column."""

    sizes: NDArray[np.int64]
    shares: Floats
    columns: list[NumberProfile | CategoryProfile]
    contrasts: Floats  # columns x clusters

    def importance(self) -> Floats:
        """Return each column's mean contrast over the clusters."""
        return self.contrasts.mean(axis=1)

    def traits(self, cluster: int, most: int = 3) -> list[Trait]:
        contrasts = self.contrasts[:, cluster]
        best = np.argsort(-contrasts.round(9), kind="stable")[:most]
        if traits := [self.columns[i].trait(cluster) for i in best if contrasts[i] >= MIN_CONTRAST]:
            return traits
        numbers = (column for column in self.columns if isinstance(column, NumberProfile))
        return list(
            islice(filter(None, (column.spread_trait(cluster) for column in numbers)), most)
        )

    def to_frame(self) -> pd.DataFrame:
        clusters = pd.RangeIndex(len(self.sizes), name="cluster")
        traits = ["; ".join(map(str, self.traits(cluster))) for cluster in clusters]
        values = [self.sizes, self.shares, traits, *(column.typical() for column in self.columns)]
        names: list[Hashable] = ["size", "share", "traits"]
        names += [f"{c.name}_typical" if c.name in names else c.name for c in self.columns]
        return pd.DataFrame(dict(enumerate(values)), index=clusters).set_axis(names, axis=1)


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
                found[place] = _profile_numbers([name], times[0][:, None], times[1], members, mass)[
                    0
                ]
            else:
                found[place] = _profile_categories(name, column, groups, weight, mass)
    columns = [found[place] for place in range(len(names))]
    contrasts = np.array([column.contrast for column in columns]).reshape(-1, len(sizes))
    return Profiles(sizes, shares, columns, contrasts)
