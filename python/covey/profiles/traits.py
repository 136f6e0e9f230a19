"""The profile of each column, and how it is put into words."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covey._words import column_name, number, percent, shorten

Floats = NDArray[np.float64]

MIN_CONTRAST = 0.15  # below this a difference is not worth a mention
MAX_SPREAD_RATIO = 0.7  # nor is a ratio of standard deviations above this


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
