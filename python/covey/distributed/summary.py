"""Weighted samples of real rows that stand for partitions, and merge into one for the table."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from dask.sizeof import sizeof
from numpy.typing import NDArray
from sklearn.base import clone

from covey._checks import check_weights
from covey._control import control
from covey._native import core
from covey.distributed.partitions import Partitions, is_void
from covey.tables import Encoded, Schema, fit_encode

# A column with more levels than this is represented by chance alone.
MOST_LEVELS_KEPT = 1000

Choice = tuple[NDArray[np.intp], NDArray[np.float64]]


@dataclass(frozen=True)
class Summary:
    """``rows`` (None if there are none) are at ``positions`` among ``n_rows``, in order."""

    rows: Any
    weights: NDArray[np.float64]
    positions: NDArray[np.int64]
    n_rows: int

    def __sizeof__(self) -> int:
        """Tell Dask, which spills and moves results by their size."""
        return sizeof([self.rows, self.weights, self.positions])

    @classmethod
    def void(cls, n_rows: int) -> "Summary":
        return cls(None, np.empty(0), np.empty(0, dtype=np.int64), n_rows)


class Thinner(ABC):
    """Keeps some rows of each partition, and some of those in each merge."""

    @abstractmethod
    def choose(self, rows: Any, weights: Any, number: int) -> Choice:
        """Return the ascending positions of the rows to keep, and their new weights."""

    def gather(self, partitions: Partitions) -> Summary:
        return partitions.reduce(self._of_partition, self._merge)

    def _of_partition(self, rows: Any, weights: Any, number: int) -> Summary:
        if is_void(rows, weights):
            return Summary.void(len(rows))
        chosen, kept = self.choose(rows, check_weights(weights, len(rows)), number)
        return Summary(rows.take(chosen, axis=0), kept, chosen, len(rows))

    def _merge(self, parts: Sequence[Summary], number: int) -> Summary:
        starts = np.cumsum([0, *(part.n_rows for part in parts)])
        filled = [part.rows for part in parts if part.rows is not None]
        if not filled:
            return Summary.void(int(starts[-1]))
        shifted = [part.positions + start for part, start in zip(parts, starts, strict=False)]
        thin = self._of_partition(
            stack(filled), np.concatenate([part.weights for part in parts]), number
        )
        return replace(
            thin, positions=np.concatenate(shifted)[thin.positions], n_rows=int(starts[-1])
        )


@dataclass(frozen=True)
class Summarizer(Thinner):
    """Keeps about ``size`` rows that stand for all, for an unfitted estimator."""

    estimator: Any
    size: int
    seed: int

    def choose(self, rows: Any, weights: Any, number: int) -> Choice:
        points, landmarks = self._sketch(rows, weights)
        given = np.ones(len(rows)) if weights is None else weights
        if np.count_nonzero(given) <= self.size:
            chosen = np.flatnonzero(given)
            return chosen, given[chosen]
        seed = int(np.random.SeedSequence([self.seed, number]).generate_state(1)[0])
        with control(1) as one_thread:
            drawn = core.summarize(points, weights, self.size, seed, one_thread)
        others = ~np.isin(drawn["source"], landmarks)
        chosen = np.concatenate([landmarks, drawn["source"][others]])
        # Landmarks stand for themselves, and the draws for exactly the rest of the weight.
        scaled = drawn["weights"][others]
        if scaled.size:
            scaled *= np.delete(given, landmarks).sum() / scaled.sum()
        order = np.argsort(chosen)
        return chosen[order], np.concatenate([given[landmarks], scaled])[order]

    def _sketch(self, rows: Any, weights: Any) -> tuple[NDArray[np.floating], NDArray[np.intp]]:
        """Return the rows as points to sample by, and the rows that must be kept."""
        settings = self.estimator.get_params()
        if "categorical" not in settings:
            checker = clone(self.estimator).set_params(n_threads=1)
            return checker._numeric_rows(rows, reset=True), np.empty(0, dtype=np.intp)
        kinds = {name: settings.get(name) for name in ("categorical", "numeric", "ignore")}
        schema, encoded = fit_encode(rows, **kinds)
        counted = np.arange(len(rows)) if weights is None else np.flatnonzero(weights)
        return _rough_points(schema, encoded), _landmarks(schema, encoded, counted)


def stack(blocks: Sequence[Any]) -> Any:
    if not isinstance(blocks[0], pd.DataFrame):
        return np.concatenate(blocks)
    stacked = pd.concat(blocks)
    # Categories that differ between partitions would otherwise come out as numbers or text.
    lost = (
        blocks[0]
        .select_dtypes("category")
        .columns.difference(stacked.select_dtypes("category").columns)
    )
    return stacked.astype(dict.fromkeys(lost, "category")) if len(lost) else stacked


def _rough_points(schema: Schema, encoded: Encoded) -> NDArray[np.float32]:
    """Standardised numbers and each category's rarity: enough to tell which rows are unusual."""
    points = np.zeros((len(encoded.codes), len(schema.columns)), dtype=np.float32, order="F")
    for place, column in enumerate(schema.numbers):
        if column.high > column.low:
            unit = (encoded.numbers[:, place] - column.low) / (column.high - column.low)
            unit[np.isnan(unit)] = np.nanmean(unit)
            points[:, place] = unit / unit.std()
    for place, column in enumerate(schema.categories):
        assert column.counts is not None
        rarity = np.log(schema.n_rows / np.append(column.counts, schema.n_rows))
        points[:, len(schema.numbers) + place] = rarity[encoded.codes[:, place]]
    return points


def _landmarks(schema: Schema, encoded: Encoded, counted: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return rows with each column's least and greatest number and each of its levels.

    With them a summary has the ranges and levels of all the rows that it stands for.
    """
    found = [np.empty(0, dtype=np.intp)]
    for place in range(len(schema.numbers)):
        numbers = encoded.numbers[counted, place]
        if not np.isnan(numbers).all():
            found.append(counted[[np.nanargmin(numbers), np.nanargmax(numbers)]])
    for place, column in enumerate(schema.categories):
        assert column.counts is not None
        if len(column.counts) <= MOST_LEVELS_KEPT:
            latest = np.full(len(column.counts) + 1, -1)
            latest[encoded.codes[counted, place]] = counted
            found.append(latest[latest >= 0])
    return np.unique(np.concatenate(found))
