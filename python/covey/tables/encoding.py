"""A table as two matrices, by a schema that is learnt from it or was learnt before."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covey._native import core
from covey.tables.cells import MISSING, find_levels, to_codes, to_numbers
from covey.tables.frames import Table, as_table, has_names, names_of
from covey.tables.kinds import column_kinds
from covey.tables.schema import CODED, Column, Schema

# More plain columns than this are converted together, which has a higher fixed cost.
FEW_COLUMNS = 16
PART_CELLS = 1 << 19


class Encoded(NamedTuple):
    """The cells of a table, in either memory order. Never write to them: they may be the input.

    Attributes
    ----------
    numbers : ndarray of shape (n_rows, len(schema.numbers))
        In their original units; NaN is a missing cell.
    codes : ndarray of shape (n_rows, len(schema.categories))
        Places among the columns' levels, or MISSING (-1) or UNSEEN (-2).
    """

    numbers: NDArray[np.float64]
    codes: NDArray[np.int32]

    @classmethod
    def of_numbers(cls, numbers: NDArray[Any]) -> "Encoded":
        return cls(numbers, np.empty((len(numbers), 0), dtype=np.int32))

    def by_parts(self, work: Callable[["Encoded"], Sequence[NDArray[Any]]]) -> list[NDArray[Any]]:
        """Join the arrays that ``work`` gives for each part of the rows. Its copies stay small."""
        n_rows = len(self.numbers)
        step = max(PART_CELLS // (self.numbers.shape[1] + self.codes.shape[1]), 1024)
        if n_rows <= step:
            return list(work(self))
        joined: list[NDArray[Any]] = []
        for first in range(0, n_rows, step):
            rows = slice(first, first + step)
            found = work(Encoded(self.numbers[rows], self.codes[rows]))
            joined = joined or [np.empty_like(a, shape=(n_rows, *a.shape[1:])) for a in found]
            for whole, part in zip(joined, found, strict=True):
                whole[rows] = part
        return joined


def fit_encode(
    X: Any, *, categorical: Any = None, numeric: Any = None, ignore: Any = None
) -> tuple[Schema, Encoded]:
    """Learn the schema of a table and encode it.

    Parameters
    ----------
    X : pandas, Polars or Arrow table, array or list of rows
    categorical, numeric, ignore : column names, positions or a mask, optional
        The columns to read as categories, to read as numbers, and to leave out.
    """
    table = as_table(X)
    names = names_of(table)
    if isinstance(table, np.ndarray) and categorical is numeric is ignore is None:
        numbers = _floats(table)
        low, high = (bound.tolist() for bound in column_ranges(numbers, names))
        plain = [Column(n, "numeric", a, b) for n, a, b in zip(names, low, high, strict=True)]
        return Schema(plain, names, False, len(table)), Encoded.of_numbers(numbers)

    kinds = column_kinds(table, names, categorical, numeric, ignore)
    columns = {position: Column(names[position], kind) for position, kind in kinds.items()}
    encoded = _encode(table, columns, fitted=False)
    schema = Schema(list(columns.values()), names, has_names(table), len(table))
    learn_ranges(schema, encoded.numbers)
    return schema, encoded


def encode(X: Any, schema: Schema, owner: str = "covey") -> Encoded:
    """Encode a table as the schema's was. ``owner`` names the estimator in errors.

    Columns are matched by name if both tables have names, and further columns are left out.
    Otherwise they are matched by position.
    """
    table = as_table(X)
    plain = [column.name for column in schema.columns if column.kind == "numeric"]
    if isinstance(table, np.ndarray) and table.shape[1] == len(plain) == len(schema.names):
        return Encoded.of_numbers(_floats(table))
    columns = dict(zip(_locate(table, schema, owner), schema.columns, strict=True))
    return _encode(table, columns, fitted=True)


@contextmanager
def naming_infinity(encoded: Encoded, schema: Schema | None) -> Iterator[None]:
    """The core refuses infinity as it goes, which spares a pass. This then says where it is."""
    try:
        yield
    except ValueError:
        if schema is not None:
            column_ranges(encoded.numbers, [column.name for column in schema.numbers])
        raise


def learn_ranges(schema: Schema, numbers: NDArray[np.float64]) -> None:
    columns = schema.numbers
    low, high = column_ranges(numbers, [column.name for column in columns])
    for column, least, greatest in zip(columns, low.tolist(), high.tolist(), strict=True):
        column.low, column.high = least, greatest


def column_ranges(
    numbers: NDArray[np.float64], names: list[Any]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return each column's least and greatest value, or NaN if it has none. Infinity is refused."""
    low, high = core.column_ranges(numbers)
    if not (np.isfinite(low).all() and np.isfinite(high).all()):
        for column in np.flatnonzero((low == -np.inf) | (high == np.inf))[:1]:
            row = np.isinf(numbers[:, column]).argmax() + 1
            raise ValueError(
                f"Column {names[column]!r} contains infinity (first in row {row:,} of "
                f"{len(numbers):,}, counting from 1)."
            )
        empty = low > high
        low[empty] = high[empty] = np.nan
    return low, high


