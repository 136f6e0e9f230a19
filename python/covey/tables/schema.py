"""What a table's columns were at fit: their names, kinds, levels and ranges."""

import math
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Kind: TypeAlias = Literal["numeric", "date", "ordered", "boolean", "categorical"]
CODED: tuple[Kind, ...] = ("boolean", "categorical")


@dataclass(eq=False)
class Column:
    """One column that is used.

    Attributes
    ----------
    name : hashable
        Its name, or its position in a table without names.
    kind : {"numeric", "date", "ordered", "boolean", "categorical"}
        The first three are encoded as numbers (a date as seconds since 1970 in UTC, an ordered
        category as its rank), the others as codes.
    low, high : float
        The range of its numbers; NaN if it has none.
    levels : pandas.Index or None
        The value of each code, in the order of first appearance, or of each rank.
    counts : ndarray of shape (n_levels,) or None
        The rows at each level.
    """

    name: Any
    kind: Kind
    low: float = math.nan
    high: float = math.nan
    levels: pd.Index | None = None
    counts: NDArray[np.int64] | None = None


@dataclass(eq=False)
class Schema:
    """The columns of a table.

    Attributes
    ----------
    columns : list of Column
        Those that are used, in the table's order.
    names : list
        The names of all columns, ignored ones included.
    named : bool
        Whether they are real names, by which a later table's columns are matched.
    n_rows : int
    """

    columns: list[Column]
    names: list[Any]
    named: bool
    n_rows: int

    @property
    def numbers(self) -> list[Column]:
        """The columns of ``Encoded.numbers``."""
        return [column for column in self.columns if column.kind not in CODED]

    @property
    def categories(self) -> list[Column]:
        """The columns of ``Encoded.codes``."""
        return [column for column in self.columns if column.kind in CODED]
