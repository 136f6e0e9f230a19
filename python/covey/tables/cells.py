"""The cells of one column as numbers or as codes."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pandas.api.types import infer_dtype, is_numeric_dtype

from covey.tables.schema import Column

MISSING = -1
UNSEEN = -2
FEW_LEVELS = 256
_ARROW_MISSING = pa.scalar(MISSING, pa.int32())


def to_numbers(values: pd.Series, column: Column) -> NDArray[np.float64]:
    """Return floats, with NaN for a missing cell or an ordered level that is not known."""
    if column.kind == "ordered":
        ranks = to_codes(values, column)
        return np.where(ranks < 0, np.nan, ranks)
    if (
        column.kind == "numeric"
        and isinstance(values.dtype, np.dtype)
        and values.dtype.kind in "iuf"
    ):
        return np.asarray(values.array, dtype=np.float64)
    if values.dtype.kind == "c":
        raise ValueError(f"Complex data not supported (column {column.name!r}).")
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(object)
    try:
        if values.dtype.kind == "m" or infer_dtype(values).startswith("timedelta"):
            values = pd.to_timedelta(values).dt.total_seconds()
        elif column.kind == "date" or values.dtype.kind == "M":
            values = _seconds_since_1970(values)
        return values.to_numpy(dtype=np.float64, na_value=np.nan)
    except (ValueError, TypeError) as error:
        wanted = "dates" if column.kind == "date" else "numbers"
        raise ValueError(f"Column {column.name!r} must hold {wanted}: {error}") from error


def _seconds_since_1970(values: pd.Series) -> pd.Series:
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.to_timestamp()
    elif values.dtype.kind in "iuf" and values.notna().any():
        raise ValueError("it holds numbers.")
    dates = pd.DatetimeIndex(pd.to_datetime(values, utc=True)).tz_localize(None).to_numpy()
    return pd.Series((dates - np.datetime64(0, "s")) / np.timedelta64(1, "s"))


def find_levels(values: pd.Series) -> tuple[NDArray[np.integer], pd.Index]:
    """Return each cell's code, and the levels in the order in which they first appear."""
    cells = values.array
    if isinstance(cells, pd.arrays.ArrowStringArray):
        # pandas does the same, but its conversions cost more than the work itself.
        coded = cells.__arrow_array__().dictionary_encode().combine_chunks()
        places = coded.indices.fill_null(_ARROW_MISSING) if coded.null_count else coded.indices
        return places.to_numpy(), pd.Index(cells.dtype.__from_arrow__(coded.dictionary), copy=False)
    try:
        codes, levels = cells.factorize()
    except (TypeError, NotImplementedError) as error:
        raise TypeError(
            f"Column {values.name!r} has cells that cannot be compared ({error}). Each cell of the "
            "argument must be a string, a number, a date or missing; ignore the column otherwise."
        ) from error
    if isinstance(levels, pd.Categorical):
        return codes, levels.categories.take(levels.codes)
    return codes, pd.Index(levels, tupleize_cols=False)


def to_codes(values: pd.Series, column: Column) -> NDArray[np.int32]:
    """Return each cell's place among the column's levels, or MISSING or UNSEEN."""
    assert column.levels is not None
    codes, levels = find_levels(values)
    places = match_levels(levels, column.levels)
    return np.append(np.where(places < 0, UNSEEN, places), MISSING).astype(np.int32)[codes]


def match_levels(levels: pd.Index, known: pd.Index) -> NDArray[np.intp]:
    """Return each level's place among the known ones, or -1."""
    if levels.dtype == known.dtype and known.dtype != object:
        if max(len(levels), len(known)) > FEW_LEVELS:
            return known.get_indexer(levels)
        place_of = {level: place for place, level in enumerate(known.tolist())}
        return np.array([place_of.get(level, -1) for level in levels.tolist()], dtype=np.intp)
    places = known.astype(object).get_indexer(levels.astype(object))
    # Another file may give as the number 7 what was the text "7" among other text, or the reverse.
    unmatched = np.flatnonzero(places < 0)
    if unmatched.size and not (is_numeric_dtype(levels) and is_numeric_dtype(known)):
        by_text = {_text_of(level): place for place, level in enumerate(known)}
        places[unmatched] = [by_text.get(_text_of(level), -1) for level in levels[unmatched]]
    return places


def _text_of(level: Any) -> str:
    return str(int(level) if isinstance(level, float) and level.is_integer() else level)