def _encode(table: Table, columns: dict[int, Column], *, fitted: bool) -> Encoded:
    """Encode columns by their positions. Unless they are fitted, their levels are learnt."""
    counted = [position for position, column in columns.items() if column.kind not in CODED]
    coded = [position for position, column in columns.items() if column.kind in CODED]
    plain = _plain_positions(table, columns)
    series = _series(table, columns.keys() - plain)

    codes = np.empty((len(table), len(coded)), dtype=np.int32, order="F")
    for place, position in enumerate(coded):
        column = columns[position]
        if fitted:
            codes[:, place] = to_codes(series[position], column)
        else:
            codes[:, place], column.levels = find_levels(series[position])
            column.counts = _count(codes[:, place], len(column.levels))

    if plain and plain == counted:
        return Encoded(_floats(table, plain), codes)
    numbers = np.empty((len(table), len(counted)), order="F")
    if plain:
        numbers[:, np.isin(counted, plain)] = _floats(table, plain)
    for place, position in enumerate(counted):
        column = columns[position]
        if position not in series:
            continue
        if column.kind == "ordered" and not fitted:
            ranked = series[position].array
            column.levels = ranked.categories
            column.counts = _count(ranked.codes.astype(np.intp), len(ranked.categories))
        # A column that was empty at fit had no telling type, and has no say in any result.
        empty = fitted and math.isnan(column.low)
        numbers[:, place] = np.nan if empty else to_numbers(series[position], column)
    return Encoded(numbers, codes)


def _plain_positions(table: Table, columns: dict[int, Column]) -> list[int]:
    """Return the columns of a numeric type, if it is quicker to convert them together."""
    plain = [position for position, column in columns.items() if column.kind == "numeric"]
    if isinstance(table, np.ndarray):
        return plain
    if len(plain) <= FEW_COLUMNS and len(plain) < table.shape[1]:
        return []
    dtypes = table.dtypes.tolist()
    return [position for position in plain if dtypes[position].kind in "iuf"]


def _floats(table: Table, positions: list[int] | None = None) -> NDArray[np.float64]:
    if positions is not None and positions != list(range(table.shape[1])):
        table = table.take(np.array(positions, dtype=np.intp), axis=1)
    if isinstance(table, pd.DataFrame):
        return table.to_numpy(dtype=np.float64)
    numbers = np.asarray(table, dtype=np.float64)
    return numbers if numbers.flags.aligned else numbers.copy()


def _series(table: Table, positions: set[int]) -> dict[int, pd.Series]:
    if isinstance(table, np.ndarray):
        return {position: pd.Series(table[:, position], name=position) for position in positions}
    if 2 * len(positions) < table.shape[1]:
        return {position: table.iloc[:, position] for position in positions}
    return {i: values for i, (_, values) in enumerate(table.items()) if i in positions}


def _count(codes: NDArray[np.integer], n_levels: int) -> NDArray[np.int64]:
    return np.bincount(codes - MISSING, minlength=n_levels + 1)[1:]


def _locate(table: Table, schema: Schema, owner: str) -> list[int]:
    names = schema.names
    if schema.named and has_names(table):
        names = names_of(table)
    elif table.shape[1] != len(names):
        raise ValueError(
            f"X has {table.shape[1]} features, but {owner} is expecting {len(names)} features as "
            "input."
        )
    positions = {name: position for position, name in enumerate(names)}
    absent = [column.name for column in schema.columns if column.name not in positions]
    if absent:
        raise ValueError(f"X lacks columns that {owner} was fitted on: {absent}.")
    return [positions[column.name] for column in schema.columns]
