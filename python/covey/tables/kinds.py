"""The kind of each column: inferred from its type, unless the user names it."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from covey.tables.frames import Table
from covey.tables.schema import Kind

_BY_LETTER: dict[str, Kind] = {**dict.fromkeys("iufm", "numeric"), "b": "boolean", "M": "date"}
_BY_CONTENT: dict[str, Kind] = {
    **dict.fromkeys(["integer", "floating", "mixed-integer-float", "decimal"], "numeric"),
    **dict.fromkeys(["timedelta", "timedelta64"], "numeric"),
    **dict.fromkeys(["date", "datetime", "datetime64", "period"], "date"),
    "boolean": "boolean",
}


def column_kinds(
    table: Table, names: list[Any], categorical: Any, numeric: Any, ignore: Any
) -> dict[int, Kind]:
    """Return the kind of each column that is used, by its position."""
    ignored = positions_of(ignore, names, "ignore")
    given: dict[int, Kind] = dict.fromkeys(positions_of(numeric, names, "numeric"), "numeric")
    for position in positions_of(categorical, names, "categorical"):
        if position in given:
            raise ValueError(f"Column {names[position]!r} is both categorical and numeric.")
        given[position] = "categorical"
    used = [position for position in range(len(names)) if position not in ignored]
    if not used:
        raise ValueError("Every column is ignored; there is nothing left to use.")
    if not isinstance(table, pd.DataFrame):
        kinds: dict[int, Kind] = dict.fromkeys(used, "numeric")
        return kinds | {position: given[position] for position in given.keys() - ignored}
    dtypes = table.dtypes.tolist()
    return {
        position: given.get(position) or _infer(table, position, dtypes[position])
        for position in used
    }


def positions_of(chosen: Any, names: list[Any], parameter: str) -> set[int]:
    """Return the positions of columns that are given by name, by position or as a mask."""
    if chosen is None:
        return set()
    several = isinstance(chosen, Iterable) and not isinstance(chosen, str)
    keys = list(chosen) if several else [chosen]
    if keys and all(isinstance(key, bool | np.bool_) for key in keys):
        if len(keys) != len(names):
            raise ValueError(f"{parameter} marks {len(keys)} columns, but there are {len(names)}.")
        return set(np.flatnonzero(keys).tolist())
    by_name = {name: position for position, name in enumerate(names)}

    def position_of(key: Any) -> int:
        if key in by_name:
            return by_name[key]
        if isinstance(key, Integral) and -len(names) <= int(key) < len(names):
            return int(key) % len(names)
        shown = ", ".join(map(repr, names[:20])) + (", ..." if len(names) > 20 else "")
        raise ValueError(f"{parameter} names {key!r}, which is not a column. There are: {shown}.")

    return set(map(position_of, keys))


def _infer(frame: pd.DataFrame, position: int, dtype: Any) -> Kind:
    if dtype.kind in _BY_LETTER:
        return _BY_LETTER[dtype.kind]
    if isinstance(dtype, pd.CategoricalDtype):
        return "ordered" if dtype.ordered else "categorical"
    if isinstance(dtype, pd.StringDtype):
        return "categorical"
    values = frame.iloc[:, position]
    content = infer_dtype(values)
    if content.startswith("mixed"):
        # One kind of missing value among others, such as NaT among numbers, reads as mixed.
        content = infer_dtype(values.dropna())
    if content == "complex":
        raise ValueError(f"Complex data not supported (column {values.name!r}).")
    return _BY_CONTENT.get(content, "categorical")
