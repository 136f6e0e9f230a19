"""A table as two matrices, by a schema that is learnt from it or was learnt before."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covey._native import core
from covey.tables.cells import MISSING, find_levels, to_codes, to_numbers
from covey.tables.frames import Table, as_table, has_names, names_of
from covey.tables.kinds import column_kinds
from covey.tables.schema import CODED, Column, Schema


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
    kinds = column_kinds(table, categorical, numeric, ignore)
    columns = {position: Column(names[position], kind) for position, kind in kinds.items()}
    coded, counted = _split(columns)

    codes = np.empty((len(table), len(coded)), dtype=np.int32, order="F")
    for place, (position, column) in enumerate(coded.items()):
        found, column.levels = find_levels(_series(table, position))
        column.counts = _count(found, len(column.levels))
        codes[:, place] = found
    for position, column in counted.items():
        if column.kind == "ordered":
            values = _series(table, position).array
            column.levels = values.categories
            column.counts = _count(values.codes.astype(np.intp), len(values.categories))

    numbers, low, high = _numbers(table, counted)
    for column, least, greatest in zip(counted.values(), low.tolist(), high.tolist(), strict=True):
        if least <= greatest:
            column.low, column.high = least, greatest
    schema = Schema(list(columns.values()), names, has_names(table), len(table))
    return schema, Encoded(numbers, codes)


def encode(X: Any, schema: Schema, owner: str = "covey") -> Encoded:
    """Encode a table as the schema's was. ``owner`` names the estimator in errors.

    Columns are matched by name if both tables have names, and further columns are left out.
    Otherwise they are matched by position.
    """
    table = as_table(X)
    coded, counted = _split(dict(zip(_locate(table, schema, owner), schema.columns, strict=True)))
    codes = np.empty((len(table), len(coded)), dtype=np.int32, order="F")
    for place, (position, column) in enumerate(coded.items()):
        codes[:, place] = to_codes(_series(table, position), column)
    return Encoded(_numbers(table, counted, fitted=True)[0], codes)


def _split(columns: dict[int, Column]) -> tuple[dict[int, Column], dict[int, Column]]:
    coded = {position: column for position, column in columns.items() if column.kind in CODED}
    return coded, {position: columns[position] for position in columns if position not in coded}


def _count(codes: NDArray[np.intp], n_levels: int) -> NDArray[np.int64]:
    return np.bincount(codes - MISSING, minlength=n_levels + 1)[1:]


def _series(table: Table, position: int) -> pd.Series:
    if isinstance(table, pd.DataFrame):
        return table.iloc[:, position]
    return pd.Series(table[:, position], name=position)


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


def _numbers(
    table: Table, columns: dict[int, Column], *, fitted: bool = False
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    """Return the columns as a matrix, and the least and greatest value of each."""
    dtypes = table.dtypes.tolist() if isinstance(table, pd.DataFrame) else None
    plain = [
        position
        for position, column in columns.items()
        if column.kind == "numeric" and (dtypes is None or dtypes[position].kind in "iuf")
    ]
    numbers = _plain_numbers(table, plain)
    if len(plain) < len(columns):
        block, in_block = numbers, np.isin(list(columns), plain)
        numbers = np.empty((len(table), len(columns)), order="F")
        numbers[:, in_block] = block
        for place, (position, column) in enumerate(columns.items()):
            if in_block[place]:
                continue
            # A column that was empty at fit had no telling type, and has no say in any result.
            empty = fitted and math.isnan(column.low)
            numbers[:, place] = np.nan if empty else to_numbers(_series(table, position), column)
    low, high = core.column_ranges(numbers)
    infinite = np.flatnonzero((low == -np.inf) | (high == np.inf))
    if infinite.size:
        name = list(columns.values())[infinite[0]].name
        row = np.isinf(numbers[:, infinite[0]]).argmax()
        raise ValueError(f"Column {name!r} contains infinity (first at row {row}).")
    return numbers, low, high


def _plain_numbers(table: Table, positions: list[int]) -> NDArray[np.float64]:
    """Convert columns of a numeric type together, which spares a wide table a call for each."""
    if positions != list(range(table.shape[1])):
        table = table.take(np.array(positions, dtype=np.intp), axis=1)
    if isinstance(table, pd.DataFrame):
        return table.to_numpy(dtype=np.float64)
    return np.require(table, np.float64, ["ALIGNED"])
