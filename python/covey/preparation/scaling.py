"""Puts columns of numbers on a common scale that strays and long tails do not distort."""

import re
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from covey._control import control
from covey._native import core
from covey.tables import Column, Encoded

Floats: TypeAlias = NDArray[np.float64]

# Differing in a category, or in a two-valued number, counts as two standard deviations: the
# distance between the values of a balanced yes-or-no column once it is standardised.
MISMATCH = 2.0
INDICATOR = MISMATCH / 2**0.5  # two indicators change in a mismatch
# Values are taken as they are up to about this many median deviations, then logarithmically.
_KNEE = 4


@dataclass(eq=False)
class Scaling:
    """Maps x to ``(x - center) / width``, or with ``gain`` to ``gain * asinh`` of that."""

    center: Floats
    width: Floats
    gain: Floats | None = None

    def __call__(self, numbers: Floats) -> Floats:
        scaled = np.empty(numbers.shape)
        with control(1) as one_thread:
            self.write(Encoded.of_numbers(numbers), [], scaled, one_thread)
        return scaled

    def write(
        self, rows: Encoded, indicators: list[Floats], out: NDArray[Any], threads: Any
    ) -> bool:
        """Write the scaled numbers, then the indicators. Return whether there are holes."""
        return core.prepare_rows(rows, self.center, self.width, self.gain, indicators, out, threads)


def _quantiles(ordered: Floats, share: float, first: Any = 0) -> Floats:
    """Return a quantile of each sorted column from place ``first`` on; NaN sorts last."""
    last = np.maximum((~np.isnan(ordered)).sum(axis=0) - 1, 0)
    places = np.minimum(first + share * (last - first), last)
    columns = np.arange(ordered.shape[1])
    below, above = (ordered[side(places).astype(int), columns] for side in (np.floor, np.ceil))
    return below + (above - below) / 2


def _typical_positive(values: Floats, share: float = 0.5) -> Floats:
    """Return a quantile of each column's positive values, or 0 if it has none."""
    ordered = np.sort(values, axis=0)
    return np.nan_to_num(_quantiles(ordered, share, first=(ordered == 0).sum(axis=0)))


def share_a_unit(columns: list[Column], ordered: Floats) -> bool:
    """Whether the columns look like coordinates: their extents are much the same.

    Names such as x, y or pixel_1, pixel_2 suggest one unit, so they get more benefit of the doubt.
    """
    if any(column.kind != "numeric" for column in columns):
        return False
    extents = _quantiles(ordered, 0.98) - _quantiles(ordered, 0.02)
    # A column that is mostly one value, such as a pixel at the edge, says little about its unit.
    telling = _quantiles(ordered, 0.75) > _quantiles(ordered, 0.25)
    stems = {re.sub(r"[\d\W_]+|^[a-z]$", "", str(column.name).lower()) for column in columns}
    least = extents[telling].min() if telling.any() else extents.max()
    return bool(extents.max() <= (10 if len(stems) == 1 else 3) * least)


def common_scaling(columns: list[Column], ordered: Floats) -> Scaling:
    """Return the scaling that keeps the geometry."""
    center = _centers(columns, ordered)
    width = _typical_positive(np.abs(ordered - center)).max(initial=0)
    return Scaling(center, np.full(len(columns), width or _ranges(columns).max(initial=0) or 1))


def own_scaling(columns: list[Column], ordered: Floats) -> tuple[Scaling, NDArray[np.bool_]]:
    """Return the scaling that gives each column a variance of 1, and which have long tails."""
    center = _centers(columns, ordered)
    deviations = np.abs(ordered - center)
    typical = _typical_positive(deviations)
    typical = np.where(typical > 0, typical, _ranges(columns))
    scaling = Scaling(center, _KNEE * typical, np.ones(len(columns)))

    # Strays lie several times farther out than all but a tenth of the rows; a long tail does not.
    bulk = deviations <= 5 * _typical_positive(deviations, 0.9)
    scaled = np.where(bulk, scaling(ordered), 0)
    rows = np.maximum(bulk.sum(axis=0), 1)
    variance = (scaled**2).sum(axis=0) / rows - (scaled.sum(axis=0) / rows) ** 2
    ends = scaling(np.array([[c.low for c in columns], [c.high for c in columns]]))
    two_valued = (np.diff(ordered, axis=0) > 0).sum(axis=0) < 2
    spread = np.where(two_valued, (ends[1] - ends[0]) / MISMATCH, np.sqrt(np.abs(variance)))
    scaling.gain = 1 / spread
    return scaling, np.asarray((deviations > 2 * _KNEE * typical).any(axis=0))


def steps_of(scaled: Floats) -> Floats:
    """Return the usual gap between each sorted column's values if they often repeat, else 0."""
    gaps = np.diff(scaled, axis=0, prepend=scaled[:1])
    tied = 4 * ((gaps == 0).sum(axis=0) - 1) >= (~np.isnan(scaled)).sum(axis=0)
    return np.where(tied, _typical_positive(gaps, 0.25), 0)


def _centers(columns: list[Column], ordered: Floats) -> Floats:
    medians = _quantiles(ordered, 0.5)
    return np.where(np.isnan(medians), [column.low for column in columns], medians)


def _ranges(columns: list[Column]) -> Floats:
    return np.array([column.high - column.low for column in columns], dtype=np.float64)
